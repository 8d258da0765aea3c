// Judges from texts alone whether a row or a name still stands for the same thing. In doubt it does not.

import { oneLine } from '../dom/names.js';

/** @import { RowText } from './owners.js' */

const TIME_UNIT = String.raw`(?:s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|months?|years?)`;
const TIME_SPAN = String.raw`(?:about |over |less than )?(?:(?:\d+ ?|an? |a few )${TIME_UNIT}\b\.? ?)+`;
/** A time that is told from now changes by itself. */
export const RELATIVE_TIME = new RegExp(String.raw`\b(?:${TIME_SPAN}(?:ago|left|remaining)|in ${TIME_SPAN}|(?:just )?now$|(?:a )?(?:moments?|seconds) ago)`, 'gi');
/** A number, with a unit that may change as it grows. */
const FIGURE = new RegExp(String.raw`\d[\d.,:]*(?: ?(?:[kmgt]i?b(?:/s)?|bytes?|b|k|ms|[ap]m|${TIME_UNIT})\b)?`, 'gi');
const STATE_WORD =
  /\b(?:(?:up|down)?loading|(?:up|down)?loaded|pending|queued|waiting|running|processing|syncing|saving|saved|done|completed?|finished|failed|ready|idle|unread|online|offline)\b/gi;
/** A whole number after a word, as in `Invoice 17`, `INV-17` or `#17`; not `Kettle 45%` or `Step 2 of 5`. */
const LABELLED_NUMBER = new RegExp(String.raw`(\p{L}+|#)[ #._-]{0,2}(\d+)(?![\d:%/]|[.,]\d| ?(?:%|of\b|/|[kmgt]i?b\b|${TIME_UNIT}\b))`, 'giu');
const COUNTING_WORD = /^(?:(?:sub)?total|sum|count|qty|quantity|items?|likes?|votes?|score|progress|of|x)$/i;
const NAMING_WORD = /^(?:#|case|id|invoice|issue|no|nr|number|order|record|request|task|ticket)$/i;
/** A date, a long number at the start, or a time on the five minutes as in a timetable. */
const FIXED_NUMBER = /\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}|^\d{4,}\b|(?<![\d:])\d\d?:\d[05](?![\d:])/g;
/** What counts or ticks in a control's own name: `Inbox (3)`, `Cart, 2 items`, `Resend 0:29`, `Uploading 45%`. */
const RUNNING_FIGURE = /\(\d+\+?\)$|\d+ (?:items?|unread|new)\b|\d+(?::\d\d)+|\d+ ?(?:s|secs?|seconds?)\b|(?<=ing\W*)\d+ ?%/gi;

/**
 * @param {string[]} texts
 * @returns {string[]}
 */
export function withoutRelativeTimes(texts) {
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
export function textsLostFrom(old, fresh) {
  let from = 0;
  return old.filter((text) => {
    const at = fresh.indexOf(text, from);
    if (at >= 0) from = at + 1;
    return at < 0;
  });
}

/**
 * @param {string[]} texts
 * @returns {string[][]} each number that follows a word which does not count things: all of that, and the word
 */
function labelledNumbersIn(texts) {
  return [...texts.join(' ').matchAll(LABELLED_NUMBER)].filter(([, label]) => !COUNTING_WORD.test(label));
}

/**
 * The numbers that name the row, and do not measure something in it.
 * @param {string[]} texts
 * @param {string[][]} neighbours a word before a number is a label if they have it too, or if there are none
 * @param {boolean} actedIn the agent's own input may have changed any other number
 * @returns {string[]}
 */
function namingNumbersIn(texts, neighbours, actedIn) {
  const labels = new Set(neighbours.flatMap(labelledNumbersIn).map(([, label]) => label));
  const isLabel = (/** @type {string} */ word) => NAMING_WORD.test(word) || (!actedIn && (neighbours.length === 0 || labels.has(word)));
  return labelledNumbersIn(texts).flatMap(([whole, label]) => (isLabel(label) ? whole : []));
}

/**
 * @param {string[]} old
 * @param {string[]} fresh
 * @returns {boolean} whether a date, a time in a timetable or a leading id has become another
 */
export function fixedNumberChanged(old, fresh) {
  const [was, is] = [old, fresh].map((texts) => texts.join(' ').match(FIXED_NUMBER) ?? []);
  return was.length === is.length && was.join() !== is.join();
}

/**
 * @param {{ own: RowText, neighbours: RowText[] }} shown
 * @param {{ own: RowText, siblings: RowText[] }} now
 * @param {boolean} actedIn whether the agent has acted inside the row since it was shown
 * @returns {boolean}
 */
export function isSameRow(shown, now, actedIn) {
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
  /** @type {(texts: string[]) => string[]} */
  const numbersOf = (texts) => labelledNumbersIn(texts).map(([whole]) => whole);
  const naming = namingNumbersIn(old, neighbours, actedIn);
  if (textsLostFrom(words, wordsOf(fresh)).length + textsLostFrom(naming, numbersOf(fresh)).length > 0 || fixedNumberChanged(old, fresh)) return false;

  // Only figures have changed. They are what identifies the row, unless something else does, in a list that is still the same.
  if (others.length === 0) return words.length > 0 || actedIn;
  const kept = old.filter((text) => !lost.includes(text) && !/^\d{1,3}\.?$/.test(text));
  const keptNumbers = numbersOf(old).filter((number) => numbersOf(fresh).includes(number));
  /** @type {(texts: string[]) => boolean} */
  const isTwin = (texts) => equal(wordsOf(texts), words) && textsLostFrom(keptNumbers, numbersOf(texts)).length === 0 && kept.every((text) => !/\d/.test(text) || texts.includes(text));
  const listStays = neighbours.length * siblings.length === 0 || neighbours.some((was) => siblings.some((is) => equal(wordsOf(was), wordsOf(is))));
  return !others.some(isTwin) && listStays;
}

/**
 * @param {string} name
 * @returns {string} the name without what counts or ticks in it, unless that is all of it
 */
export function steadyNameOf(name) {
  const steady = oneLine(name.replace(RELATIVE_TIME, '').replace(RUNNING_FIGURE, ''));
  return /\p{L}/u.test(steady) ? steady : name;
}
