// Decides what an element without a control's role can be used for, and so whether it gets a ref.

import { allowsScrolling } from '../dom/geometry.js';
import { contentTextOf, oneLine } from '../dom/names.js';
import { CONTROL_ROLES, roleOf } from '../dom/roles.js';
import { flatChildren, flatClosest, isElementNode } from '../dom/tree.js';
import { ROW_SELECTOR } from '../meaning/owners.js';
import { isWrittenText } from './extract.js';
import { ENTER_EVENTS } from './hover-actions.js';
import { CELL_ROLES, isOutOfFlow } from './outline.js';
import { isInCode, isRowLike, partsOf } from './parts.js';

/** @import { Look } from '../dom/look.js' */

/**
 * @typedef {'clickable' | 'draggable' | 'droppable' | 'editable' | 'focusable' | 'hoverable' | 'scrollable'} Affordance
 * @typedef {'clickable' | 'draggable'} PointerUse
 */

export const OPERABLE = `a[href], button, input:not([type=hidden i]), select, textarea, summary, [onclick], ${[...CONTROL_ROLES].map((role) => `[role=${role}]`).join()}`;
const FIELDS = 'input:not([type=checkbox i], [type=radio i], [type=hidden i], [type=file i]), select, textarea, [contenteditable], [role=combobox], [role=slider], [role=textbox]';
const CLICK_EVENTS = ['click', 'dblclick', 'mouseup', 'pointerup'];
const PRESS_EVENTS = ['mousedown', 'pointerdown', 'touchstart'];
/** A framework listens to every event on the element that it renders into. */
const FRAMEWORK_ROOT_EVENTS = 12;
/** An element with more text than this listens on behalf of what is in it. */
const LONGEST_TARGET_TEXT = 400;
const MOST_NODES_EXAMINED = 200;

/** The elements that a snapshot has listed as clickable. @type {WeakSet<Element>} */
const listedClickables = new WeakSet();

/**
 * @param {Element} element
 * @returns {boolean} whether the agent has been shown it as a target of its own
 */
export function isListedClickable(element) {
  return listedClickables.has(element);
}

/**
 * @param {string} cursor
 * @returns {PointerUse | null} what it invites
 */
export function useOfCursor(cursor) {
  if (cursor === 'auto') return null;
  return cursor === 'pointer' ? 'clickable' : /^(grab|grabbing|move|all-scroll|\w+-resize)$/.test(cursor) ? 'draggable' : null;
}

/**
 * @param {Set<string>} handled
 * @returns {boolean}
 */
export function isFrameworkRoot(handled) {
  return handled.size >= FRAMEWORK_ROOT_EVENTS;
}

/** Ask it about elements in document order, and only while the page cannot change. */
export class AffordanceFinder {
  /** The targets that a box around them handles the pointer for. @type {Map<Element, PointerUse>} */
  #parts = new Map();
  #handlers;

  /** @param {Map<Element, Set<string>>} handlers */
  constructor(handlers) {
    this.#handlers = handlers;
  }

