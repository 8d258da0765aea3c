// Remembers what the agent has entered in this document, so that no later action follows the loss of it unawares.

import { lifetime, Refusal } from '../core.js';
import { drawnBoxesOf } from '../dom/geometry.js';
import { describe, labelsOf, nameOf } from '../dom/names.js';
import { isEditingHost, roleOf } from '../dom/roles.js';
import { flatContains, flatParent } from '../dom/tree.js';
import { meaningOf, stillMeans } from '../meaning/meaning.js';
import { isOpenField, OwnerFinder } from '../meaning/owners.js';
import { textsLostFrom } from '../meaning/sameness.js';
import { checkedStateOf } from '../see/controls.js';
import { carrierOf, chosenLabelsOf, faceTextOf } from '../widgets/chosen.js';
import { declaredOptionsOf } from '../widgets/list.js';
import { optionLabelOf } from '../widgets/options.js';
import { isOutOfUse, surfacesOf } from './aim.js';
import { holdsFocus } from './focus.js';
import { originOf } from './guard.js';
import { MODIFIER_KEYS } from './keys.js';
import { amountOf, editorLinesOf, heldValueOf, isTextField, keepsContent, shownValueOf, successorOf, UNDRAWN } from './values.js';

/** @import { Meaning } from '../meaning/meaning.js' */

/**
 * @typedef {object} Entered
 * @property {string} before what the field held until then
 * @property {string} textAround the text near it until then, beside which a new chip stands out
 * @property {string} value
 * @property {Meaning} meaning the field's; one that the page has given another job has lost nothing
 * @property {'nothing' | 'press' | 'send'} since the most that the agent has done since: a `press` of a button may
 *   empty the field or put a new value in it, and a `send` may also put the old one back
 */

/** Buttons after which a form starts afresh. */
const RESTARTS_FORM = /\b(add|cancel|clear|close|create|discard|new|next|post|reset|restore|revert|send|submit|undo)\b/i;
/** How far around a field its chips are looked for. */
const CHIP_LEVELS = 4;

/** @type {Map<Element, Entered>} */
const enteredValues = new Map();
/** How each field stood before the input that is under way. @type {WeakMap<Element, Pick<Entered, 'before' | 'textAround'>>} */
const beforeEntry = new WeakMap();
/** The last value that the agent gave each text field, and those that it replaced. @type {WeakMap<Element, string[]>} */
const entryHistory = new WeakMap();

export function forgetEntries() {
  enteredValues.clear();
}

export function watchEnteredFields() {
  for (const type of ['submit', 'reset']) {
    addEventListener(type, ({ target }) => noteFollowUp('send', /** @type {Element} */ (target)), { capture: true, signal: lifetime.signal });
  }
  // The page's own scripts raise no trusted `input`, so this is someone's edit and no loss.
  addEventListener('input', (event) => event.isTrusted && enteredValues.delete(originOf(event)), { capture: true, signal: lifetime.signal });
}

/**
 * @param {Element} field
 * @returns {string} what a field, a box or a list holds
 */
function enteredValueOf(field) {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map(optionLabelOf).join(', ');
  const checked = checkedStateOf(field);
  if (checked !== null) return checked === true ? 'checked' : checked === false ? '' : checked;
  if (isTextField(field) || isEditingHost(field)) return heldValueOf(field);
  return (carrierOf(field) || roleOf(field) === 'listbox' ? chosenLabelsOf(field)?.join(', ') : null) ?? faceTextOf(field);
}

/**
 * @param {Element} field
 * @returns {string}
 */
function textAround(field) {
  let box = field;
  for (let level = 0; level < CHIP_LEVELS && box !== document.body; level++) box = flatParent(box) ?? box;
  return box.textContent.toLowerCase();
}

/**
 * Call before giving the field a new value, which makes what was entered earlier of no concern.
 * @param {Element} field
 */
