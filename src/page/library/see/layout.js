// Where things are in a document, for screenshots.

import { documentId, elementOf, idOf, knownIdOf } from '../core.js';
import { labelsOf } from '../dom/names.js';
import { isSecret } from '../dom/secrets.js';
import { isShownFrame, survey } from '../dom/survey.js';
import { isOnTop } from './layers.js';
import { isOnScreen } from './walk.js';

/** @import * as Calls from '../calls.js' */
/** @import { Area } from '../dom/geometry.js' */

/**
 * What shows for an element: itself, or the label that it hides behind.
 * @param {Element} element
 * @returns {Element}
 */
export function shownFaceOf(element) {
  return element.checkVisibility() ? element : (labelsOf(element)[0] ?? element);
}

/**
 * @param {Element} element
 * @returns {Area}
 */
export function areaOf(element) {
  const { x, y, width, height } = shownFaceOf(element).getBoundingClientRect();
  return { x, y, width, height };
}

/**
 * Where a frame's own viewport lies, and by how much a transform scales it.
 * @param {Element} frame
 * @returns {{ area: Area, scale: number }}
 */
function frameViewport(frame) {
  const { x, y, width } = areaOf(frame);
  const style = getComputedStyle(frame);
  const scale = width / /** @type {HTMLElement} */ (frame).offsetWidth;
  const [left, top, right, bottom] = [style.paddingLeft, style.paddingTop, style.paddingRight, style.paddingBottom].map(parseFloat);
  const area = {
    x: x + (frame.clientLeft + left) * scale,
    y: y + (frame.clientTop + top) * scale,
    width: (frame.clientWidth - left - right) * scale,
    height: (frame.clientHeight - top - bottom) * scale,
  };
  return { area, scale };
}

/**
 * @param {Element} element
 * @returns {boolean} whether it shows a secret that can be read
 */
function showsSecret(element) {
  const field = /** @type {HTMLInputElement} */ (element);
  return isSecret(field) && field.value !== '' && field.type !== 'password' && field.checkVisibility();
}

/** @returns {Element} */
export function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

export const layout = survey((/** @type {Calls.MeasureLayout} */ { target, controls }, { frames, elements }) => {
  frames.push(...elements.filter(isShownFrame));
  const listed = controls ? elements.filter((element) => knownIdOf(element) !== undefined) : [];
  const faces = listed.filter((element) => !isOnScreen(element) || [element, ...labelsOf(element)].some(isOnTop));
  const { scrollWidth, scrollHeight } = pageScroller();
  return {
    viewport: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    page: { x: 0, y: 0, width: scrollWidth, height: scrollHeight },
    pixel_ratio: devicePixelRatio,
    frames: frames.map(frameViewport),
    secrets: elements.filter(showsSecret).map(areaOf),
    controls: faces.map((element) => /** @type {[number, Area]} */ ([idOf(element), areaOf(element)])),
    target: target?.document === documentId ? areaOf(elementOf(target)) : null,
  };
});
