// Controls that show only while the pointer is over their row, and what to hover over to show one.

import { elementOf, handleOf } from '../core.js';
import { drawnBoxesOf } from '../dom/geometry.js';
import { hoverRulesOf, withoutHover } from '../dom/hover-rules.js';
import { findHandlers } from '../dom/page-realm.js';
import { flatClosest, flatParent } from '../dom/tree.js';
import { ROW_SELECTOR } from '../meaning/owners.js';
import { isFrameworkRoot, OPERABLE } from './affordances.js';
import { isOutOfFlow } from './outline.js';
import { isRowLike } from './parts.js';

/** @import * as Calls from '../calls.js' */
/** @import { HidingProperty, HoverRule } from '../dom/hover-rules.js' */

/** @typedef {'on-hover' | 'on-hover?'} HoverMark The first where the style sheets prove it, the second where it is only likely. */

export const ENTER_EVENTS = ['mouseenter', 'mouseover', 'pointerenter', 'pointerover'];
/** What is hidden in these is a menu or a panel, which has its own way of opening. */
const NOT_ROW_ACTIONS = 'nav, dialog:not([open]), [role=menu], [role=menubar], [role=navigation], [role=tooltip]';
const MOST_ACTIONS = 6;
const MOST_LEVELS_TO_ROW = 4;

/** It caches what it has read, so use it only while the page cannot change. */
export class HoverActions {
  /** @type {Map<Node, Record<HidingProperty, string> & { any: string, isComplete: boolean }>} */
  #selectors = new Map();
  #handlers;

  /** @param {Map<Element, Set<string>>} handlers */
  constructor(handlers) {
    this.#handlers = handlers;
  }

