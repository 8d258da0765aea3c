// Where elements are: their boxes, what clips them, what lies on top, and how a frame's points map to its parent's.

import { flatChildren, flatContains, flatParent, isElementNode, shadowRootOf } from './tree.js';

/** @import * as Calls from '../calls.js' */

/** @typedef {Calls.Point} Point CSS pixels from the top left of a frame's viewport. */
/** @typedef {Calls.Area} Area */

/**
 * @param {Area} area
 * @returns {Point}
 */
export function centreOf({ x, y, width, height }) {
  return { x: x + width / 2, y: y + height / 2 };
}

/**
 * @param {Point} a
 * @param {Point} b
 * @returns {number}
 */
export function distanceBetween(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/**
 * @param {Area} a
 * @param {Area} b
 * @returns {Area} without width or height if they do not meet
 */
export function overlapOf(a, b) {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  const width = Math.max(0, Math.min(a.x + a.width, b.x + b.width) - x);
  const height = Math.max(0, Math.min(a.y + a.height, b.y + b.height) - y);
  return { x, y, width, height };
}

/**
 * @param {Area} area
 * @returns {boolean}
 */
export function hasExtent(area) {
  return area.width > 0 && area.height > 0;
}

/**
 * The boxes in which the element is drawn: one for each line of a link, or its contents' if it has none itself.
 * @param {Element} element
 * @returns {Area[]}
 */
export function drawnBoxesOf(element) {
  if (element instanceof HTMLAreaElement) return imageMapBoxes(element);
  const style = getComputedStyle(element);
  if (style.display !== 'contents' && !element.checkVisibility()) return [];
  if (style.visibility !== 'visible') return [];
  const own = [...element.getClientRects()].filter(hasExtent);
  if (own.length > 0) return own;
  return flatChildren(element).flatMap((child) => (isElementNode(child) ? drawnBoxesOf(child) : textBoxes(child)));
}

/**
 * @param {Node} text
 * @returns {Area[]}
 */
function textBoxes(text) {
  const range = document.createRange();
  range.selectNodeContents(text);
  return [...range.getClientRects()].filter(hasExtent);
}

/**
 * @param {HTMLAreaElement} area
 * @returns {HTMLImageElement | undefined}
 */
export function imageOf(area) {
  return [...document.images].find((image) => image.useMap === `#${area.closest('map')?.name}`);
}

/**
 * @param {HTMLAreaElement} area
 * @returns {Area[]}
 */
function imageMapBoxes(area) {
  const image = imageOf(area);
  const [box] = image ? drawnBoxesOf(image) : [];
  const coords = (area.coords.match(/-?[\d.]+/g) ?? []).map(Number);
  if (!box || coords.length < 3) return box ? [box] : [];
  const [cx, cy, radius] = coords;
  const corners = coords.length === 3 ? [cx - radius, cy - radius, cx + radius, cy + radius] : coords;
  const xs = corners.filter((_, index) => index % 2 === 0);
  const ys = corners.filter((_, index) => index % 2 === 1);
  return [areaAround(xs.map((x, index) => ({ x: box.x + x, y: box.y + ys[index] })))];
}

/**
 * @param {Point[]} points
 * @returns {Area}
 */
export function areaAround(points) {
  const xs = points.map((point) => point.x);
  const ys = points.map((point) => point.y);
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/**
 * @param {Area} area
 * @returns {Point[]}
 */
export function cornersOf({ x, y, width, height }) {
  return [x, x + width].flatMap((cornerX) => [y, y + height].map((cornerY) => ({ x: cornerX, y: cornerY })));
}

/** @returns {Area} the viewport without its scroll bars */
export function viewportArea() {
  return { x: 0, y: 0, width: visualViewport?.width || innerWidth, height: visualViewport?.height || innerHeight };
}

/**
 * The ancestors that scroll or cut off the element. A positioned element escapes those that do not contain it.
 * @param {Element} element
 * @returns {Element[]} innermost first
 */
export function clippersOf(element) {
  const clippers = [];
  let position = getComputedStyle(element).position;
  for (let inner = element, outer = flatParent(inner); outer; inner = outer, outer = flatParent(inner)) {
    if (inner.matches(':modal, :popover-open') || passesOverflowToViewport(outer)) break;
    const style = getComputedStyle(outer);
    const containsAll = style.transform !== 'none' || style.filter !== 'none' || /paint|strict|content/.test(style.contain);
    const escapes = position === 'fixed' || (position === 'absolute' && style.position === 'static');
    if (escapes && !containsAll) continue;
    position = style.position;
    if (style.overflow !== 'visible' && !['inline', 'contents'].includes(style.display)) clippers.push(outer);
  }
  return clippers;
}

/**
 * @param {string} overflow as computed, for one axis or both
 * @returns {boolean} whether it lets a person scroll
 */
export function allowsScrolling(overflow) {
  return /auto|scroll/.test(overflow);
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
export function passesOverflowToViewport(element) {
  const root = document.documentElement;
  return element === root || (element === document.body && getComputedStyle(root).overflow === 'visible');
}

/**
 * The part of the viewport in which the element can show.
 * @param {Element} element
 * @returns {Area}
 */
export function windowOnto(element) {
  return clippersOf(element).map(clientAreaOf).reduce(overlapOf, viewportArea());
}

/**
 * The element's box inside its borders and scroll bars.
 * @param {Element} element
 * @returns {Area}
 */
export function clientAreaOf(element) {
  const box = element.getBoundingClientRect();
  if (!(element instanceof HTMLElement) || element.offsetWidth === 0) return box;
  const scale = box.width / element.offsetWidth;
  const [x, y] = [box.x + element.clientLeft * scale, box.y + element.clientTop * scale];
  return { x, y, width: element.clientWidth * scale, height: element.clientHeight * scale };
}

/**
 * The topmost element at the point, inside the shadow roots that can be entered.
 * @param {Point} point
 * @returns {Element | null}
 */
export function topmostAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  for (let root = hit && shadowRootOf(hit); root; root = hit && shadowRootOf(hit)) {
    let inner = root.elementFromPoint(x, y);
    // Over slotted text Chrome names the host, and not the element around the slot.
    if (inner === hit) inner = root.elementsFromPoint(x, y)[0];
    if (!inner || inner === hit || !hit || !flatContains(hit, inner)) break;
    hit = inner;
  }
  return hit;
}

/**
 * Maps the points of a frame's viewport to this document's, through borders, padding, zoom and transforms.
 * @param {HTMLElement} owner the frame's element
 * @returns {DOMMatrix}
 */
export function frameMatrixOf(owner) {
  let linear = new DOMMatrix();
  for (let /** @type {Element | null} */ element = owner; element; element = flatParent(element)) {
    linear = ownTransformOf(element).multiply(linear);
  }
  linear = linear.scale(owner.currentCSSZoom ?? 1);
  // Whatever the transforms' origins and offsets are, the centre of the box stays the centre.
  const centre = centreOf(owner.getBoundingClientRect());
  const style = getComputedStyle(owner);
  const left = owner.clientLeft + parseFloat(style.paddingLeft) - owner.offsetWidth / 2;
  const top = owner.clientTop + parseFloat(style.paddingTop) - owner.offsetHeight / 2;
  return new DOMMatrix([linear.a, linear.b, linear.c, linear.d, centre.x, centre.y]).translate(left, top);
}

/**
 * @param {Element} element
 * @returns {DOMMatrix}
 */
function ownTransformOf(element) {
  const { rotate, scale, transform } = getComputedStyle(element);
  const [scaleX, scaleY = scaleX] = scale === 'none' ? [1] : scale.split(' ').map(Number);
  return new DOMMatrix().rotate(parseFloat(rotate) || 0).scale(scaleX, scaleY).multiply(new DOMMatrix(transform));
}

/**
 * @param {DOMMatrix} matrix
 * @param {Point} point
 * @returns {Point}
 */
export function mappedBy({ a, b, c, d, e, f }, { x, y }) {
  return { x: a * x + c * y + e, y: b * x + d * y + f };
}
