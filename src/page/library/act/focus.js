// Moving the focus, and telling the page of it where the browser does not: Firefox is silent in a background window.

import { elementOf, lifetime, Refusal } from '../core.js';
import { describe } from '../dom/names.js';
import { isEditingHost } from '../dom/roles.js';
import { deepActiveElement, flatClosest, flatContains, shadowRootOf } from '../dom/tree.js';
import { aimAt, requireEnabled } from './aim.js';
import { armScriptGuard } from './stand-in.js';
import { isTextField } from './values.js';

/** @import * as Calls from '../calls.js' */

/** The element that the page believes to have the focus. @type {Element | null} */
let knownFocus = null;
/** How deep in listeners that move the focus on the announcing is. */
let announcing = 0;

export function watchFocus() {
  knownFocus = focusedControl();
  for (const type of ['focusin', 'focusout']) {
    addEventListener(type, followFocus, { capture: true, passive: true, signal: lifetime.signal });
  }
}

/** @param {Event} event */
function followFocus(event) {
  if (event.isTrusted) knownFocus = event.type === 'focusin' ? focusedControl() : null;
}

/** @returns {Element | null} */
export function focusedControl() {
  const active = deepActiveElement();
  return active === document.body && !document.body?.isContentEditable ? null : active;
}

/** Sends the `blur` and `focus` that the page has missed. Firefox answers a `blur` with the `change` that is due. */
export function announceFocus() {
  const [left, entered] = [knownFocus, focusedControl()];
  if (left === entered) return;
  knownFocus = entered;
  if (document.hasFocus()) return;
  if (left?.isConnected) dispatchFocusEvents(left, 'blur', 'focusout', entered);
  if (entered) dispatchFocusEvents(entered, 'focus', 'focusin', left);
  // A listener may have moved the focus on. Two that pass it back and forth are not followed.
  if (announcing < 4) {
    announcing += 1;
    announceFocus();
    announcing -= 1;
  }
}

/**
 * @param {Element} element
 * @param {string} plain
 * @param {string} bubbling
 * @param {Element | null} relatedTarget
 */
function dispatchFocusEvents(element, plain, bubbling, relatedTarget) {
  if (element.matches('iframe, frame')) return;
  element.dispatchEvent(new FocusEvent(plain, { relatedTarget, composed: true, view: window }));
  element.dispatchEvent(new FocusEvent(bubbling, { relatedTarget, composed: true, view: window, bubbles: true }));
}

/**
 * Gives up the focus for input to another frame, which a background Firefox does not do by itself.
 * @param {HTMLElement | undefined} owner the frame on the way to it, if that is in this document
 */
export function yieldFocusTo(owner) {
  if (document.hasFocus()) return;
  if (owner) owner.focus({ preventScroll: true });
  else /** @type {HTMLElement | null} */ (focusedControl())?.blur();
  announceFocus();
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
export function holdsFocus(element) {
  const active = deepActiveElement();
  return active !== null && flatContains(element, active);
}

/** @param {Element} element */
export function requireFocus(element) {
  if (!element.isConnected) throw new Refusal('stale_ref', `the page removed ${describe(element)}`);
  if (holdsFocus(element)) return;
  const thief = focusedControl();
  throw new Refusal('focus_lost', `the page moved the focus from ${describe(element)}${thief ? ` to ${describe(thief)}` : ''}`);
}

/**
 * The element that takes the focus on this one's behalf: a label's control, an editor's host, or the editor in a wrapper.
 * @param {Element} element
 * @returns {HTMLElement}
 */
export function focusTargetOf(element) {
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  const own = /** @type {HTMLElement} */ (element);
  if (own.isContentEditable && !isTextField(own)) return /** @type {HTMLElement} */ (flatClosest(own, isEditingHost) ?? own);
  if (own.tabIndex >= 0 || own.matches('html, body, [tabindex]')) return own;
  const root = /** @type {Document | ShadowRoot} */ (own.getRootNode());
  const labelled = own.id ? [...root.querySelectorAll(`:is(input, [role=combobox], [role=slider])[aria-labelledby~="${CSS.escape(own.id)}"]`)] : [];
  const controls = [...own.querySelectorAll('[contenteditable]')].filter(isEditingHost).concat(labelled);
  return controls.length === 1 ? /** @type {HTMLElement} */ (controls[0]) : own;
}

/** @param {HTMLElement} element */
export function takeFocus(element) {
  if (element === document.body || element === document.documentElement) {
    if (!element.isContentEditable) /** @type {HTMLElement | null} */ (focusedControl())?.blur();
  }
  element.focus({ preventScroll: true });
  announceFocus();
  requireFocus(element);
}

/** @param {HTMLElement} element */
function requireFocusable(element) {
  const focusable = element.tabIndex >= 0 || element.hasAttribute('tabindex') || element.isContentEditable;
  if (focusable || element.matches('html, body') || shadowRootOf(element)?.delegatesFocus || holdsFocus(element)) return;
  throw new Refusal('wrong_target', `${describe(element)} cannot take the focus`);
}

/**
 * Aims for keys. The element that will get them may be another than the one named.
 * @param {Calls.AimForKeys} args
 */
export function aimForKeys({ handle }) {
  const element = focusTargetOf(elementOf(handle));
  requireEnabled(element);
  requireFocusable(element);
  return aimAt(element, { use: 'keys' });
}

/** @param {Calls.GuardFocus} args */
export function guardFocus({ handle, conditions, wanted }) {
  const element = focusTargetOf(elementOf(handle));
  const move = () => {
    if (wanted) element.focus({ preventScroll: true });
    else if (holdsFocus(element)) /** @type {HTMLElement | null} */ (focusedControl())?.blur();
    announceFocus();
  };
  const conclude = () => {
    if (wanted) requireFocus(element);
    else if (focusedControl() === element) throw new Refusal('state_mismatch', `${describe(element)} keeps the focus`);
  };
  return armScriptGuard({ conditions, check: () => elementOf(handle), act: move, conclude });
}
