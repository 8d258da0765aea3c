// Entering text into a field or an editor: what it accepts, the guard for one insertion, and reading a field back.

import { Refusal } from '../core.js';
import { drawnBoxesOf } from '../dom/geometry.js';
import { describe } from '../dom/names.js';
import { isEditingHost } from '../dom/roles.js';
import { isSecret } from '../dom/secrets.js';
import { allElements, flatContains } from '../dom/tree.js';
import { requireEnabled } from './aim.js';
import { keepEntry } from './entered.js';
import { focusTargetOf, requireFocus } from './focus.js';
import { armGuard } from './guard.js';
import { stopIfFocusMoves } from './keys.js';
import { stopWatchingFocus } from './reaction.js';
import { nextFrame, nextTask } from './turns.js';
import { isTextField, keepsContent, shownValueOf, successorOf, valueMismatch } from './values.js';

/** @import * as Calls from '../calls.js' */
/** @import { Condition } from './conditions.js' */
/** @import { Watch } from './guard.js' */

/** Inputs that are picked from and not typed into, with an example of what each holds. */
export const PICKED_INPUTS = new Map(
  Object.entries({
    color: '#ff8800',
    date: '2027-03-04',
    'datetime-local': '2027-03-04T13:45',
    month: '2027-03',
    range: 'a number on its scale',
    time: '13:45',
    week: '2027-W09',
  }),
);
/** The verbs for the controls that `fill` does not suit. */
const VERBS_BY_CONTROL = new Map(Object.entries({ checkbox: 'check', radio: 'check', file: 'upload', select: 'select', combobox: 'select', listbox: 'select' }));

/**
 * The field that the element is, labels, is part of, or wraps.
 * @param {Element} element
 * @returns {HTMLElement}
 */
export function fieldOf(element) {
  const own = focusTargetOf(element);
  if (isTextField(own) || own.isContentEditable) return own;
  const inner = allElements().filter((other) => (isTextField(other) || isEditingHost(other)) && flatContains(own, other));
  const drawn = inner.filter((field) => drawnBoxesOf(field).length > 0 && field.ariaHidden !== 'true');
  if (drawn.length === 1 && !own.matches('html, body')) return /** @type {HTMLElement} */ (drawn[0]);
  if (own.matches('[contenteditable=false i], [role=textbox]')) throw new Refusal('target_readonly', `${describe(own)} is read-only`);
  if (own.matches('iframe, frame')) throw new Refusal('wrong_target', `${describe(own)} is a frame: name the editor inside it`);
  const verb = VERBS_BY_CONTROL.get(own instanceof HTMLInputElement ? own.type : (own.role ?? own.localName));
  throw new Refusal('wrong_target', `${describe(own)} is not a text field${verb ? `: use \`${verb}\`` : ''}`);
}

/** @param {Element} field */
export function requireWritable(field) {
  requireEnabled(field);
  const readOnly = (isTextField(field) && field.readOnly) || field.getAttribute('aria-readonly') === 'true';
  if (readOnly && field.role === 'combobox') throw new Refusal('target_readonly', `${describe(field)} takes no text: use \`select\``, { verb: 'select' });
  if (readOnly) throw new Refusal('target_readonly', `${describe(field)} is read-only`);
}

/**
 * The value as the field would keep it. Refuses one that it plainly cannot hold.
 * @param {Element} field
 * @param {string} value
 * @returns {string}
 */
export function acceptedValueOf(field, value) {
  /** @type {(why: string) => Refusal} */
  const refusal = (why) => new Refusal('value_not_accepted', `${describe(field)} ${why}`);
  if (!isTextField(field)) return value;
  const example = PICKED_INPUTS.get(field.type) ?? (field.type === 'number' ? 'a number' : null);
  if (!example && field.maxLength >= 0 && value.length > field.maxLength) {
    throw refusal(`holds at most ${field.maxLength} characters, and the value has ${value.length}`);
  }
  if (field instanceof HTMLInputElement && value.includes('\n')) throw refusal('holds one line, and the value has several');
  if (!example) return value;
  const trial = document.createElement('input');
  for (const name of ['type', 'min', 'max', 'step']) trial.setAttribute(name, field.getAttribute(name) ?? '');
  trial.value = value;
  const kept = trial.value;
  const same = field.type === 'range' ? value !== '' && Number(kept) === Number(value) : kept.toLowerCase() === value.toLowerCase();
  if (same || (field.type === 'datetime-local' && kept !== '')) return kept;
  throw refusal(`takes ${/^a /.test(example) ? example : `a value such as ${example}`}`);
}

