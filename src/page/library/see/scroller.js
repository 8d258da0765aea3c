// Scrolls the box around a virtual list, whether the browser scrolls that box or a script does.

import { nextFrame, nextTask } from '../act/turns.js';
import { allowsScrolling, centreOf, clientAreaOf, clippersOf } from '../dom/geometry.js';
import { flatClosest, flatParent } from '../dom/tree.js';
import { pageScroller } from './layout.js';

/**
 * @typedef {object} Scroller
 * @property {Element} box
 * @property {boolean} isNative
 * @property {() => { top: number, bottom: number }} view the part of the viewport in which it shows its content
 * @property {() => number} offset how far it is scrolled
 * @property {(offset: number, tolerance?: number) => Promise<void>} scrollTo
 */

/** Some editors keep their lines in a box as tall as a browser allows. */
export const BOUNDLESS_PX = 1e6;
const MOST_WHEEL_TURNS = 12;
const MOST_FRAMES_PER_TURN = 30;

/**
 * @param {Element} row
 * @returns {Scroller}
 */
export function scrollerOf(row) {
  const clippers = clippersOf(row).filter((box) => box.clientHeight < BOUNDLESS_PX);
  const overflows = (/** @type {Element} */ box) => box.scrollHeight > box.clientHeight + row.getBoundingClientRect().height;
  const clipper = clippers.find(overflows);
  if (!clipper || allowsScrolling(getComputedStyle(clipper).overflowY)) return nativeScroller(clipper ?? pageScroller());
  const content = flatClosest(flatParent(row), (box) => box === clipper || box.getBoundingClientRect().height > clipper.clientHeight);
  return scriptedScroller(clipper, content ?? clipper);
}

/**
 * @param {Element} box
 * @returns {Scroller}
 */
function nativeScroller(box) {
  const isPage = box === pageScroller();
  return {
    box,
    isNative: true,
    view: () => (isPage ? { top: 0, bottom: innerHeight } : viewOf(box)),
    offset: () => box.scrollTop,
    async scrollTo(top) {
      box.scrollTo({ top, behavior: 'instant' });
      // The browser's own event comes only with the next frame, which would be most of the time that a step takes.
      (isPage ? document : box).dispatchEvent(new Event('scroll', { bubbles: isPage }));
      await nextTask().then(nextTask);
    },
  };
}

/**
 * A box that only cuts off, in which a script moves the content as the wheel turns.
 * @param {Element} box
 * @param {Element} content
 * @returns {Scroller}
 */
function scriptedScroller(box, content) {
  const offset = () => (content === box ? box.scrollTop : viewOf(box).top - content.getBoundingClientRect().top);
  /** How far the content moves for each pixel of a turn. Each script has its own ratio, so it is measured. */
  let ratio = 0;
  /** @param {number} deltaY */
  const turnWheel = async (deltaY) => {
    const [before, { x, y }] = [offset(), centreOf(box.getBoundingClientRect())];
    // Some scripts read the older `wheelDeltaY`, which Chrome derives with the wrong sign for an event made by script.
    const turn = { deltaY, wheelDeltaY: Math.round(deltaY * -1.2), clientX: x, clientY: y };
    content.dispatchEvent(new WheelEvent('wheel', { ...turn, view: window, bubbles: true, cancelable: true, composed: true }));
    // A smooth scroll takes several frames, and a script may start it a frame late.
    for (let frame = 0, last = NaN; frame < MOST_FRAMES_PER_TURN && (offset() !== last || (last === before && frame < 3)); frame++) {
      last = offset();
      await nextFrame();
    }
    return offset() - before;
  };
  return {
    box,
    isNative: false,
    view: () => viewOf(box),
    offset,
    async scrollTo(target, tolerance = 1) {
      for (let turn = 0; turn < MOST_WHEEL_TURNS && Math.abs(target - offset()) >= tolerance; turn++) {
        const delta = (target - offset()) / (ratio || 1);
        const moved = await turnWheel(delta);
        if (moved === 0) return;
        // At the end of the content a turn moves it by less, and a turn of a few pixels is rounded.
        if (ratio === 0 || Math.abs(moved) > 20) ratio = Math.max(ratio, moved / delta);
      }
    },
  };
}

/** @param {Element} box */
function viewOf(box) {
  const { y, height } = clientAreaOf(box);
  return { top: y, bottom: y + height };
}
