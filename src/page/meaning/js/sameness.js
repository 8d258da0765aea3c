// Judges from texts alone whether a row or a name still stands for the same thing. In doubt it does not.

const TIME_UNIT = String.raw`(?:s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|months?|years?)`;
const TIME_SPAN = String.raw`(?:about |over |less than )?(?:(?:\d+ ?|an? |a few )${TIME_UNIT}\b\.? ?)+`;
/** A time that is told from now changes by itself. */
const RELATIVE_TIME = new RegExp(String.raw`\b(?:${TIME_SPAN}(?:ago|left|remaining)|in ${TIME_SPAN}|(?:just )?now$|(?:a )?(?:moments?|seconds) ago)`, 'gi');
/** A number, with a unit that may change as it grows. */
const FIGURE = new RegExp(String.raw`\d[\d.,:]*(?: ?(?:[kmgt]i?b(?:/s)?|bytes?|b|k|ms|[ap]m|${TIME_UNIT})\b)?`, 'gi');
const STATE_WORD =
  /\b(?:(?:up|down)?loading|(?:up|down)?loaded|pending|queued|waiting|running|processing|syncing|saving|saved|done|completed?|finished|failed|ready|idle|unread|online|offline)\b/gi;
/** A whole number after a word, as in `Invoice 17`, `INV-17` or `#17`; not `Kettle 45%` or `Step 2 of 5`. */
const LABELLED_NUMBER = new RegExp(String.raw`(\p{L}+|#)[ #._-]{0,2}(\d+)(?![\d:%/]|[.,]\d| ?(?:%|of\b|/|[kmgt]i?b\b|${TIME_UNIT}\b))`, 'giu');
const COUNTING_WORD = /^(?:(?:sub)?total|sum|count|qty|quantity|items?|likes?|votes?|score|progress|of|x)$/i;
/** A date, a long number at the start, or a time on the five minutes as in a timetable. */
const FIXED_NUMBER = /\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}|^\d{4,}\b|(?<![\d:])\d\d?:\d[05](?![\d:])/g;
/** What counts or ticks in a control's own name: `Inbox (3)`, `Cart, 2 items`, `Resend 0:29`, `Uploading 45%`. */
const RUNNING_FIGURE = /\(\d+\+?\)$|\d+ (?:items?|unread|new)\b|\d+(?::\d\d)+|\d+ ?(?:s|secs?|seconds?)\b|(?<=ing\W*)\d+ ?%/gi;

/**
 * @param {string[]} texts
 * @returns {string[]}
 */
function withoutRelativeTimes(texts) {
  return texts.map((text) => text.replace(RELATIVE_TIME, '').trim()).filter(Boolean);
}

/**
 * @param {string} text
 * @returns {string} its words, without figures, states and plural endings
 */
function lastingWordsOf(text) {
  const words = text.replace(FIGURE, ' ').replace(STATE_WORD, ' ').toLowerCase().match(/\p{L}+/gu) ?? [];
  return words.map((word) => word.replace(/(?<=..)s$/, '')).join(' ');
}

/**
 * @param {string[]} old
 * @param {string[]} fresh
 * @returns {string[]} those of the old texts that the fresh ones do not have in the same order
 */
function textsLostFrom(old, fresh) {
  let from = 0;
  return old.filter((text) => {
    const at = fresh.indexOf(text, from);
    if (at >= 0) from = at + 1;
    return at < 0;
  });
}

/**
 * Whether a number that names something, and does not measure it, has changed.
 * @param {string[]} old
 * @param {string[]} fresh
 * @param {string[][]} neighbours a word before a number is a label if they have it too, or if there are none
 * @returns {boolean}
 */
function namingNumberChanged(old, fresh, neighbours) {
  /** @type {(texts: string[]) => string[][]} */
  const labelled = (texts) => [...texts.join(' ').matchAll(LABELLED_NUMBER)].filter(([, label]) => !COUNTING_WORD.test(label));
  const labels = new Set(neighbours.flatMap(labelled).map(([, label]) => label));
  const naming = labelled(old).filter(([, label]) => neighbours.length === 0 || labels.has(label));
  const still = labelled(fresh).map(([whole]) => whole);
  if (naming.some(([whole]) => !still.includes(whole))) return true;
  const [was, is] = [old, fresh].map((texts) => texts.join(' ').match(FIXED_NUMBER) ?? []);
  return was.length === is.length && was.join() !== is.join();
}

/**
 * @param {{ own: RowText, neighbours: RowText[] }} shown
 * @param {{ own: RowText, siblings: RowText[] }} now
 * @param {boolean} actedIn whether the agent has acted inside the row since it was shown
 * @returns {boolean}
 */
function isSameRow(shown, now, actedIn) {
  const [old, fresh] = [shown.own, now.own].map(({ texts }) => withoutRelativeTimes(texts));
  const [neighbours, siblings] = [shown.neighbours, now.siblings].map((rows) => rows.map(({ texts }) => withoutRelativeTimes(texts)));
  /** @type {(one: string[], other: string[]) => boolean} */
  const equal = (one, other) => one.join('\n') === other.join('\n');
  if (!equal(old, fresh) && neighbours.some((texts) => equal(texts, fresh))) return false;

  const lost = textsLostFrom(old, fresh);
  if (lost.length === 0) {
    // Rows that are made of fields differ only in their values.
    const textsTell = neighbours.length > 0 ? !neighbours.some((texts) => equal(texts, old)) : old.length > 1;
    return textsTell || textsLostFrom(shown.own.values, now.own.values).length === 0;
  }

  const others = [...neighbours, ...siblings];
  const title = old.find(lastingWordsOf);
  const keepsTitle = title !== undefined && !lost.includes(title) && !others.some((texts) => texts.includes(title));
  if (keepsTitle && neighbours.length > 0 && (actedIn || textsLostFrom(fresh, old).length === 0)) return true;

  // What every row says, such as the label of a button, identifies none.
  const isCommon = (/** @type {string} */ text) => neighbours.length > 0 && neighbours.every((texts) => texts.includes(text));
  /** @type {(texts: string[]) => string[]} */
  const wordsOf = (texts) => texts.filter((text) => !isCommon(text)).map(lastingWordsOf).filter(Boolean);
  const words = wordsOf(old);
  if (textsLostFrom(words, wordsOf(fresh)).length > 0 || namingNumberChanged(old, fresh, neighbours)) return false;
  // Only figures have changed. They are what identifies the row, unless its words do that, in a list that is still the same.
  const hasTwin = others.some((texts) => equal(wordsOf(texts), words));
  const listStays = neighbours.length * siblings.length === 0 || neighbours.some((was) => siblings.some((is) => equal(wordsOf(was), wordsOf(is))));
  return words.length > 0 && !hasTwin && listStays;
}

/**
 * @param {string} name
 * @returns {string} the name without what counts or ticks in it, unless that is all of it
 */
function steadyNameOf(name) {
  const steady = oneLine(name.replace(RELATIVE_TIME, '').replace(RUNNING_FIGURE, ''));
  return /\p{L}/u.test(steady) ? steady : name;
}