export function beginEntry(field) {
  for (const earlier of enteredValues.keys()) {
    const isRival = roleOf(field) === 'radio' && roleOf(earlier) === 'radio' && radioGroupOf(earlier) === radioGroupOf(field);
    if (isRival || successorOf(earlier) === field) enteredValues.delete(earlier);
  }
  beforeEntry.set(field, { before: enteredValueOf(field), textAround: isTextField(field) ? textAround(field) : '' });
}

/**
 * @param {Element} radio
 * @returns {unknown}
 */
function radioGroupOf(radio) {
  return radio.getAttribute('name') ?? radio.closest('[role=radiogroup]');
}

/**
 * Call once the field has been read back.
 * @param {Element} begun the field as it was given to `beginEntry`
 */
export function keepEntry(begun) {
  const [field, prior] = [successorOf(begun), beforeEntry.get(begun)];
  if (!field || !prior) return;
  const value = enteredValueOf(field);
  const [last, ...replaced] = entryHistory.get(field) ?? [];
  entryHistory.set(field, [value, prior.before, ...(last === prior.before ? replaced.slice(0, 20) : [])]);
  enteredValues.set(field, { ...prior, value, meaning: meaningOf(field, new OwnerFinder()), since: 'nothing' });
}

/**
 * A row's values as they would be if the agent had not written over those that it was shown.
 * @param {Element} row
 * @param {string[]} shown
 * @param {string[]} values
 * @returns {string[]}
 */
export function valuesBeforeEntry(row, shown, values) {
  if (textsLostFrom(shown, values).length === 0) return values;
  return [...row.querySelectorAll('input, textarea')].filter(isOpenField).map((field) => {
    const [last, ...replaced] = entryHistory.get(field) ?? [];
    return (last === field.value && replaced.find((value) => shown.includes(value))) || field.value;
  });
}

/**
 * @param {Entered['since']} since
 * @param {Element} [within] only for the fields in this
 */
function noteFollowUp(since, within) {
  for (const [field, entry] of enteredValues) {
    if (entry.since !== 'send' && (!within || flatContains(within, field))) entry.since = since;
  }
}

/** @returns {() => void} forgets the presses and keys that come between now and its call */
export function rememberFollowUps() {
  const remembered = [...enteredValues.values()].map((entry) => ({ entry, since: entry.since }));
  return () => remembered.forEach(({ entry, since }) => (entry.since = since));
}

/**
 * Call when a click has reached the element.
 * @param {Element} element
 */
export function notePressOn(element) {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  // Opening a menu or changing another field is no reason for a value to go.
  const onlyAdjusts = isTextField(control) || checkedStateOf(control) !== null || control.matches('select, summary, [aria-expanded], [role=tab], [role=combobox]');
  if (!onlyAdjusts && !control.closest('[role=option]')) noteFollowUp(RESTARTS_FORM.test(nameOf(control)) ? 'send' : 'press');
}

/**
 * Call before a click on the element: it may check a box, or choose an option in place of what was typed.
 * @param {Element} element
 */
export function beginEntryByClick(element) {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (checkedStateOf(control) !== null) beginEntry(control);
  const option = control.closest('[role=option]');
  for (const field of option ? enteredValues.keys() : []) {
    if (holdsFocus(field) || (option && declaredOptionsOf(field).includes(option))) enteredValues.delete(field);
  }
}

/**
 * Call when a key has gone down on the element.
 * @param {Element} element
 * @param {string} key
 */
export function noteKeyOn(element, key) {
  if (key === 'Tab' || MODIFIER_KEYS.includes(key)) return;
  const ends = key === 'Enter' || key === 'Escape';
  if (ends || key === ' ') notePressOn(element);
  if (ends) noteFollowUp('press');
  noteFollowUp(ends ? 'send' : 'press', element);
}

/** Call when the page's own listeners have answered the agent's input: a new value that they gave was meant. */
export function forgetChangedEntries() {
  for (const [field, { value, before }] of enteredValues) {
    const held = enteredValueOf(field);
    if (field.isConnected && held !== value && (held !== before || held === '')) enteredValues.delete(field);
  }
}

