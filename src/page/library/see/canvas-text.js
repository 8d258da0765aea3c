// Notices a terminal or an editor that paints its text on a canvas, where only a screenshot can read it.

import { flatContains, flatParent } from '../dom/tree.js';
import { isShown } from './hover-actions.js';
import { isOutOfFlow } from './outline.js';

const MOST_LEVELS_TO_CANVAS = 4;

/**
 * Such a widget takes its keys through a text area that it keeps out of sight, beside a canvas that fills it.
 * @param {Element} scope
 * @param {ParentNode[]} roots the document, then its shadow roots
 * @returns {number} how many there are in the scope
 */
export function countCanvasTexts(scope, roots) {
  const fields = roots.flatMap((root) => (root.querySelector('canvas') ? [...root.querySelectorAll('textarea')] : []));
  const widgets = fields.filter(isKeyboardProxy).flatMap((field) => canvasWidgetOf(field) ?? []);
  return new Set(widgets.filter((widget) => flatContains(scope, widget) || flatContains(widget, scope))).size;
}

/**
 * @param {Element} field
 * @returns {boolean} whether it only takes the keys for a widget that draws the text elsewhere
 */
export function isKeyboardProxy(field) {
  const { width, height } = field.getBoundingClientRect();
  const isTextBox = field.localName === 'textarea' || Boolean(Reflect.get(field, 'editContext'));
  return isTextBox && field.checkVisibility() && field.childElementCount === 0 && isOutOfFlow(getComputedStyle(field)) && (Math.min(width, height) <= 2 || !isShown(field) || Number(getComputedStyle(field).zIndex) < 0);
}

/**
 * @param {Element} field
 * @returns {Element | null}
 */
function canvasWidgetOf(field) {
  const sizeOf = (/** @type {Element} */ element) => element.getBoundingClientRect().width * element.getBoundingClientRect().height;
  let box = flatParent(field);
  for (let level = 0; box && level < MOST_LEVELS_TO_CANVAS; level++, box = flatParent(box)) {
    const canvases = [...box.querySelectorAll('canvas')].filter(isShown);
    if (canvases.length > 0) return Math.max(...canvases.map(sizeOf)) > sizeOf(box) / 3 ? box : null;
  }
  return null;
}
