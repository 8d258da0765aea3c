// Many widgets keep their real input out of sight, and draw a face for it: what a person sees and points at.

import { drawnBoxesOf } from './geometry.js';
import { flatParent } from './tree.js';

/** How many ancestors up from its input a widget's face may lie. */
const FACE_LEVELS = 4;
/** Elements that lay a page out, and so are no part of one widget. */
const LAYOUT_SELECTOR = 'body, form, fieldset, p, td, tr, dialog, [role=dialog], [role=row]';

/**
 * Whether the element only receives the keys for a code editor or a terminal, which draws the text elsewhere.
 * @param {Element} element
 * @returns {boolean}
 */
export function isInputProxy(element) {
  if (Reflect.get(element, 'editContext')) return true;
  if (element.localName !== 'textarea' || !element.matches('[spellcheck=false], [autocorrect=off][autocapitalize=off]')) return false;
  const { position, opacity, zIndex } = getComputedStyle(element);
  if (position !== 'absolute' && position !== 'fixed') return false;
  const clipper = element.parentElement && getComputedStyle(element.parentElement).overflow === 'hidden' ? element.parentElement : element;
  return opacity === '0' || Number(zIndex) < 0 || !isAtLeast(element, 4, 4) || !isAtLeast(clipper, 4, 4);
}

/**
 * @param {Element} element
 * @returns {Element | null} the face of an input proxy, or of the input of a combobox, a slider or a one-time code
 */
export function faceOf(element) {
  const isInput = element.localName === 'input';
  if (isInput && element.matches('[role=combobox], [aria-autocomplete], [aria-haspopup=listbox]')) return element.checkVisibility() ? frameOf(element) : null;
  const isRange = isInput && element.matches('[type=range i]');
  // One input often stands behind a drawn row of boxes.
  const isCode = isInput && element.matches('[autocomplete=one-time-code]') && getComputedStyle(element).position === 'absolute';
  if (!(isRange || isCode || isInputProxy(element)) || !element.checkVisibility({ visibilityProperty: true })) return null;
  if (!isRange) return ancestorsOf(element).find((outer) => isAtLeast(outer, 50, 12)) ?? null;
  // A restyled range input is clipped away inside its thumb.
  const around = ancestorsOf(element);
  const isClipped = [element, around[0]].some((box) => box && (getComputedStyle(box).clip !== 'auto' || getComputedStyle(box).clipPath !== 'none'));
  return (isClipped && around.find((outer) => isAtLeast(outer, 6, 6))) || null;
}

/**
 * The box that looks like the field: the input itself, or the nearest ancestor with a border or a background.
 * @param {Element} input
 * @returns {Element}
 */
export function frameOf(input) {
  const boxes = [input];
  for (const outer of ancestorsOf(input)) {
    const others = [...outer.querySelectorAll('input, textarea')].filter((field) => field !== input && field.ariaHidden !== 'true');
    if (outer.matches(LAYOUT_SELECTOR) || others.some((field) => drawnBoxesOf(field).length > 0)) break;
    boxes.push(outer);
  }
  const isLine = (/** @type {Element} */ box) => box.getBoundingClientRect().height <= 64;
  // What lies in a box of one pixel is only there for screen readers.
  const shown = boxes.slice(boxes.findLastIndex((box) => !isAtLeast(box, 2, 2)) + 1);
  return shown.find((box) => isAtLeast(box, 24, 12) && isOutlined(box)) ?? boxes.findLast(isLine) ?? input;
}

/**
 * @param {Element} element
 * @returns {boolean} whether a border, a shadow or a background sets it off
 */
export function isOutlined(element) {
  const { backgroundColor, borderBottomWidth, boxShadow, opacity } = getComputedStyle(element);
  return opacity !== '0' && (parseFloat(borderBottomWidth) > 0 || boxShadow !== 'none' || backgroundColor !== 'rgba(0, 0, 0, 0)');
}

/**
 * @param {Element} element
 * @param {number} [levels]
 * @returns {Element[]} the nearest first, and without the body
 */
export function ancestorsOf(element, levels = FACE_LEVELS) {
  const ancestors = [];
  for (let outer = flatParent(element); outer && outer !== document.body && ancestors.length < levels; outer = flatParent(outer)) ancestors.push(outer);
  return ancestors;
}

/**
 * @param {Element} element
 * @param {number} width
 * @param {number} height
 * @returns {boolean}
 */
export function isAtLeast(element, width, height) {
  const box = element.getBoundingClientRect();
  return box.width >= width && box.height >= height;
}
