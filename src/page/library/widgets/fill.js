// Telling which kind of widget `fill` is aimed at, and so which routine enters the value.

import { focusTargetOf } from '../act/focus.js';
import { acceptedValueOf, fieldOf, PICKED_INPUTS, requireWritable } from '../act/text.js';
import { isTextField, withEdit } from '../act/values.js';
import { Refusal } from '../core.js';
import { describe } from '../dom/names.js';
import { isEditingHost, roleOf } from '../dom/roles.js';
import { calendarOf, pickDay } from './calendar.js';
import { charactersFor, codeBoxesFor, fillCodeBoxes } from './code-boxes.js';
import { fillCodeEditor, inputProxyFor, isCodeEditor, requireNoTerminal } from './code-editor.js';
import { parseDateParts, parseDay } from './dates.js';
import { fillGridCell, gridCellFor } from './grid-cell.js';
import { fillRichEditor, partToFill } from './rich-editor.js';
import { fillSegments, segmentsFor, textsForSegments } from './segments.js';
import { numberInRange, setSlider } from './slider.js';
import { editTextField, textFieldRoutine } from './text-field.js';

/** @import * as Calls from '../calls.js' */
/** @import { Routine } from './routine.js' */

/**
 * @typedef {object} Plan
 * @property {HTMLElement} field what to aim at, and to name in the reply
 * @property {((routine: Routine) => Promise<Calls.Filled | null>) | null} work null if one insertion will do
 */

/**
 * Refuses a value that the widget plainly cannot take.
 * @param {Element} target
 * @param {string} value
 * @param {Calls.Place} place
 * @returns {Plan}
 */
export function planFill(target, value, place) {
  const element = editorInPlaceOf(focusTargetOf(target)) ?? target;
  const named = focusTargetOf(element);
  const proxy = inputProxyFor(named);
  if (proxy) {
    requireNoTerminal(proxy);
    return writable({ field: proxy, work: (routine) => fillCodeEditor(routine, proxy, value, place) });
  }
  const plans = place.kind === 'whole' ? [planSegments, planSlider, planCodeBoxes, planGridCell, planCalendar] : [];
  for (const plan of plans) {
    const found = plan(named, value);
    if (found) return found;
  }
  const field = fieldOf(element);
  return writable({ field, work: isTextField(field) ? textWork(field, value, place) : editorWork(field, partToFill(element, field), value, place) });
}

/**
 * @param {Element} field
 * @returns {Element | undefined} the editor that is drawn beside a hidden textarea, which only carries its text to the form
 */
function editorInPlaceOf(field) {
  const box = field.nextElementSibling;
  if (field.localName !== 'textarea' || field.checkVisibility() || !box) return undefined;
  const hosts = [box, ...box.querySelectorAll('[contenteditable]')].filter(isEditingHost);
  return inputProxyFor(box) ?? (hosts.length === 1 ? hosts[0] : undefined);
}

/**
 * @param {Plan} plan
 * @returns {Plan}
 */
function writable(plan) {
  requireWritable(plan.field);
  return plan;
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {string} value
 * @param {Calls.Place} place
 * @returns {Plan['work']}
 */
function textWork(field, value, place) {
  requireWritable(field);
  if (place.kind !== 'whole' && PICKED_INPUTS.has(field.type)) throw new Refusal('wrong_target', `${describe(field)} takes only a whole value`);
  acceptedValueOf(field, withEdit(field, field.value, value, place));
  // The page would bring the number into its range only once the focus has left.
  if (place.kind === 'whole' && field.role === 'spinbutton' && value !== '' && Number.isFinite(Number(value))) numberInRange(field, value);
  return place.kind === 'whole' ? textFieldRoutine(field, value) : (routine) => editTextField(routine, field, value, place);
}

/**
 * @param {HTMLElement} host
 * @param {Element} part
 * @param {string} value
 * @param {Calls.Place} place
 * @returns {Plan['work']}
 */
function editorWork(host, part, value, place) {
  if (part === host && isCodeEditor(host)) return (routine) => fillCodeEditor(routine, host, value, place);
  return (routine) => fillRichEditor(routine, host, part, value, place);
}

/** @typedef {(element: HTMLElement, value: string) => Plan | null} Planner */

/** @type {Planner} */
function planSegments(element, value) {
  const segments = segmentsFor(element);
  if (!segments) return null;
  const [own] = [...segments].find(([, segment]) => segment === element) ?? [];
  const isForOne = own !== undefined && /^(\d*|[ap]m)$/i.test(value);
  // An input for hours beside one for minutes is a field of its own, which may take "1.5".
  if (own !== undefined && isTextField(element) && !parseDateParts(value)) return null;
  const texts = isForOne ? new Map([[own, value && value.padStart(2, '0')]]) : textsForSegments(element, segments, value);
  const [first] = segments.values();
  requireWritable(first);
  const field = isForOne ? element : /** @type {HTMLElement} */ (first.closest('[role=group], fieldset') ?? first);
  return { field, work: (routine) => fillSegments(routine, field, segments, texts) };
}

/** @type {Planner} */
function planSlider(element, value) {
  const thumbs = /^(slider|spinbutton)$/.test(roleOf(element)) ? [element] : element.matches('html, body') ? [] : [...element.querySelectorAll('[role=slider]')];
  const field = /** @type {HTMLElement} */ (thumbs[0]);
  if (thumbs.length !== 1 || isTextField(field) || field.isContentEditable || element.querySelector('textarea, input:not([type=hidden], [tabindex="-1"])')) return null;
  const number = numberInRange(field, value);
  return writable({ field, work: (routine) => setSlider(routine, field, number) });
}

/** @type {Planner} */
function planCodeBoxes(element, value) {
  // One character, or none, is for the box that was named.
  const boxes = isTextField(element) && value.length <= 1 ? undefined : codeBoxesFor(element);
  const takesMore = isTextField(element) && element.maxLength !== 1 && value.replace(/[\s-]/g, '').length !== boxes?.length;
  if (!boxes || takesMore) return null;
  const characters = charactersFor(boxes, value);
  return writable({ field: boxes[0], work: (routine) => fillCodeBoxes(routine, boxes, characters) });
}

/** @type {Planner} */
function planGridCell(element, value) {
  const field = element.isContentEditable ? null : gridCellFor(element);
  return field && writable({ field, work: (routine) => fillGridCell(routine, field, value) });
}

/** @type {Planner} */
function planCalendar(field, value) {
  const day = parseDay(value);
  const opensOne = isTextField(field) ? field.readOnly && field.type === 'text' : field.matches('[aria-haspopup=dialog], [aria-haspopup=grid]');
  return day && opensOne ? { field, work: (routine) => pickDay(routine, calendarOf(field), day, value) } : null;
}
