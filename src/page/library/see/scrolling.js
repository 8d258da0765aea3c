// Scrolling for a screenshot, waiting for what that loads, and scrolling back.

import { pauseFor } from '../act/turns.js';
import { documentId, elementOf } from '../core.js';
import { allowsScrolling } from '../dom/geometry.js';
import { isShownFrame, survey } from '../dom/survey.js';
import { allElements, flatParent } from '../dom/tree.js';
import { areaOf, pageScroller, shownFaceOf } from './layout.js';
import { isOnScreen } from './walk.js';

/** @import * as Calls from '../calls.js' */
/** @import { Handle } from '../core.js' */

/** A hidden page draws once a second at best, and may not at all. */
const LONGEST_DRAWING_MS = { hidden: 1200, shown: 8000 };
const LONGEST_IMAGE_WAIT_MS = 3000;
/** How long the end of a page is given to grow. */
const GROWTH_WAIT_MS = 600;

/** @type {{ element: Element, left: number, top: number }[]} */
let scrollToRestore = [];

/**
 * Waits until the page has been drawn, by when it has heard of a scroll and of what came into view.
 * @returns {Promise<boolean>} whether it was
 */
export async function afterDrawing() {
  const drawn = new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const patience = document.hidden ? LONGEST_DRAWING_MS.hidden : LONGEST_DRAWING_MS.shown;
  return Promise.race([drawn.then(() => true), pauseFor(patience).then(() => false)]);
}

async function afterImagesOnScreen() {
  const loading = allElements().filter((element) => element instanceof HTMLImageElement && !element.complete && isOnScreen(element));
  const loads = loading.map((image) => /** @type {HTMLImageElement} */ (image).decode());
  await Promise.race([Promise.allSettled(loads), pauseFor(LONGEST_IMAGE_WAIT_MS)]);
}

/**
 * The pane that scrolls in the page's stead, as in many applications.
 * @returns {Element | undefined}
 */
function findMainPane() {
  if (pageScroller().scrollHeight > innerHeight + 1) return undefined;
  const isMainPane = (/** @type {Element} */ element) =>
    element !== pageScroller() &&
    element.clientWidth * element.clientHeight > (innerWidth * innerHeight) / 3 &&
    element.scrollHeight > element.clientHeight + 1 &&
    allowsScrolling(getComputedStyle(element).overflowY);
  return allElements().find(isMainPane);
}

/** Notes every scroll position that bringing the target into view could change. */
export const noteScroll = survey((/** @type {Calls.NoteScroll} */ { target }, { frames, elements }) => {
  frames.push(...elements.filter(isShownFrame));
  const scrollers = new Set([pageScroller(), findMainPane() ?? pageScroller()]);
  for (const inner of target?.document === documentId ? [elementOf(target), ...frames] : frames) {
    for (let above = flatParent(inner); above; above = flatParent(above)) scrollers.add(above);
  }
  scrollToRestore = [...scrollers].map((element) => ({ element, left: element.scrollLeft, top: element.scrollTop }));
  return null;
});

export function restoreScroll() {
  for (const { element, left, top } of scrollToRestore.splice(0)) {
    if (element.scrollLeft !== left || element.scrollTop !== top) element.scrollTo({ left, top, behavior: 'instant' });
  }
}

/** @param {Handle} target */
export async function bringIntoPicture(target) {
  const element = shownFaceOf(elementOf(target));
  const { top, left, bottom, right } = element.getBoundingClientRect();
  const isWhole = parent === self && top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
  // The middle of the screen is clear of sticky headers.
  element.scrollIntoView({ block: isWhole ? 'nearest' : 'center', inline: 'nearest', behavior: 'instant' });
  if (!isWhole) await afterDrawing();
  await afterImagesOnScreen();
}

/** @param {number} top */
export async function loadScreenAt(top) {
  const pane = findMainPane();
  const scroller = pane ?? pageScroller();
  const before = scroller.scrollHeight;
  scroller.scrollTo({ left: 0, top, behavior: 'instant' });
  const drawn = await afterDrawing();
  await afterImagesOnScreen();
  const height = pane ? Math.min(pane.clientHeight, innerHeight - areaOf(pane).y) : scroller.clientHeight;
  const mayGrow = top > 0 && top + height >= before;
  const until = performance.now() + GROWTH_WAIT_MS;
  while (mayGrow && scroller.scrollHeight === before && performance.now() < until) await pauseFor(50);
  const area = pane && { x: areaOf(pane).x + pane.clientLeft, y: areaOf(pane).y + pane.clientTop, width: pane.clientWidth, height };
  return { top: scroller.scrollTop, height, total_height: scroller.scrollHeight, pane: area, drawn };
}
