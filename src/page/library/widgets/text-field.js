// Text fields that need more than one insertion: for a part of their text, or because they are a combobox, a date
// field or a mask.

import { keepEntry } from '../act/entered.js';
import { readField } from '../act/text.js';
import { shownValueOf, spanOf, withEdit } from '../act/values.js';
import { Refusal } from '../core.js';
import { ancestorsOf, isOutlined } from '../dom/faces.js';
import { nameOf } from '../dom/names.js';
import { calendarOf, pickDay, tellsMonth } from './calendar.js';
import { formatDay, parseDay } from './dates.js';
import { List } from './list.js';
import { Scan } from './option-search.js';
import { Choice } from './select.js';

/** @import * as Calls from '../calls.js' */
/** @import { Routine } from './routine.js' */

/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextField */

/**
 * @param {TextField} field
 * @param {string} value
 * @returns {((routine: Routine) => Promise<Calls.Filled | null>) | null} null if one insertion will do
 */
export function textFieldRoutine(field, value) {
  if (value === '' || !/^(text|tel|search|email)$/.test(field.type)) return null;
  if (field.type === 'text' && /^\d{1,4}([-./])\d\d?\1\d{1,4}\b/.test(value) && !offersChoices(field)) return (routine) => fillDate(routine, field, value);
  if (offersChoices(field)) return (routine) => fillCombobox(routine, field, value);
  return showsMask(field) ? (routine) => fillMasked(routine, field, value) : null;
}

/**
 * @param {TextField} field
 * @returns {boolean}
 */
function offersChoices(field) {
  const isCombobox = field.matches('[role=combobox], [role=combobox] input, [aria-autocomplete=list], [aria-autocomplete=both]');
  return isCombobox && !field.matches('[aria-haspopup=dialog], [aria-haspopup=grid]');
}

/**
 * @param {TextField} field
 * @returns {boolean} whether it is a site's search box, where picking a suggestion may leave the page
 */
function searchesSite(field) {
  return field.closest('search, [role=search]') !== null || field.matches('[name=q], [enterkeyhint=search]') || /^search( \w+)?\W*$/i.test(nameOf(field));
}

/**
 * @param {TextField} field
 * @returns {boolean}
 */
function showsMask(field) {
  return /__|_\W_/.test(field.value + field.placeholder) || field.getAttributeNames().some((name) => /mask/.test(name));
}

/**
 * @param {Routine} routine
 * @param {TextField} field
 * @param {string} text
 */
async function enterAll(routine, field, text) {
  routine.isFinishing = true;
  await routine.enter(field, text);
  await routine.nextFrame();
}

/**
 * @param {TextField} field
 * @param {string} wanted
 * @returns {Calls.Filled | null | undefined} undefined if it holds something else
 */
function tryToRead(field, wanted) {
  try {
    return readField(field, wanted);
  } catch (thrown) {
    if (thrown instanceof Refusal) return undefined;
    throw thrown;
  }
}

/**
 * Inserts at the caret, appends, or replaces a passage.
 * @param {Routine} routine
 * @param {TextField} field
 * @param {string} value
 * @param {Calls.Place} place
 * @returns {Promise<Calls.Filled | null>}
 */
export async function editTextField(routine, field, value, place) {
  const [wanted, from, to] = [withEdit(field, field.value, value, place), ...spanOf(field, field.value, place)];
  routine.isFinishing = true;
  // Email and number inputs have no selection that a script could set.
  if (field.selectionStart === null) await routine.enter(field, wanted);
  else await routine.enter(field, value, () => field.setSelectionRange(from, to));
  await routine.nextFrame();
  return readField(field, wanted);
}

/**
 * Some masks take only keys, one at a time.
 * @param {Routine} routine
 * @param {TextField} field
 * @param {string} value
 * @returns {Promise<Calls.Filled | null>}
 */
async function fillMasked(routine, field, value) {
  await enterAll(routine, field, value);
  const filled = tryToRead(field, value);
  if (filled !== undefined) return filled;
  await routine.enter(field, '');
  for (const key of value) await routine.press(field, [key], { prepare: () => routine.nextFrame() });
  await routine.nextFrame();
  return readField(field, value);
}

/**
 * A date field often takes its text only when it is left, and lays a calendar over the form until then.
 * @param {Routine} routine
 * @param {TextField} field
 * @param {string} value
 * @returns {Promise<Calls.Filled | null>}
 */
async function fillDate(routine, field, value) {
  const [day, calendar] = [parseDay(value), calendarOf(field)];
  const text = (day && formatDay(day, field.placeholder)) ?? value;
  calendar.wasOpened = true;
  try {
    await (showsMask(field) ? fillMasked(routine, field, text) : enterAll(routine, field, text));
  } catch (thrown) {
    // The field may hand the focus to its calendar, and take no text.
    if (!(thrown instanceof Refusal && day && (await routine.waitFor(() => calendar.find(), 100)))) throw thrown;
    return pickDay(routine, calendar, day, value);
  }
  const partner = otherEndOfRange(field);
  // Leaving a range half filled would discard it.
  if (partner?.value !== '' && (await routine.waitFor(() => calendar.find(), 100))) {
    // The page may not have understood the text, or may have swapped the day and the month.
    if (day && !partner && tellsMonth(calendar)) return pickDay(routine, calendar, day, value);
    await calendar.close(routine, { keepsText: true });
  }
  const filled = readField(field, text);
  return filled && { ...filled, reformatted: filled.reformatted || text !== value };
}

/**
 * @param {TextField} field
 * @returns {HTMLInputElement | undefined} the other input in the same outlined box
 */
function otherEndOfRange(field) {
  const inputs = [...(isOutlined(field) ? [] : (ancestorsOf(field, 2).find(isOutlined)?.querySelectorAll('input') ?? []))];
  return inputs.length === 2 ? inputs.find((input) => input !== field) : undefined;
}

/**
 * Text in a combobox is often no choice until an option is picked, so the option with that label is.
 * @param {Routine} routine
 * @param {TextField} field
 * @param {string} value
 * @returns {Promise<Calls.Filled | null>}
 */
async function fillCombobox(routine, field, value) {
  const list = new List(/** @type {HTMLElement} */ (field.closest('[role=combobox]') ?? field));
  const choice = new Choice(routine, list);
  list.search = { box: field, before: field.value };
  list.popup.wasOpened = true;
  await enterAll(routine, field, value);
  const option = searchesSite(field) ? undefined : await awaitExactMatch(new Scan(routine, list, value));
  if (!option) {
    const filled = readField(field, value);
    return filled && { ...filled, chosen: false };
  }
  const label = await choice.take(option, value);
  if (!list.widget.isConnected) return null;
  await list.popup.close(routine, { keepsText: true });
  if (!choice.doubt) keepEntry(field);
  return { value: shownValueOf(field, label), chosen: true, unconfirmed: choice.doubt };
}

/**
 * @param {Scan} scan
 * @returns {Promise<Element | undefined>} nothing also if the option is disabled, or if several have the label
 */
async function awaitExactMatch(scan) {
  try {
    return await scan.awaitOption();
  } catch (thrown) {
    if (thrown instanceof Refusal) return undefined;
    throw thrown;
  }
}