  /**
   * @param {Element} hidden an element that does not show, inside one that does
   * @returns {{ action: Element, mark: HoverMark }[]} the few actions in it that hovering shows
   */
  actionsIn(hidden) {
    if (hidden.firstElementChild ? hidden.childElementCount > MOST_ACTIONS * 2 : !this.#takesClicks(hidden) || isPermalink(hidden)) return [];
    // Every code sample of a manual has buttons to copy or run it, which would double its lines.
    if (hidden.previousElementSibling?.localName === 'pre') return [];
    const { any } = this.#selectorsFor(hidden);
    const mayShow = hidden.matches(any) || hidden.querySelector(any) !== null || this.#likelyRowOf(hidden) !== null;
    if (!mayShow || hidden.matches('ul, ol, dialog, [role$=dialog], [role=group], [role=listbox], [role=tabpanel]') || hidden.closest(NOT_ROW_ACTIONS)) return [];
    const found = [hidden, ...hidden.querySelectorAll('*')].filter((element) => this.#takesClicks(element));
    // A wrapper with a listener only delegates, and what lies inside a control is a part of it.
    const isWrapper = (/** @type {Element} */ element) => !element.matches(OPERABLE) && found.some((other) => other !== element && element.contains(other));
    const isPart = (/** @type {Element} */ element) => found.some((other) => other !== element && other.matches(OPERABLE) && other.contains(element));
    if (found.length > MOST_ACTIONS * 2) return [];
    const actions = found.filter((element) => !isWrapper(element) && !isPart(element));
    if (actions.length > MOST_ACTIONS) return [];
    return actions.flatMap((action) => {
      const mark = isPermalink(action) || action.closest(NOT_ROW_ACTIONS) ? null : this.markOf(action);
      return mark ? { action, mark } : [];
    });
  }

  /**
   * @param {Element} element
   * @returns {HoverMark | null} null if it shows already, or if nothing suggests that hovering would show it
   */
  markOf(element) {
    const hidden = hiddenAncestorsOf(element);
    if (hidden.length === 0) return null;
    const selectors = this.#selectorsFor(element);
    /** @type {(box: Element) => boolean} */
    const staysHidden = (box) => {
      const { display, opacity } = getComputedStyle(box);
      return (display === 'none' && !box.matches(selectors.display)) || (opacity === '0' && !box.matches(selectors.opacity));
    };
    const becomesVisible = getComputedStyle(element).visibility === 'visible' || hidden.some((box) => box.matches(selectors.visibility));
    if (becomesVisible && !hidden.some(staysHidden)) return 'on-hover';
    const outermost = hidden[hidden.length - 1];
    const isHiddenTwice = hidden.some((box) => box !== outermost && getComputedStyle(box).display === 'none');
    return !isHiddenTwice && this.#likelyRowOf(outermost) ? 'on-hover?' : null;
  }

  /**
   * @param {Element} element
   * @returns {Element | null} what to hover over to show the element, or the next menu on the way to it
   */
  triggerOf(element) {
    const outermost = hiddenAncestorsOf(element).at(-1);
    if (!outermost) return null;
    const around = flatClosest(flatParent(outermost), (box) => drawnBoxesOf(box).length > 0);
    const { rules } = hoverRulesOf(/** @type {Document | ShadowRoot} */ (outermost.getRootNode()));
    const rule = rules.find(({ selector }) => hiddenAncestorsOf(element).some((box) => matchesQuietly(box, withoutHover(selector))));
    const [, sibling] = /^(.*):hover\s*[+~]/.exec(rule?.selector ?? '') ?? [];
    if (sibling) return [...(outermost.parentElement?.children ?? [])].find((other) => matchesQuietly(other, sibling)) ?? around;
    return rule || this.#likelyRowOf(outermost) ? around : null;
  }

  /**
   * @param {Element} element
   * @returns {boolean}
   */
  #takesClicks(element) {
    return element.matches(OPERABLE) || Boolean(this.#handlers.get(element)?.has('click'));
  }

  /**
   * @param {Element} hidden
   * @returns {Element | null} its row, if a script or a style sheet that cannot be read may show it on hover
   */
  #likelyRowOf(hidden) {
    let box = flatParent(hidden);
    for (let level = 0; box && level < MOST_LEVELS_TO_ROW; level++, box = flatParent(box)) {
      const handled = this.#handlers.get(box);
      if (handled && ENTER_EVENTS.some((type) => handled.has(type)) && !isFrameworkRoot(handled) && isRowLike(box)) return box;
    }
    // A page that keeps room in a row for a hidden control means to show it there.
    const keepsRoom = !this.#selectorsFor(hidden).isComplete && hidden.checkVisibility() && !isOutOfFlow(getComputedStyle(hidden));
    return keepsRoom ? hidden.closest(ROW_SELECTOR) : null;
  }

  /** @param {Element} element */
  #selectorsFor(element) {
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    let selectors = this.#selectors.get(root);
    if (!selectors) {
      const { rules, isComplete } = hoverRulesOf(root);
      // `:is` passes over a selector that it cannot parse, and matches nothing when it is empty.
      const anyOf = (/** @type {HoverRule[]} */ some) => `:is(${some.map(({ selector }) => withoutHover(selector)).join()})`;
      const [display, visibility, opacity] = ['display', 'visibility', 'opacity'].map((name) => anyOf(rules.filter(({ property }) => property === name)));
      this.#selectors.set(root, (selectors = { display, visibility, opacity, any: anyOf(rules), isComplete }));
    }
    return selectors;
  }
}

/**
 * @param {Element} element
 * @returns {Element[]} the element and its ancestors for as long as they do not show, innermost first
 */
function hiddenAncestorsOf(element) {
  const hidden = [];
  for (let /** @type {Element | null} */ box = element; box && !isShown(box); box = flatParent(box)) {
    if (getComputedStyle(box).display !== 'contents') hidden.push(box);
  }
  return hidden;
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
export function isShown(element) {
  return element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

/**
 * @param {Element} link
 * @returns {boolean} whether it is the `#` or `§` that appears beside a heading
 */
function isPermalink(link) {
  return /^#./.test(link.getAttribute('href') ?? '') && !/\p{L}/u.test(link.textContent);
}

/**
 * @param {Element} element
 * @param {string} selector a piece of a style sheet, which may not be a selector by itself
 * @returns {boolean}
 */
function matchesQuietly(element, selector) {
  try {
    return element.matches(selector);
  } catch {
    return false;
  }
}

/** @param {Calls.HoverTrigger} args */
export function hoverTrigger({ handle }) {
  const element = elementOf(handle);
  if (isShown(element)) return null;
  const roots = [...new Set([document, element.getRootNode()])];
  const trigger = new HoverActions(findHandlers(roots)).triggerOf(element);
  return trigger && !trigger.matches('html, body') ? handleOf(trigger) : null;
}
