// Tells a box that is one target, such as a card, from a box that holds several, such as a toolbar or a list.
// A page may give either of them one listener or one hand cursor. In doubt the box is split: a click on a part of one
// target still reaches that target, while a click on a box of several reaches whichever lies in its middle.

import { overlapOf } from '../dom/geometry.js';
import { oneLine } from '../dom/names.js';
import { flatChildren } from '../dom/tree.js';
import { ROW_SELECTOR } from '../meaning/owners.js';
import { OPERABLE } from './affordances.js';
import { isWrittenText } from './extract.js';
import { isMonospace } from './spacing.js';

const MOST_PARTS = 200;
const MOST_WRAPPERS = 3;
const LONGEST_LABEL = 24;
const SMALLEST_ICON_PX = 8;
/** The attributes by which a delegating listener tells its targets apart. */
const ACTION_ATTRIBUTE = /^data-(?!test)(.*-)?(act|action|cmd|command|id|index|key|op|value)$/;

/**
 * @param {Element} box
 * @returns {Element[]} the separate targets in it; none if it is one target
 */
export function partsOf(box) {
  const holder = unwrapped(box);
  if (holder.childElementCount < 2 || holder.childElementCount > MOST_PARTS || flatChildren(holder).some(isWrittenText)) return [];
  const children = [...holder.children].filter((child) => !child.matches('br, hr') && child.checkVisibility());
  if (children.length < 2) return [];
  if (differIn(children, actionOf)) return children;
  // The shapes of an icon are no targets, but those of a map or a chart have names.
  if (holder instanceof SVGElement) return children.filter((shape) => labelOf(shape) !== null);
  if (children.some((child) => child.localName !== children[0].localName || child.matches('p, td, h1, h2, h3, h4, h5, h6')) || isInCode(children[0])) return [];

  const texts = children.map((child) => oneLine(child.textContent));
  if (texts.every((text) => !/[\p{L}\p{N}]/u.test(text))) return labelOf(box) === null && areSeparateIcons(children) ? children : [];
  if (children.every((child) => child.matches(ROW_SELECTOR))) return children;
  const areLabels = texts.every((text) => text.length <= LONGEST_LABEL && /\p{L}/u.test(text));
  if (areLabels && children.every(holdsIcon)) return children;
  // The pieces of a row's text look much like a bar of labels.
  if (isRowLike(box) || differIn(children, fontOf, 2)) return [];
  const isList = children.length > 2 && !differIn(children, (child) => child.classList[0] ?? '', 2);
  const isPhrase = differIn(children, (child) => String(/^\p{Ll}/u.test(child.textContent.trim())), 2);
  return isList || (areLabels && !isPhrase && standSideBySide(children)) ? children : [];
}

/**
 * @param {Element} box
 * @returns {boolean} whether it is an entry of a list, by its role or because a neighbour is built alike
 */
export function isRowLike(box) {
  /** @type {(element: Element | null | undefined) => string} */
  const kindOf = (element) => `${element?.localName}.${element?.classList[0]}`;
  const isAlike = (/** @type {Element | null} */ other) =>
    kindOf(other) === kindOf(box) && kindOf(other?.firstElementChild) === kindOf(box.firstElementChild) && (box.classList.length > 0 || other?.childElementCount === box.childElementCount);
  return box.matches(ROW_SELECTOR) || isAlike(box.previousElementSibling) || isAlike(box.nextElementSibling);
}

/**
 * @param {Element} element
 * @returns {boolean} whether it is a line of an editor or a terminal, or the box around such lines
 */
export function isInCode(element) {
  const style = getComputedStyle(element);
  return isMonospace(style) && (style.whiteSpace !== 'normal' || style.cursor === 'text');
}

/**
 * @param {Element} box
 * @returns {Element} the innermost element that holds all that the box does
 */
function unwrapped(box) {
  let holder = box instanceof HTMLTableElement ? (box.tBodies[0] ?? box) : box;
  for (let level = 0; level < MOST_WRAPPERS && holder.childElementCount === 1 && !flatChildren(holder).some(isWrittenText); level++) {
    if (holder.children[0].matches(OPERABLE)) break;
    holder = holder.children[0];
  }
  return holder;
}

/**
 * @param {Element[]} elements
 * @param {(element: Element) => string | null} read
 * @param {number} [fewest] how many different values there must be; by default, each element must have its own
 * @returns {boolean}
 */
function differIn(elements, read, fewest = elements.length) {
  return new Set(elements.flatMap((element) => read(element) ?? [])).size >= fewest;
}

/** @param {Element} element */
function actionOf(element) {
  const name = element.getAttributeNames().find((attribute) => ACTION_ATTRIBUTE.test(attribute));
  return name ? element.getAttribute(name) : null;
}

/** @param {Element} element */
function labelOf(element) {
  return element.getAttribute('aria-label') ?? element.getAttribute('title') ?? element.querySelector(':scope > title')?.textContent ?? null;
}

/** @param {Element} element */
function fontOf(element) {
  const { fontSize, fontWeight } = getComputedStyle(element);
  return `${fontSize} ${fontWeight}`;
}

/** @param {Element} element */
function holdsIcon(element) {
  return [...element.children].some((child) => child.localName !== 'br' && !/[\p{L}\p{N}]/u.test(child.textContent));
}

/** @param {Element[]} elements */
function standSideBySide(elements) {
  const boxes = elements.map((element) => element.getBoundingClientRect());
  return boxes.every((box, index) => index === 0 || box.left >= boxes[index - 1].right - 1 || box.right <= boxes[index - 1].left + 1);
}

/**
 * @param {Element[]} elements
 * @returns {boolean} false for the bars or layers of which one icon is made
 */
function areSeparateIcons(elements) {
  const boxes = elements.map((element) => element.getBoundingClientRect());
  const overlapsLast = (/** @type {DOMRect} */ box, /** @type {number} */ index) => index > 0 && Math.min(overlapOf(box, boxes[index - 1]).width, overlapOf(box, boxes[index - 1]).height) > 2;
  return boxes.every((box, index) => Math.min(box.width, box.height) >= SMALLEST_ICON_PX && !overlapsLast(box, index));
}
