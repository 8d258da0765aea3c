// Telling whether a dialog blocks the page, and what lies on top with it.

import { topmostAt } from '../dom/geometry.js';
import { roleOf, wordSet } from '../dom/roles.js';
import { flatClosest, flatContains } from '../dom/tree.js';

/** Roles of what opens over a page, and is often attached outside the dialog that opened it. */
export const LAYER_ROLES = wordSet('alert alertdialog dialog listbox menu status tooltip');

/**
 * Whether the element is what a person sees at the middle of its part of the screen.
 * @param {Element} element
 * @returns {boolean}
 */
export function isOnTop(element) {
  const box = element.getBoundingClientRect();
  const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
  const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
  const hit = topmostAt({ x, y });
  return hit !== null && flatContains(element, hit) && element.checkVisibility({ opacityProperty: true });
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
export function isFixed(element) {
  return getComputedStyle(element).position === 'fixed';
}

/**
 * The see-through sheet that is laid over the whole page, if there is one.
 * @returns {Element | null}
 */
export function findBackdrop() {
  const isBackdrop = (/** @type {Element} */ element) => {
    const box = element.getBoundingClientRect();
    if (box.width < innerWidth * 0.9 || box.height < innerHeight * 0.9 || !flatClosest(element, isFixed)) return false;
    const style = getComputedStyle(element);
    return /[,/] 0\.\d+\)$/.test(style.backgroundColor) || /^0\.\d/.test(style.opacity);
  };
  // A list of all that lies there costs far more than the topmost.
  if (!flatClosest(document.elementFromPoint(1, innerHeight / 2), isFixed)) return null;
  return document.elementsFromPoint(1, innerHeight / 2).slice(0, 3).find(isBackdrop) ?? null;
}

/**
 * A dialog that declares no role: something with controls, in the middle of a backdrop.
 * @param {Element | null} backdrop
 * @returns {Element | null}
 */
export function findUndeclaredDialog(backdrop) {
  const middle = backdrop && topmostAt({ x: innerWidth / 2, y: innerHeight / 2 });
  if (!middle || flatClosest(middle, (element) => roleOf(element).endsWith('dialog'))) return null;
  const box = flatClosest(middle, isFixed);
  const hasControls = box?.querySelector('a[href], button, input, select, textarea, [role=button]');
  return box && hasControls && !box.querySelector('dialog, [role$=dialog]') ? box : null;
}

/**
 * Whether a dialog keeps a person from the rest of the page.
 * @param {Element} dialog
 * @param {Element | null} backdrop
 * @returns {boolean}
 */
export function blocksPage(dialog, backdrop) {
  return backdrop !== null || dialog.matches(':modal, [aria-modal=true]');
}
