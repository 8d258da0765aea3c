// What the guard expects of keys.

import { elementOf, Refusal, rememberedElementOf } from '../core.js';
import { isInputProxy } from '../dom/faces.js';
import { describe } from '../dom/names.js';
import { noteActionOn } from '../meaning/meaning.js';
import { caretMoveFor } from './caret-keys.js';
import { conditionsAfterFocus, requireCondition } from './conditions.js';
import { beginEntry, keepEntry, noteKeyOn } from './entered.js';
import { announceFocus, focusedControl, focusTargetOf, holdsFocus, requireFocus, takeFocus } from './focus.js';
import { armGuard, originOf, swallow } from './guard.js';
import { PICKED_INPUTS, requireWritable } from './text.js';
import { afterPageListeners, nextFrame } from './turns.js';
import { heldValueOf, isTextField, keepsContent, MASK_CHARACTERS, redrawnElementOf, shownValueOf, successorOf, valueMismatch } from './values.js';

/** @import * as Calls from '../calls.js' */
/** @import { Guard, Watch } from './guard.js' */

export const MODIFIER_KEYS = ['Alt', 'Control', 'Meta', 'Shift'];

/**
 * A listener may move the focus, and the browser would then put the text where the focus is.
 * @param {Event} event
 * @param {Element} element
 * @param {Guard} guard
 */
export function stopIfFocusMoves(event, element, guard) {
  if (event.type === 'keydown') return;
  afterPageListeners(event, () => {
    if (event.defaultPrevented || holdsFocus(element)) return;
    event.preventDefault();
    guard.stop(new Refusal('focus_lost', `the page moved the focus from ${describe(element)} as the text arrived`));
  });
}

/**
 * @param {Element | null} element without one, keys follow the focus
 * @param {string[]} keys in the order in which they go down
 * @param {boolean} types whether they are to enter text
 * @returns {Watch<Calls.Struck>}
 */
export function keysWatch(element, keys, types) {
  let arrived = 0;
  let ours = false;
  /** @type {(() => void) | undefined} */
  let moveCaret;
  return {
    owns(event, guard) {
      if (event instanceof KeyboardEvent && event.type === 'keydown') {
        ours = event.key.toLowerCase() === keys[arrived]?.toLowerCase() || guard.stopped !== null;
      }
      return ours && !(event instanceof MouseEvent);
    },
    judge(event, guard) {
      if (event.type === 'keyup') {
        moveCaret?.();
        moveCaret = undefined;
      }
      // Tab moves the focus between its keydown and its keyup.
      if (event.type === 'keyup') return announceFocus();
      if (!['keydown', 'keypress', 'beforeinput', 'textInput'].includes(event.type)) return;
      // A page may draw the field anew after each key, and give the new one the focus.
      const successor = element && successorOf(element);
      if (successor && holdsFocus(successor)) element = successor;
      if (element && event.type !== 'keydown' && !holdsFocus(element)) {
        // The keydown has moved the focus, and that is all that Enter or a shortcut is to do.
        if (keys[arrived - 1].length > 2 || !types) return swallow(event);
        arrived -= 1;
      }
      if (element) requireFocus(element);
      if (element && event.type !== 'keypress') stopIfFocusMoves(event, element, guard);
      if (event.type !== 'keydown') return;
      if (!MODIFIER_KEYS.includes(keys[arrived]) || arrived === keys.length - 1) {
        guard.advance(arrived === keys.length - 1 ? 'done' : 'begun');
      }
      noteKeyOn(originOf(event), keys[arrived]);
      moveCaret = caretMoveFor(/** @type {KeyboardEvent} */ (event));
      arrived += 1;
    },
    conclude: () => ({ arrived }),
  };
}

/** @param {HTMLElement} field */
export function putCaretAtEnd(field) {
  if (isTextField(field)) {
    const { value } = field;
    if (field.selectionStart !== null) field.setSelectionRange(value.length, value.length);
    // In the other types, only a new value moves the caret.
    else if (value && !PICKED_INPUTS.has(field.type)) for (const next of ['', value]) field.value = next;
  } else if (field.isContentEditable) {
    // After the last paragraph, and not in it, Firefox would begin another.
    let last = field;
    while (last.lastChild instanceof HTMLElement && last.lastChild.isContentEditable && last.lastChild.hasChildNodes()) last = last.lastChild;
    getSelection()?.selectAllChildren(last);
    getSelection()?.collapseToEnd();
  }
}

/** @param {Calls.GuardKeys} args */
export function guardKeys({ handle, focus, keys, types, conditions }) {
  const element = focus === 'follow' ? null : focusTargetOf(focus === 'keep' ? redrawnElementOf(handle) : elementOf(handle));
  conditions.forEach(requireCondition);
  if (element && types) requireWritable(element);
  if (element && focus === 'take') {
    const hadFocus = holdsFocus(element);
    takeFocus(element);
    if (!hadFocus && !isInputProxy(element)) putCaretAtEnd(element);
  }
  announceFocus();
  if (element) requireFocus(element);
  const guard = armGuard(keysWatch(element, keys.split('\x1f'), types), conditionsAfterFocus(conditions));
  const field = element ?? focusedControl();
  if (field && types && focus !== 'keep') beginEntry(field);
  if (field && !element) noteActionOn(field);
  return guard.id;
}

/**
 * What a field holds after typing. With `typed`, that must be in it.
 * @param {Calls.ReadTyped} args
 */
export async function readTyped({ handle, typed, sent }) {
  const field = focusTargetOf(redrawnElementOf(handle));
  if (isInputProxy(field)) return { value: '', unconfirmed: 'the keys arrived, but it keeps no value to read back' };
  if (!isTextField(field) && !field.isContentEditable) return null;
  await nextFrame();
  const held = heldValueOf(field);
  /** @type {(text: string) => string} */
  const bare = (text) => text.replace(/^[\d\s()+-]+$/.test(typed ?? '') ? MASK_CHARACTERS : /\s/g, '');
  const segmented = isTextField(field) && PICKED_INPUTS.has(field.type);
  if (typed !== null && !segmented && !bare(held).includes(bare(typed)) && !keepsContent(typed, held)) {
    throw valueMismatch(field, typed);
  }
  if (!sent && held !== '') keepEntry(focusTargetOf(rememberedElementOf(handle) ?? field));
  return { value: shownValueOf(field, held) };
}