/**
 * @param {Entered} entry
 * @param {string} held
 * @returns {boolean} whether that is the entered value, however the page has written it since
 */
function saysTheSame({ value, before }, held) {
  if (keepsContent(value, held)) return true;
  if (held === before || !held.trim() || !value.trim()) return false;
  /** @type {(text: string) => string} */
  const withoutUnit = (text) => text.replace(/^\p{L}+\.? ?(?=[-\d])|(?<=\d) ?\p{L}+\.?$/gu, '');
  if (amountOf(value) && amountOf(withoutUnit(held))) return keepsContent(value, withoutUnit(held));
  /** @type {(text: string) => string} */
  const bare = (text) => (text.toLowerCase().match(/\p{L}+|\d+/gu) ?? []).map((part) => part.replace(/^0+(?=\d)/, '')).join('');
  /** @type {(text: string) => number} */
  const dayOf = (text) => (/\d{4}/.test(text) ? new Date(text.replace(/^\d{4}-\d\d-\d\d$/, '$&T00:00')).getTime() : NaN);
  // A page may add a scheme, a country code or a leading zero, change the case, or spell a date its own way.
  return (bare(value) !== '' && bare(held).includes(bare(value))) || dayOf(value) === dayOf(held);
}

/**
 * @param {Element} field
 * @param {Entered} entry
 * @returns {boolean} whether each part of the value has newly appeared near the field
 */
function becameChips(field, entry) {
  const now = textAround(field);
  const parts = entry.value.toLowerCase().split(/[,;\n]/).map((part) => part.trim()).filter(Boolean);
  return parts.length > 0 && parts.every((part) => now.split(part).length > entry.textAround.split(part).length);
}

/**
 * @param {Element} field
 * @param {Entered} entry
 * @returns {'kept' | 'lost' | 'over'} `over` where the value has rightly gone
 */
function fateOf(field, entry) {
  const held = enteredValueOf(field);
  const isText = isTextField(field) || isEditingHost(field);
  // An editor that draws a part of its text shows another part after scrolling, and an open list shows its options.
  const isUnknown = (isEditingHost(field) && editorLinesOf(field).includes(UNDRAWN)) || (!isText && field.ariaExpanded === 'true');
  if (held === entry.value || held === 'mixed' || isUnknown || (isText && saysTheSame(entry, held))) return 'kept';
  const shows = surfacesOf(field).flatMap(drawnBoxesOf).length > 0 && !isOutOfUse(field);
  const isBack = held === entry.before && held !== '';
  const isExpected = entry.since === 'send' || (entry.since === 'press' && !isBack) || (held === '' && isText && becameChips(field, entry));
  // A floating label takes the place of a placeholder as the field empties.
  const byName = !field.hasAttribute('placeholder') || labelsOf(field).length > 0;
  return !shows || isExpected || !stillMeans(field, entry.meaning, { byName }) ? 'over' : 'lost';
}

/** Refuses, once, if the page has taken back a value that the agent entered. */
export function requireEntriesKept() {
  const lost = [...enteredValues].flatMap(([entered, entry]) => {
    const field = successorOf(entered);
    const fate = field ? fateOf(field, entry) : 'over';
    if (fate !== 'kept') enteredValues.delete(entered);
    if (!field || fate !== 'lost') return [];
    /** @type {(value: string) => string} */
    const shown = (value) => (checkedStateOf(field) === null ? shownValueOf(field, value) : value || 'unchecked');
    return [{ field: describe(field), entered: shown(entry.value), found: shown(enteredValueOf(field)) }];
  });
  if (lost.length === 0) return;
  const told = lost.map(({ field, entered, found }) => `${field} was given ${JSON.stringify(entered)} and now holds ${JSON.stringify(found)}`);
  throw new Refusal('value_lost', told.join('; '), { lost });
}
