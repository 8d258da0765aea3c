// A walk over what is rendered, in reading order. It keeps its own stack, so any depth of nesting is safe.

import { elementOf, Refusal } from '../core.js';
import { lookOf } from '../dom/look.js';
import { describe, NEVER_RENDERED } from '../dom/names.js';
import { wordSet } from '../dom/roles.js';
import { maskSecrets } from '../dom/secrets.js';
import { flatChildren, flatClosest, flatParent, isElementNode, shadowRootOf, TEXT_NODE } from '../dom/tree.js';
import { isKeyboardProxy } from './canvas-text.js';
import { isWrittenText } from './extract.js';
import { shownFaceOf } from './layout.js';

/** @import { Handle } from '../core.js' */
/** @import { Look } from '../dom/look.js' */

/**
 * @template Scope
 * @typedef {object} Visitor
 * @property {(element: Element, look: Look, outer: Scope) => Scope | null} enter
 *   gives the scope of the element's content, or null to pass over it
 * @property {(element: Element, outer: Scope) => void} [hidden] called for each element with `display: none`
 * @property {(text: string, scope: Scope) => void} text
 * @property {(scope: Scope) => void} leave called for each scope that `enter` gave
 */

/**
 * @template Scope
 * @param {Element} root
 * @param {Scope} outermost
 * @param {Visitor<Scope>} visitor
 */
export function walkRendered(root, outermost, visitor) {
  /** An open element's remaining children are those of `listed`, last first, or else `next` and its siblings. */
  const stack = [{ scope: outermost, listed: /** @type {Node[] | null} */ ([root]), next: /** @type {Node | null} */ (null) }];
  while (stack.length > 0) {
    const top = stack[stack.length - 1];
    const node = top.listed ? top.listed.pop() : top.next;
    if (!node) {
      stack.pop();
      if (stack.length > 0) visitor.leave(top.scope);
      continue;
    }
    if (!top.listed) top.next = node.nextSibling;
    if (!isElementNode(node)) {
      if (node.nodeType === TEXT_NODE) visitor.text(node.nodeValue ?? '', top.scope);
      continue;
    }
    const tag = node.localName;
    if (NEVER_RENDERED.has(tag)) continue;
    const look = lookOf(node);
    if (tag === 'area') look.display = 'inline';
    if (look.display === 'none') visitor.hidden?.(node, top.scope);
    if (look.display === 'none' || look.display === '') continue;
    const scope = visitor.enter(node, look, top.scope);
    if (!scope) continue;
    const listed = unusualChildren(node, tag, look);
    const parent = listed ? null : (shadowRootOf(node) ?? node);
    if (!parent || parent.firstElementChild) {
      stack.push({ scope, listed, next: parent && parent.firstChild });
    } else {
      // Reading `textContent` avoids creating a JavaScript object for each text node.
      const text = parent.textContent;
      if (text) visitor.text(text, scope);
      visitor.leave(scope);
    }
  }
}

/** Their children are not rendered as content: they are fallbacks, definitions, or options that the control lists itself. */
const CHILDLESS = wordSet('audio canvas defs desc iframe metadata meter progress select symbol textarea video');

/**
 * @param {Element} element
 * @param {string} tag
 * @param {Look} look
 * @returns {Node[] | null} what is rendered inside it, last first, unless that is simply its children or its shadow root's
 */
function unusualChildren(element, tag, { style, display }) {
  if (CHILDLESS.has(tag) || (display === 'block' && style.contentVisibility === 'hidden')) return [];
  if (tag === 'slot') return flatChildren(element).toReversed();
  if (tag !== 'details' || element.hasAttribute('open')) return placedChildren(element, style, display);
  const summary = element.querySelector(':scope > summary');
  return summary ? [summary] : [];
}

/**
 * Editors and long lists keep their lines in any order, and place each where it belongs.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} display
 * @returns {Element[] | null} its children as they are drawn, last first, unless that is their own order
 */
function placedChildren(element, style, display) {
  const [first, last] = [element.firstElementChild, element.lastElementChild];
  if (!first || !last || first === last) return null;
  const isPlaced = (/** @type {Element} */ child) => /(^|[\s;])(top|inset|transform|translate|order):/.test(child.getAttribute('style') ?? '');
  if (!isPlaced(first) && !isPlaced(last) && !(display === 'flex' && style.flexDirection === 'column-reverse')) return null;
  const children = flatChildren(element).filter((child) => isElementNode(child) || isWrittenText(child));
  if (!children.every(isElementNode) || children.some((child) => child.localName !== first.localName)) return null;
  const boxes = children.map((child) => ({ child, box: child.getBoundingClientRect() }));
  // Boxes side by side, and layers over one another, keep their order.
  boxes.sort((a, b) => (a.box.bottom <= b.box.top + 1 && a.box.top < b.box.top ? -1 : b.box.bottom <= a.box.top + 1 && b.box.top < a.box.top ? 1 : 0));
  return boxes.map(({ child }) => child).reverse();
}

/**
 * Whether content with this `display` shares its line with its neighbours.
 * @param {string} display
 * @returns {boolean}
 */
export function flowsInline(display) {
  return display.startsWith('inline') || display === 'contents' || display.startsWith('ruby');
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
export function isOnScreen(element) {
  const box = element.getBoundingClientRect();
  return box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;
}

/**
 * The element of a target, or else the whole page.
 * @param {Handle | null} scope
 * @returns {Element}
 */
export function scopeElement(scope) {
  if (!document.documentElement) throw new Refusal('timeout', 'the page has no content yet');
  if (!scope) return document.body ?? document.documentElement;
  const named = shownFaceOf(elementOf(scope));
  // The text box of an editor or a terminal holds next to nothing, and stands for the widget around it.
  const element = (isKeyboardProxy(named) && flatClosest(flatParent(named), (outer) => outer.querySelector('canvas') !== null || (outer instanceof HTMLElement && outer.innerText.trim() !== ''))) || named;
  const box = flatClosest(element, (above) => getComputedStyle(above).display !== 'contents');
  if (!box?.checkVisibility()) throw new Refusal('target_hidden', `${describe(element)} is not displayed`);
  return element;
}

/** @returns {{ title: string, url: string }} */
export function pageIdentity() {
  return { title: maskSecrets(document.title), url: maskSecrets(location.href) };
}
