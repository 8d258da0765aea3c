// Date and time fields in which each part is a small field of its own.

import { isTextField, valueMismatch } from '../act/values.js';
import { Refusal } from '../core.js';
import { ancestorsOf } from '../dom/faces.js';
import { describe, oneLine } from '../dom/names.js';
import { roleOf } from '../dom/roles.js';
import { parseDateParts } from './dates.js';
import { elementsIn, hasBox } from './parts.js';

/** @import * as Calls from '../calls.js' */
/** @import { DateParts } from './dates.js' */
/** @import { Routine } from './routine.js' */

/** @typedef {Map<string, HTMLElement>} Segments By the part that each holds, in the order in which they are drawn. */

/** The year goes first, since the length of a month depends on it. */
const CLUES_BY_PART = new Map(
  Object.entries({ year: /year|yy/i, meridiem: /meridiem|period|am.?pm/i, month: /month/i, day: /day|dd/i, hour: /hour|hh/i, minute: /minute/i, second: /second/i }),
);
const ENTRY_ORDER = ['year', 'month', 'day', 'hour', 'minute', 'second', 'meridiem'];

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isSegment(element) {
  return roleOf(element) === 'spinbutton' || (element instanceof HTMLInputElement && element.maxLength > 0 && element.maxLength <= 4);
}

/**
 * @param {Element} segment
 * @param {Segments} earlier
 * @returns {string | undefined} the part that it holds, by its name, or else by its greatest value
 */
function partOf(segment, earlier) {
  const clues = ['data-type', 'data-segment', 'aria-label', 'name', 'id', 'placeholder'].map((name) => segment.getAttribute(name) ?? '');
  for (const clue of clues.map((text) => text.replace(/birthday/i, ''))) {
    for (const [part, pattern] of CLUES_BY_PART) if (pattern.test(clue)) return part;
  }
  const max = Number(segment.ariaValueMax ?? segment.getAttribute('max'));
  if (max === 59) return earlier.has('minute') ? 'second' : 'minute';
  if (max === 12 || clues.at(-1)?.toLowerCase() === 'mm') return earlier.has('month') ? 'hour' : 'month';
  return max >= 1000 ? 'year' : max >= 28 && max <= 31 ? 'day' : max === 23 ? 'hour' : undefined;
}

/**
 * The segments of the field that the element is a part of, wraps, or carries the value of.
 * @param {Element} element
 * @returns {Segments | undefined}
 */
export function segmentsFor(element) {
  const isCarrier = isTextField(element) && element.tabIndex < 0 && (element.ariaHidden === 'true' || !hasBox(element));
  const isPart = isSegment(element) || isCarrier || (element.children.length > 0 && element.querySelectorAll('[role=spinbutton]').length === 1);
  if (element.matches('html, body, form') || (isTextField(element) && !isPart)) return undefined;
  for (const box of [element, ...ancestorsOf(element, isCarrier ? 2 : isPart ? 4 : 0)]) {
    /** A range has two dates in one box. @type {Segments[]} */
    const fields = [new Map()];
    for (const segment of elementsIn(box).filter((inner) => isSegment(inner) && hasBox(inner))) {
      const part = partOf(segment, fields[fields.length - 1]);
      if (part && fields[fields.length - 1].has(part)) fields.push(new Map());
      if (part) fields[fields.length - 1].set(part, /** @type {HTMLElement} */ (segment));
    }
    const own = fields.find((field) => [...field.values()].some((segment) => element.contains(segment))) ?? (isCarrier ? fields[0] : undefined);
    if (own && (own.has('month') || own.has('minute')) && own.size > 1) return own;
  }
  return undefined;
}

/**
 * What to type into each segment. Refuses a value that does not fit them.
 * @param {Element} field
 * @param {Segments} segments
 * @param {string} value
 * @returns {Map<string, string>} by part
 */
