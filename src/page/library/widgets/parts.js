// Finding the parts of a widget by how they look.

import { oneLine } from '../dom/names.js';
import { flatChildren, isElementNode } from '../dom/tree.js';

/**
 * @param {Element} element
 * @returns {boolean} whether it is rendered with a box of its own
 */
export function hasBox(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && element.checkVisibility({ visibilityProperty: true });
}

/**
 * @param {Element} element
 * @returns {boolean} whether it is taken out of the flow, as popups are
 */
export function floats(element) {
  return /absolute|fixed/.test(getComputedStyle(element).position);
}

/**
 * The nodes inside the element, in the order of the flat tree.
 * @param {Element} element
 * @param {(inner: Element) => boolean} [skips] leaves an element out, with its content
 * @returns {Node[]}
 */
function nodesIn(element, skips) {
  return flatChildren(element).flatMap((node) => (!isElementNode(node) ? node : skips?.(node) ? [] : [node, ...nodesIn(node, skips)]));
}

/**
 * @param {Element} element
 * @returns {Element[]} its descendants in the flat tree
 */
export function elementsIn(element) {
  return nodesIn(element).filter(isElementNode);
}

/**
 * @param {Element} element
 * @param {(inner: Element) => boolean} [skips]
 * @returns {Text[]} the rendered text nodes that are not blank
 */
export function textNodesIn(element, skips) {
  const isLeftOut = (/** @type {Element} */ inner) => inner.matches('script, style, select') || Boolean(skips?.(inner)) || !isRendered(inner);
  return nodesIn(element, isLeftOut).filter((node) => node instanceof Text).filter(({ data }) => /[^\s\u200b]/.test(data));
}

/**
 * @param {Element} element
 * @param {(inner: Element) => boolean} [skips]
 * @returns {string[]} the text of each of those nodes
 */
export function textsIn(element, skips) {
  return textNodesIn(element, skips).map(({ data }) => oneLine(data));
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isRendered(element) {
  return element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === 'contents';
}
