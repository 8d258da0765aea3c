// Replacing the whole content of a field or an editor, and reading it back.

import { elementOf, handleOf, Refusal } from '../core.js';
import { drawnBoxesOf } from '../dom/geometry.js';
import { describe } from '../dom/names.js';
import { isEditingHost } from '../dom/roles.js';
import { isSecret } from '../dom/secrets.js';
import { allElements, flatContains } from '../dom/tree.js';
import { aimAt, requireEnabled } from './aim.js';
import { conditionsAfterFocus, requireCondition } from './conditions.js';
import { beginEntry, keepEntry } from './entered.js';
import { focusTargetOf, requireFocus, takeFocus } from './focus.js';
import { armGuard } from './guard.js';
import { stopIfFocusMoves } from './keys.js';
import { stopWatchingFocus, watchFocusOf } from './reaction.js';
import { announcePicked, armScriptGuard } from './stand-in.js';
import { nextFrame, nextTask } from './turns.js';
import { editorLinesOf, editorShows, heldValueOf, isTextField, keepsContent, shownValueOf, successorOf, UNDRAWN, valueMismatch } from './values.js';

/** @import * as Calls from '../calls.js' */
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
const VERBS_BY_CONTROL = new Map(Object.entries({ checkbox: 'check', radio: 'check', file: 'upload', select: 'select' }));

/**
 * The field that the element is, labels, is part of, or wraps.
 * @param {Element} element
 * @returns {HTMLElement}
 */
function fieldOf(element) {
  const own = focusTargetOf(element);
  if (isTextField(own) || own.isContentEditable) return own;
  const inner = allElements().filter((other) => (isTextField(other) || isEditingHost(other)) && flatContains(own, other));
  const drawn = inner.filter((field) => drawnBoxesOf(field).length > 0);
  if (drawn.length === 1 && !own.matches('html, body')) return /** @type {HTMLElement} */ (drawn[0]);
  if (own.matches('[contenteditable=false i], [role=textbox]')) throw new Refusal('target_readonly', `${describe(own)} is read-only`);
  const verb = VERBS_BY_CONTROL.get(own instanceof HTMLInputElement ? own.type : own.localName);
  throw new Refusal('wrong_target', `${describe(own)} is not a text field${verb ? `: use \`${verb}\`` : ''}`);
}

/** @param {Element} field */
export function requireWritable(field) {
  requireEnabled(field);
  const readOnly = (isTextField(field) && field.readOnly) || field.getAttribute('aria-readonly') === 'true';
  if (readOnly) throw new Refusal('target_readonly', `${describe(field)} is read-only`);
}

/**
 * The value as the field would keep it. Refuses one that it plainly cannot hold.
 * @param {Element} field
 * @param {string} value
 * @returns {string}
 */
function acceptedValueOf(field, value) {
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
 * Selects what the new text is to replace.
 * @param {HTMLElement} field
 * @param {Element} part
 */
function selectContents(field, part) {
  if (isTextField(field)) field.select();
  else getSelection()?.selectAllChildren(part);
}

/**
 * The part of an editor that was named, unless it holds all of the editor's text anyway.
 * @param {Element} element
 * @param {HTMLElement} field
 * @returns {Element}
 */
function partToFill(element, field) {
  const isPart = !isTextField(field) && flatContains(field, element);
  return isPart && editorLinesOf(field, { part: element, text: '' }) !== '' ? element : field;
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
 * @param {HTMLElement} filled
 * @param {string} wanted
 */
function readBack(filled, wanted) {
  const field = successorOf(filled);
  if (!field) return null;
  const held = heldValueOf(field);
  if (!isTextField(field)) {
    const shown = editorLinesOf(field);
    if (!editorShows(shown, wanted)) throw valueMismatch(field, wanted);
    return { value: shownValueOf(field, held), partial: shown.includes(UNDRAWN) };
  }
  const exact = field.type === 'password' || PICKED_INPUTS.has(field.type);
  if (held !== wanted && (exact || !keepsContent(wanted, held))) throw valueMismatch(field, wanted);
  // Firefox and Chrome both quote the value in some of their complaints.
  const invalid = isSecret(field) || field.validity.valid ? null : field.validationMessage;
  return { value: shownValueOf(field, held), reformatted: held !== wanted, invalid };
}

/**
 * @param {HTMLElement} field
 * @param {() => Calls.Filled | null} read
 * @returns {Watch<Calls.Filled>}
 */
function textWatch(field, read) {
  /** Frameworks put a value right in the frame after the input. @type {Promise<void> | undefined} */
  let drawn;
  return {
    owns: (event) => ['beforeinput', 'textInput'].includes(event.type) || (event instanceof KeyboardEvent && /^(Delete|Backspace)$/.test(event.key)),
    judge(event, guard) {
      if (event.type === 'keyup') return;
      requireFocus(field);
      if (guard.progress === 'none') requireWritable(field);
      // A focus listener may have put the caret elsewhere since.
      if (guard.progress === 'none' && isTextField(field)) field.select();
      guard.advance('done');
      drawn ??= nextFrame();
      stopIfFocusMoves(event, field, guard);
    },
    async conclude(guard) {
      if (guard.progress !== 'done') return null;
      await (drawn ?? nextFrame());
      return read();
    },
  };
}

/**
 * Aims at the field, and says how the value gets in.
 * @param {Calls.AimForFill} args
 * @returns {Calls.Sighting<Calls.Field>}
 */
export function aimForFill({ handle, value, onlyLine }) {
  const element = elementOf(handle);
  const field = fieldOf(element);
  const aim = aimAt(field, { use: 'keys' });
  requireWritable(field);
  const holdsOneLine = field instanceof HTMLInputElement;
  acceptedValueOf(field, (holdsOneLine ? onlyLine : null) ?? value);
  beginEntry(field);
  watchFocusOf(field);
  const picked = isTextField(field) && PICKED_INPUTS.has(field.type);
  const wholeEditor = !isTextField(field) && partToFill(element, field) === field && editorLinesOf(field) !== '';
  return { ...aim, field: handleOf(field), oneLine: holdsOneLine, kind: picked ? 'picked' : isTextField(field) ? 'typed' : wholeEditor ? 'editor' : 'part' };
}

/**
 * Focuses the field and selects its content.
 * @param {Calls.GuardFill} args
 */
export async function guardFill({ handle, value, conditions, selected }) {
  const element = elementOf(handle);
  const field = fieldOf(element);
  const part = partToFill(element, field);
  const wanted = isTextField(field) ? acceptedValueOf(field, value) : editorLinesOf(field, { part, text: value });
  conditions.forEach(requireCondition);
  takeFocus(field);
  const check = () => {
    requireFocus(field);
    requireWritable(field);
  };
  check();
  const lasting = conditionsAfterFocus(conditions);
  const read = () => {
    stopWatchingFocus();
    const held = readBack(field, wanted);
    keepEntry(field);
    return held;
  };
  if (isTextField(field) && PICKED_INPUTS.has(field.type)) {
    const act = () => {
      field.value = wanted;
      announcePicked(field);
    };
    return armScriptGuard({ conditions: lasting, check, act, conclude: () => nextFrame().then(read) });
  }
  if (!selected || getSelection()?.isCollapsed) selectContents(field, part);
  // An editor learns of the selection from an event.
  if (!isTextField(field)) await nextFrame();
  const guard = armGuard(textWatch(field, read), lasting);
  guard.standIn = { check, act: () => insertByCommand(field, value) };
  return guard.id;
}
