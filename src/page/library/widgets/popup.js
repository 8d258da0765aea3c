// What a widget opens over the page, such as a list or a calendar: finding it, opening it and closing it again.

import { announceFocus, focusedControl } from '../act/focus.js';
import { Reaction } from '../act/reaction.js';
import { successorOf } from '../act/values.js';
import { nameOf } from '../dom/names.js';
import { roleOf } from '../dom/roles.js';
import { flatClosest, flatContains, referencedBy } from '../dom/tree.js';
import { elementsIn, floats, hasBox } from './parts.js';
import { GestureFailure } from './routine.js';

/** @import { Routine } from './routine.js' */

/** How long a popup may take to appear, or to fade out, before another way is tried. */
const TRANSITION_MS = 500;
const POPUP_SELECTOR = '[role=listbox], [role=menu], [role=tree], [role=dialog]';

export class Popup {
  /** Whether this command has opened it. */
  wasOpened = false;
  #saidExpanded = false;
  #reaction;
  /** What the page has added or changed since the command began. @type {Set<Element>} */
  #changed = new Set();
  #fits;

  /**
   * @param {HTMLElement} widget
   * @param {(candidate: Element) => boolean} fits whether its content is of the kind that the widget opens
   */
  constructor(widget, fits) {
    this.widget = widget;
    this.#fits = fits;
    this.#reaction = new Reaction(widget);
  }

  /** @returns {Element | null} the popup's outermost box, while it is open */
  find() {
    const widget = (this.widget = /** @type {HTMLElement} */ (successorOf(this.widget) ?? this.widget));
    const expanded = widget.ariaExpanded;
    this.#saidExpanded ||= expanded === 'true';
    // A popup that is fading out is closed. But some widgets never update the attribute.
    if (expanded === 'false' && (this.#saidExpanded || !this.wasOpened)) return null;
    for (const element of this.#reaction.takeChanged()) this.#changed.add(element);
    const named = namedPopupsOf(widget).filter((list) => list.checkVisibility());
    const unnamed = [...elementsIn(widget), ...this.#changed, ...(expanded === 'true' ? document.querySelectorAll(POPUP_SELECTOR) : [])];
    const layerOf = (/** @type {Element} */ inner) => flatClosest(inner, (outer) => flatContains(outer, widget) || (floats(outer) && hasBox(outer)));
    const isPopup = (/** @type {Element | null} */ box) => box !== null && !flatContains(box, widget) && hasBox(box) && this.#fits(box);
    const own = named.flatMap((list) => [layerOf(list), list]).find(isPopup);
    if (own || named.length > 0) return own ?? null;
    const layers = new Set(unnamed.filter((element) => element.isConnected).flatMap((element) => [layerOf(element), ...layersIn(element, widget)]));
    const fitting = /** @type {Element[]} */ ([...layers].filter(isPopup));
    // The rows of a virtual list float too.
    return fitting.find((layer) => !fitting.some((other) => other !== layer && flatContains(other, layer))) ?? null;
  }

  /**
   * Clicks the widget, and presses Down if that opens nothing.
   * @param {Routine} routine
   * @param {{ mayStayShut?: boolean }} [how] `mayStayShut`: it may open only once text is typed
   * @returns {Promise<Element | null>}
   */
  async open(routine, { mayStayShut = false } = {}) {
    if (this.find()) return this.find();
    if (this.widget.ariaExpanded !== 'true') {
      this.wasOpened = true;
      try {
        await routine.click(() => this.widget);
      } catch (thrown) {
        // A popup that opens on the press often takes the rest of the click.
        if (!(thrown instanceof GestureFailure && thrown.delivered && this.find())) throw thrown;
      }
    }
    if (mayStayShut) return routine.waitFor(() => this.find(), TRANSITION_MS / 2);
    if (await routine.waitFor(() => this.find() ?? this.widget.ariaExpanded === 'true', 2 * TRANSITION_MS)) return routine.waitFor(() => this.find());
    if (this.widget.tabIndex >= 0) await routine.press(this.widget, ['ArrowDown']);
    return routine.waitFor(() => this.find());
  }

  /**
   * Tries one way after another until it is closed.
   * @param {Routine} routine
   * @param {{ keepsText?: boolean }} [how] `keepsText`: Escape might discard what was typed
   */
  async close(routine, { keepsText = false } = {}) {
    const dialog = flatClosest(this.widget, (outer) => outer.matches('dialog, [role=dialog], [role=alertdialog]'));
    const escape = () => routine.press(/** @type {HTMLElement} */ (focusedControl() ?? this.widget), ['Escape']);
    const leave = () => routine.byScript(this.widget, () => pressOutside(dialog ?? document.body));
    const toggle = () => routine.click(this.widget, { patienceMs: 0 });
    // Escape may close the dialog around the widget as well.
    for (const way of dialog || keepsText ? [leave, toggle, escape] : [escape, leave, toggle]) {
      if (!this.find()) break;
      try {
        await way();
      } catch (thrown) {
        if (thrown instanceof GestureFailure) continue;
        throw thrown;
      }
      await routine.waitFor(() => !this.find(), TRANSITION_MS);
    }
  }
}

/**
 * @param {Element} widget
 * @returns {Element[]} what it, or the input in it, names as its popup
 */
export function namedPopupsOf(widget) {
  const parts = [widget, ...widget.querySelectorAll('input')];
  const named = parts.flatMap((part) => ['aria-controls', 'aria-owns'].flatMap((attribute) => referencedBy(part, attribute)));
  // A widget may name the part of itself that shows its value.
  return named.filter((popup) => !widget.contains(popup) || floats(popup) || popup.matches(POPUP_SELECTOR));
}

/**
 * @param {Element | null} popup
 * @returns {Element | undefined} the button without which it discards what was picked in it
 */
export function confirmButtonIn(popup) {
  const isButton = (/** @type {Element} */ part) => roleOf(part) === 'button' && hasBox(part) && !part.matches(':disabled');
  return popup ? elementsIn(popup).find((part) => isButton(part) && /^(ok|apply)$/i.test(nameOf(part))) : undefined;
}

/**
 * A popup is often added inside a wrapper that has no size.
 * @param {Element} element
 * @param {Element} widget
 * @returns {Element[]}
 */
function layersIn(element, widget) {
  if (hasBox(element) || flatContains(element, widget) || !element.checkVisibility()) return [];
  return [...element.children].flatMap((child) => (floats(child) && hasBox(child) ? child : layersIn(child, widget)));
}

/**
 * Acts out a press on bare background, which takes the focus away. A real press might hit a control.
 * @param {Element} background
 */
function pressOutside(background) {
  const init = { bubbles: true, cancelable: true, composed: true };
  background.dispatchEvent(new PointerEvent('pointerdown', init));
  background.dispatchEvent(new MouseEvent('mousedown', init));
  /** @type {HTMLElement | null} */ (focusedControl())?.blur();
  announceFocus();
  background.dispatchEvent(new PointerEvent('pointerup', init));
  background.dispatchEvent(new MouseEvent('mouseup', init));
  // On a dialog's own element, a click counts as one on its backdrop.
  if (background === document.body) background.dispatchEvent(new MouseEvent('click', init));
}