/**
 * The nearest thing to typed text where the browser has no command for it.
 * @param {HTMLElement} field
 * @param {string} data
 */
async function insertByCommand(field, data) {
  /** @type {(inputType: string, data?: string) => boolean} */
  const isLeftToBrowser = (inputType, data) => field.dispatchEvent(new InputEvent('beforeinput', { inputType, data, bubbles: true, cancelable: true, composed: true }));
  if (!isLeftToBrowser('insertText', data)) return;
  /** An editor with a model of its own makes the paragraphs itself, and needs a turn to take in each change. */
  let keepsModel = true;
  // An editor would read a line break in its text as a space.
  for (const [index, line] of (isTextField(field) ? [data] : data.split('\n')).entries()) {
    if (index > 0 && keepsModel) await nextTask();
    requireFocus(field);
    if (index > 0) keepsModel &&= !isLeftToBrowser('insertParagraph');
    if (index > 0 && keepsModel) await nextTask();
    else if (index > 0) document.execCommand('insertParagraph');
    if (line) document.execCommand('insertText', false, line);
  }
}

/**
 * Refuses unless the field holds the value, however the page has formatted it.
 * @param {Element} filled an input or a textarea
 * @param {string} wanted
 * @returns {Calls.Filled | null} null if the field has gone
 */
export function readField(filled, wanted) {
  stopWatchingFocus();
  const field = successorOf(filled);
  if (!isTextField(field)) return null;
  const held = field.value;
  const exact = field.type === 'password' || PICKED_INPUTS.has(field.type);
  if (held !== wanted && (exact || !keepsContent(wanted, held))) throw valueMismatch(field, wanted);
  keepEntry(filled);
  // Firefox and Chrome both quote the value in some of their complaints.
  const invalid = isSecret(field) || field.validity.valid ? null : field.validationMessage;
  return { value: shownValueOf(field, held), reformatted: held !== wanted, invalid };
}

/** @param {Element} field */
export function requireReadyForText(field) {
  requireFocus(field);
  requireWritable(field);
}

/**
 * Guards the insertion of text over the selection, or its deletion, in a field that has the focus.
 * @param {HTMLElement} field
 * @param {string} text
 * @param {{ conditions: Condition[], reselect?: () => unknown, read?: () => Calls.Filled | null }} how
 * @returns {Calls.GuardId<Calls.Filled>}
 */
export function armTextGuard(field, text, { conditions, reselect, read }) {
  requireReadyForText(field);
  /** Frameworks put a value right in the frame after the input. @type {Promise<void> | undefined} */
  let drawn;
  /** @type {Watch<Calls.Filled>} */
  const watch = {
    owns: (event) => ['beforeinput', 'textInput'].includes(event.type) || (event instanceof KeyboardEvent && /^(Delete|Backspace)$/.test(event.key)),
    judge(event, guard) {
      if (event.type === 'keyup') return;
      requireFocus(field);
      if (guard.progress === 'none') requireWritable(field);
      // A focus listener may have put the caret elsewhere since.
      if (guard.progress === 'none') reselect?.();
      guard.advance('done');
      drawn ??= nextFrame();
      stopIfFocusMoves(event, field, guard);
    },
    async conclude(guard) {
      if (guard.progress !== 'done' || !read) return null;
      await (drawn ?? nextFrame());
      return read();
    },
  };
  const guard = armGuard(watch, conditions);
  guard.standIn = { check: () => requireReadyForText(field), act: () => insertByCommand(field, text) };
  return guard.id;
}