  /**
   * @param {Element} element
   * @returns {boolean} whether a handler may make it a target
   */
  isHandled(element) {
    return this.#handlers.has(element) || this.#parts.has(element);
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {Look} look
   * @param {{ cursor: PointerUse | null, hasBehaviour: boolean }} known what the cursor invites, if that begins at this
   *   element, and whether the element has an attribute that gives it behaviour
   * @returns {Affordance | null}
   */
  of(element, role, { style, display }, { cursor, hasBehaviour }) {
    const tag = element.localName;
    if (tag === 'body' || tag === 'html' || (tag === 'label' && /** @type {HTMLLabelElement} */ (element).control)) return null;
    if (hasBehaviour && isEditableBlock(element)) return 'editable';
    if (hasBehaviour && element.getAttribute('draggable') === 'true') return 'draggable';
    const handled = this.#handledBy(element);
    const declared = cursor ?? (hasBehaviour && element.hasAttribute('onclick') ? 'clickable' : null);
    const scrolls = () => display !== 'inline' && display !== 'table-row' && allowsScrolling(style.overflowY) && element.scrollHeight > element.clientHeight + 1;
    // A grid listens on its cells only to select them, and they have refs as they are.
    const isCell = hasBehaviour && CELL_ROLES.has(role) && element.hasAttribute('tabindex');
    const use = declared || (!isCell && (handled || this.#parts.has(element))) ? this.#pointerUseOf(element, style, declared) : null;
    if (use && (declared || !scrolls())) return this.#listed(element, use);
    if (scrolls()) return 'scrollable';
    if (handled && (handled.has('drop') || handled.has('dragover'))) return 'droppable';
    if (hasBehaviour && isTabStop(element, role)) return 'focusable';
    // Such a row may draw its actions only once the pointer is on it, so the agent needs a ref to hover over.
    const isHoverable = handled && ENTER_EVENTS.some((type) => handled.has(type)) && !CELL_ROLES.has(role) && isRowLike(element);
    return isHoverable && /\p{L}/u.test(element.textContent) && this.#isCompact(element) && this.#hasOwnContent(element) ? 'hoverable' : null;
  }

  /**
   * @param {Element} element one that lies inside a control
   * @param {boolean} hasBehaviour
   * @returns {Affordance | null} only for what is a target of its own, as the cross that closes a tab is
   */
  ofPartOfControl(element, hasBehaviour) {
    if (hasBehaviour && isEditableBlock(element)) return 'editable';
    if (!this.#handledBy(element)?.has('click') || /[\p{L}\p{N}]{2}/u.test(element.textContent) || element.querySelector(OPERABLE)) return null;
    const control = flatClosest(element, (outer) => CONTROL_ROLES.has(roleOf(outer)));
    return control && /\p{L}/u.test(control.textContent) && this.#isCompact(element) ? this.#listed(element, 'clickable') : null;
  }

  /**
   * @param {Element} element
   * @param {PointerUse} use
   */
  #listed(element, use) {
    if (use === 'clickable') listedClickables.add(element);
    return use;
  }

  /** @param {Element} element */
  #handledBy(element) {
    const handled = this.#handlers.get(element);
    return handled && !isFrameworkRoot(handled) ? handled : undefined;
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {PointerUse | null} declared by its cursor or its `onclick` attribute
   * @returns {PointerUse | null} null also if it only stands for the targets inside it
   */
  #pointerUseOf(element, style, declared) {
    const handled = this.#handledBy(element);
    const handles = (/** @type {string[]} */ types) => types.some((type) => handled?.has(type));
    const onlyPresses = handles(PRESS_EVENTS) && !handled?.has('click');
    const isSortable = handles(PRESS_EVENTS) && handles(['dragover']);
    const isPlacedByScript = () => isOutOfFlow(style) && /\b(left|top|translate)/.test(element.getAttribute('style') ?? '');
    const looksMovable = () => style.touchAction === 'none' || (onlyPresses && isPlacedByScript());
    const listened = handles(PRESS_EVENTS) && looksMovable() ? 'draggable' : handles([...CLICK_EVENTS, ...PRESS_EVENTS]) ? 'clickable' : null;
    const use = declared ?? this.#parts.get(element) ?? listened;
    if (!use) return null;

    const parts = (isSortable ? [...element.children] : partsOf(element)).filter((part) => this.#hasOwnContent(part));
    for (const part of parts) this.#parts.set(part, isSortable || (onlyPresses && !declared) ? 'draggable' : use);
    if (parts.length > 0 || (isSortable && !declared && !this.#parts.has(element))) return null;
    // Widgets listen on their scroll bars, gutters and spacers too.
    if (!declared && ((onlyPresses && element.closest('[aria-hidden=true]')) || !isPainted(element, style))) return null;
    if (!declared) return this.#isCompact(element) && this.#hasOwnContent(element) && !servesField(element) ? use : null;
    // A bar may show a hand all over, while each of the targets in it has its own handler.
    const holdsTargets = !listened && this.#handlers.size > 0 && [...element.querySelectorAll(`:not(${OPERABLE})`)].some((inner) => this.#takesPointer(inner));
    return holdsTargets && !this.#hasOwnContent(element) ? null : use;
  }

  /** @param {Element} element */
  #takesPointer(element) {
    const handled = this.#handledBy(element);
    return handled !== undefined && [...CLICK_EVENTS, ...PRESS_EVENTS].some((type) => handled.has(type));
  }

  /**
   * @param {Element} element
   * @returns {boolean} whether it has the size of a target, and not that of a pane or a backdrop
   */
  #isCompact(element) {
    if (oneLine(element.textContent.slice(0, LONGEST_TARGET_TEXT * 10)).length > LONGEST_TARGET_TEXT) return false;
    const { width, height } = element.getBoundingClientRect();
    return width > 2 && height > 2 && width * height < Math.max((innerWidth * innerHeight) / 2, 200_000) && !isInCode(element);
  }

  /**
   * @param {Element} element
   * @returns {boolean} whether it shows anything beside the controls and other targets inside it
   */
  #hasOwnContent(element) {
    if (element.matches(OPERABLE) && !element.hasAttribute('onclick')) return false;
    const nodes = flatChildren(element);
    let holdsTargets = false;
    for (let index = 0; index < Math.min(nodes.length, MOST_NODES_EXAMINED); index++) {
      const node = nodes[index];
      if (!isElementNode(node)) {
        if (isWrittenText(node)) return true;
      } else if (node.matches(`${OPERABLE}, label, iframe, [tabindex], [draggable=true]`) || this.#takesPointer(node)) holdsTargets = true;
      else if (node.matches('img, svg') && node.checkVisibility() && !node.querySelector('a, [onclick]') && ![...node.querySelectorAll('*')].some((shape) => this.#takesPointer(shape))) return true;
      else if (node.checkVisibility() || node.localName === 'slot') nodes.push(...flatChildren(node));
    }
    return !holdsTargets;
  }
}

/**
 * @param {Element} element
 * @returns {boolean} whether its listener most likely only serves a field that it wraps or labels, or a code sample
 */
function servesField(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const labelled = element.id ? root.querySelector(`[aria-labelledby~="${CSS.escape(element.id)}"]`) : null;
  return Boolean(labelled?.matches(FIELDS)) || element.querySelector(`${FIELDS}, pre`) !== null;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {boolean} whether it shows anything
 */
function isPainted(element, style) {
  if (element instanceof SVGElement || element.localName === 'img' || contentTextOf(element) !== '' || element.querySelector('img, svg, i')) return true;
  /** @type {(box: Element, own: CSSStyleDeclaration) => boolean} */
  const paints = (box, own) =>
    own.backgroundColor !== 'rgba(0, 0, 0, 0)' || own.backgroundImage !== 'none' || own.borderTopWidth !== '0px' || own.content.startsWith('url') ||
    ['::before', '::after'].some((pseudo) => getComputedStyle(box, pseudo).content !== 'none');
  return paints(element, style) || [...element.children].some((child) => paints(child, getComputedStyle(child)));
}

/**
 * @param {Element} element
 * @returns {boolean} whether it is one of the blocks into which an editor divides its text
 */
function isEditableBlock(element) {
  return element instanceof HTMLElement && element.isContentEditable && element.matches('[contenteditable], [tabindex]');
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {boolean}
 */
function isTabStop(element, role) {
  const tabIndex = element.getAttribute('tabindex');
  if (tabIndex === null) return false;
  if (parseInt(tabIndex) >= 0 || role === 'gridcell') return true;
  // In a list only the current entry is in the tab order, and the same part of the other entries is as usable.
  const current = element.closest(ROW_SELECTOR)?.parentElement?.querySelector(`${element.localName}[tabindex="0"]`);
  return Boolean(current) && current?.classList[0] === element.classList[0];
}