export function textsForSegments(field, segments, value) {
  if (value === '') return new Map([...segments.keys()].map((part) => [part, '']));
  const [parts, written] = [parseDateParts(value), value.match(/\d+|[ap]m/gi) ?? []];
  if (parts && Object.keys(parts).every((part) => segments.has(part))) return textsOf(parts, segments.has('meridiem'));
  // A value that is written as the field shows it has its parts in the field's order.
  const asShown = new Map([...segments.keys()].map((part, index) => [part, written[index]?.padStart(2, '0')]));
  if (!/^\d{4}-/.test(value) && written.length === segments.size && (asShown.get('year')?.length ?? 4) === 4) return asShown;
  const example = [segments.has('day') ? '2027-03-04' : segments.has('year') && '2027-03', segments.has('minute') && '13:45'].filter(Boolean).join('T');
  throw new Refusal('value_not_accepted', `${describe(field)} takes a value such as ${example}`);
}

/**
 * @param {DateParts} parts
 * @param {boolean} hasMeridiem
 * @returns {Map<string, string>}
 */
function textsOf(parts, hasMeridiem) {
  const { hour } = parts;
  const shown = hasMeridiem && hour !== undefined ? { ...parts, hour: hour % 12 || 12, meridiem: hour < 12 ? 'AM' : 'PM' } : parts;
  return new Map(Object.entries(shown).map(([part, number]) => [part, String(number).padStart(2, '0')]));
}

/**
 * @param {HTMLElement} segment
 * @returns {string}
 */
function textOf(segment) {
  return oneLine((isTextField(segment) ? segment.value : segment.textContent).replace(/\p{Cf}/gu, ''));
}

/**
 * @param {HTMLElement} segment
 * @param {string} text
 * @returns {boolean} whether it holds that, maybe as a month's name
 */
function holds(segment, text) {
  const shown = textOf(segment);
  if (text === '') return !/\d/.test(shown);
  if (!/\d/.test(text)) return shown.toLowerCase().startsWith(text[0].toLowerCase());
  return Number(/^\d+$/.test(shown) ? shown : (segment.ariaValueNow ?? NaN)) === Number(text);
}

/**
 * Types into one segment, or into a spin button that is typed into in the same way.
 * @param {Routine} routine
 * @param {HTMLElement} segment
 * @param {string} text
 */
async function typeInto(routine, segment, text) {
  if (isTextField(segment)) return routine.enter(segment, text);
  if (text === '') {
    for (let left = 4; left > 0 && !holds(segment, ''); left--) await routine.press(segment, ['Backspace']).then(() => routine.nextFrame());
    return;
  }
  // A segment hands the focus on as soon as no further digit could fit, and may need a frame to take in each one.
  for (const key of /\d/.test(text) ? text : text[0]) await routine.press(segment, [key], { prepare: () => routine.nextFrame() });
}

/**
 * @param {Routine} routine
 * @param {Element} field
 * @param {Segments} segments
 * @param {Map<string, string>} texts
 * @returns {Promise<Calls.Filled | null>}
 */
export async function fillSegments(routine, field, segments, texts) {
  const entries = ENTRY_ORDER.flatMap((part) => {
    const [segment, text] = [segments.get(part), texts.get(part)];
    return segment && text !== undefined ? [{ segment, text }] : [];
  });
  for (const { segment, text } of entries) if (!holds(segment, text)) await typeInto(routine, segment, text);
  const isHeld = await routine.waitFor(() => entries.every(({ segment, text }) => holds(segment, text)), 500);
  if (entries.some(({ segment }) => !segment.isConnected)) return null;
  const shown = [...segments.values()].map(textOf).join(' ');
  if (!isHeld) throw valueMismatch(field, [...segments.keys()].flatMap((part) => texts.get(part) ?? []).join(' '), shown);
  const empty = [...segments].find(([part, segment]) => part !== 'meridiem' && !texts.has(part) && holds(segment, '') && !segment.ariaValueNow);
  const isInvalid = [...segments.values()].some((segment) => segment.closest('[aria-invalid=true]'));
  // One segment alone is entered as a step towards the whole.
  const invalid = texts.size === 1 ? null : empty ? `its ${empty[0]} is still empty` : isInvalid ? 'the page marks it as invalid' : null;
  return { value: shown, reformatted: true, invalid };
}
