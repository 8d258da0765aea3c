// What the guard expects of the wheel, and how far that has scrolled.

import { elementOf } from '../core.js';
import { allowsScrolling, clippersOf, passesOverflowToViewport, topmostAt } from '../dom/geometry.js';
import { flatClosest } from '../dom/tree.js';
import { pageScroller } from '../see/layout.js';
import { requireAimHolds } from './aim.js';
import { armGuard } from './guard.js';
import { happensAt, requireHit } from './pointer.js';
import { afterPageListeners, nextFrame } from './turns.js';

/** @import * as Calls from '../calls.js' */
/** @import { Point } from '../dom/geometry.js' */
/** @import { Watch } from './guard.js' */

const MOST_FRAMES_OF_SCROLLING = 90;
const FRAMES_AT_REST = 6;
/** How many elements under the pointer are followed, where the page scrolls by moving them. */
const MOST_CONTENT_MARKS = 12;

/**
 * Positions that grow as the content scrolls: those of the real scrollers, innermost first, then those of the content.
 * @param {Element[]} scrollers
 * @param {Element[]} marks
 * @returns {Point[]}
 */
function scrollPositionsOf(scrollers, marks) {
  const moved = marks.map((mark) => {
    const { x, y } = mark.getBoundingClientRect();
    return mark.isConnected ? { x: -x, y: -y } : { x: NaN, y: NaN };
  });
  return [...scrollers.map(({ scrollLeft, scrollTop }) => ({ x: scrollLeft, y: scrollTop })), ...moved];
}

/**
 * How far the wheel has scrolled, once that has come to rest.
 * @param {() => Point[]} positions
 * @param {Point[]} before
 * @returns {Promise<Point | undefined>}
 */
async function scrolledSince(positions, before) {
  let now = before;
  for (let frame = 0, resting = 0; resting < FRAMES_AT_REST && frame < MOST_FRAMES_OF_SCROLLING; frame++) {
    await nextFrame();
    const next = positions();
    resting = JSON.stringify(next) === JSON.stringify(now) ? resting + 1 : 0;
    now = next;
  }
  const moves = now.map(({ x, y }, index) => ({ x: x - before[index].x, y: y - before[index].y }));
  return moves.find(({ x, y }) => Math.hypot(x, y) > 0);
}

/**
 * Scrolls the innermost box that a wheel could, since Firefox never runs a smooth scroll in a hidden page.
 * @param {Element} under the pointer
 * @param {Point} delta
 */
function scrollAsWheel(under, delta) {
  for (const box of [under, ...clippersOf(under)].filter((box) => !passesOverflowToViewport(box))) {
    if (absorbsWheel(box, delta, getComputedStyle(box), allowsScrolling)) return;
  }
  const source = document.body && passesOverflowToViewport(document.body) ? document.body : document.documentElement;
  absorbsWheel(pageScroller(), delta, getComputedStyle(source), (overflow) => overflow === 'visible' || allowsScrolling(overflow));
}

/**
 * Scrolls one box.
 * @param {Element} box
 * @param {Point} delta
 * @param {CSSStyleDeclaration} style that governs its overflow
 * @param {(overflow: string) => boolean} scrolls
 * @returns {boolean} whether the wheel goes no further out
 */
function absorbsWheel(box, { x, y }, style, scrolls) {
  const [left, top] = [scrolls(style.overflowX) ? x : 0, scrolls(style.overflowY) ? y : 0];
  const { scrollLeft, scrollTop } = box;
  box.scrollBy({ left, top, behavior: 'instant' });
  const isContained = (left !== 0 && style.overscrollBehaviorX !== 'auto') || (top !== 0 && style.overscrollBehaviorY !== 'auto');
  return isContained || box.scrollLeft !== scrollLeft || box.scrollTop !== scrollTop;
}

/** @param {Calls.ScrollerSize} args */
export function scrollerSize({ point }) {
  const scrolls = (/** @type {Element} */ box) => allowsScrolling(getComputedStyle(box).overflow) && (box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth);
  const scroller = flatClosest(topmostAt(point), scrolls);
  return Math.min(scroller?.clientWidth ?? Infinity, scroller?.clientHeight ?? Infinity, innerWidth, innerHeight);
}

/** @param {Calls.GuardWheel} args */
export async function guardWheel({ handle, point, conditions }) {
  const element = elementOf(handle);
  await requireAimHolds(element, point);
  const under = topmostAt(point) ?? element;
  const pane = flatClosest(under, (outer) => outer === element || getComputedStyle(outer).overflow !== 'visible') ?? element;
  const scrollers = [pane, ...clippersOf(pane), pageScroller()];
  const marks = [under, ...[...pane.children].slice(0, MOST_CONTENT_MARKS)];
  const positions = () => scrollPositionsOf(scrollers, marks);
  const [before, text] = [positions(), pane.textContent];
  let taken = false;
  /** The plain turns that the page has left to the browser. */
  const untaken = { x: 0, y: 0 };
  /** @type {Watch<Calls.Turned>} */
  const watch = {
    alsoHears: ['wheel'],
    owns: (event) => event.type === 'wheel' && happensAt(event, point),
    judge(event, guard) {
      if (guard.progress === 'none') requireHit(element, event);
      guard.advance('done');
      afterPageListeners(event, () => {
        const { deltaX, deltaY, defaultPrevented, ctrlKey, metaKey, altKey, shiftKey } = /** @type {WheelEvent} */ (event);
        taken ||= defaultPrevented;
        if (defaultPrevented || ctrlKey || metaKey || altKey || shiftKey) return;
        untaken.x += deltaX;
        untaken.y += deltaY;
      });
    },
    async conclude(guard) {
      if (guard.progress !== 'done') return null;
      let scrolled = await scrolledSince(positions, before);
      if (!scrolled && document.hidden) {
        scrollAsWheel(under, untaken);
        scrolled = await scrolledSince(positions, before);
      }
      // A page that draws other content in the same place has scrolled by a distance that cannot be measured.
      const isRedrawn = taken && (pane.textContent !== text || under.localName === 'canvas' || pane.querySelector('canvas') !== null);
      return { scrolled: scrolled ?? (isRedrawn ? null : { x: 0, y: 0 }) };
    },
  };
  return armGuard(watch, conditions).id;
}
