// What the guard expects of dragging, and a drop played by script where the browser cannot be made to drop.

import { elementOf } from '../core.js';
import { centreOf, clippersOf, distanceBetween, hasExtent, overlapOf, topmostAt } from '../dom/geometry.js';
import { pageScroller } from '../see/layout.js';
import { belongsTo, candidatePoints, isPassingMotion } from './aim.js';
import { armGuard, originOf, swallow } from './guard.js';
import { happensAt, requireHit, requirePressable } from './pointer.js';
import { Reaction } from './reaction.js';
import { armScriptGuard } from './stand-in.js';
import { afterPageListeners, nextFrame, pauseFor } from './turns.js';
import { takeStagedFiles } from './upload.js';

/** @import * as Calls from '../calls.js' */
/** @import { Point } from '../dom/geometry.js' */
/** @import { Watch } from './guard.js' */

/** @typedef {Calls.Cargo} Cargo */

/** The element whose drag is being played by script. @type {Element | null} */
let replayedSource = null;

/** What is being dragged, as it stood when it was picked up. @type {{ element: Element, place: Point, text: string, reaction: Reaction } | null} */
let dragged = null;

/**
 * @param {Element} element
 * @returns {Point} where it lies in what it scrolls with
 */
function unscrolledPlaceOf(element) {
  const { x, y } = element.getBoundingClientRect();
  return [...clippersOf(element), pageScroller()].reduce((place, box) => ({ x: place.x + box.scrollLeft, y: place.y + box.scrollTop }), { x, y });
}

/**
 * @param {DataTransfer} transfer
 * @returns {Cargo}
 */
function cargoOf(transfer) {
  return { data: transfer.types.map((type) => [type, transfer.getData(type)]), effectAllowed: transfer.effectAllowed };
}

/**
 * @param {Cargo | null} cargo without one, the staged files
 * @returns {DataTransfer}
 */
export function transferOf(cargo) {
  const transfer = new DataTransfer();
  for (const [type, data] of cargo?.data ?? []) transfer.setData(type, data);
  if (!cargo) for (const file of takeStagedFiles()) transfer.items.add(file);
  transfer.effectAllowed = /** @type {DataTransfer['effectAllowed']} */ (cargo?.effectAllowed ?? 'all');
  return transfer;
}

/**
 * @param {Element} element
 * @param {string} type
 * @param {Point} point
 * @param {DataTransfer} dataTransfer
 * @returns {boolean} whether the page took it
 */
export function dispatchDrag(element, type, { x, y }, dataTransfer) {
  const init = { dataTransfer, clientX: x, clientY: y, view: window, bubbles: true, cancelable: true, composed: true };
  return !element.dispatchEvent(new DragEvent(type, init));
}

/**
 * A sortable list moves the destination aside, and shows the dragged item or a gap in its place.
 * @param {Element} destination
 * @param {Element} hit what lies at the point now
 * @returns {boolean}
 */
function hasMadeRoom(destination, hit) {
  const list = destination.parentElement;
  if (!dragged || !list?.contains(hit) || list === document.body) return false;
  const { x, y, width, height } = hit.getBoundingClientRect();
  const isCover = hasExtent(overlapOf({ x: x + 1, y: y + 1, width: width - 2, height: height - 2 }, destination.getBoundingClientRect()));
  return dragged.element.contains(hit) || hit === list || !isCover;
}

/**
 * @param {Element} element
 * @param {Point} point
 * @param {DataTransfer} transfer
 * @returns {Promise<boolean>} whether the element took the drop
 */
async function playDrop(element, point, transfer) {
  let accepted = false;
  let under = element;
  // A zone often answers the first events by laying a new element over itself.
  for (const type of ['dragenter', 'dragover', 'dragover']) {
    const hit = topmostAt(point);
    under = hit && (belongsTo(element, hit) || hasMadeRoom(element, hit)) ? hit : element;
    accepted = dispatchDrag(under, type, point, transfer);
    await nextFrame();
  }
  dispatchDrag(under, accepted ? 'drop' : 'dragleave', point, transfer);
  return accepted;
}

/**
 * Watches the press and the first moves, and finds out whether they start an HTML drag.
 * @param {Calls.GuardPickUp} args
 */
export async function guardPickUp({ handle, point, conditions, replays }) {
  const element = elementOf(handle);
  await requirePressable(element, point);
  dragged = { element, place: unscrolledPlaceOf(element), text: element.textContent, reaction: new Reaction(element) };
  /** @type {Cargo | null} */
  let cargo = null;
  /** @type {Watch<Cargo>} */
  const watch = {
    owns: (event, guard) => event instanceof MouseEvent && (happensAt(event, point) || guard.progress !== 'none'),
    judge(event, guard) {
      if (event.type === 'pointerdown') {
        requireHit(element, event);
        guard.advance('done');
      }
      if (!(event instanceof DragEvent) || event.type !== 'dragstart') return;
      afterPageListeners(event, () => {
        if (event.defaultPrevented || !event.dataTransfer) return;
        cargo = cargoOf(event.dataTransfer);
        if (!replays) return;
        replayedSource = originOf(event);
        event.preventDefault();
      });
    },
    conclude: () => nextFrame().then(() => cargo),
  };
  return armGuard(watch, conditions).id;
}

/** @param {Calls.Linger} args */
export function linger({ ms }) {
  return pauseFor(ms).then(nextFrame);
}

/**
 * Where a drag onto the element would end as the page is scrolled now, in view or not.
 * @param {Calls.DragEnd} args
 */
export function dragEnd({ handle, offset }) {
  const element = elementOf(handle);
  return [...candidatePoints(element, offset)][0] ?? centreOf(element.getBoundingClientRect());
}

/**
 * What the drag that has just ended has moved.
 * @returns {Promise<Calls.Dragged | null>}
 */
export async function dragResult() {
  if (!dragged) return null;
  const { element, place, text, reaction } = dragged;
  dragged = null;
  await nextFrame();
  // A list lets the item glide to its place.
  await Promise.race([Promise.allSettled(element.getAnimations().filter(isPassingMotion).map(({ finished }) => finished)), pauseFor(500)]);
  const changed = reaction.end();
  if (!element.isConnected || element.textContent !== text) return { result: 'redrawn' };
  const now = unscrolledPlaceOf(element);
  if (distanceBetween(place, now) >= 1) return { result: 'moved', by: { x: now.x - place.x, y: now.y - place.y } };
  return { result: changed.some((other) => other !== element && !other.matches('html, body')) ? 'page_changed' : element.localName === 'canvas' ? 'canvas' : 'nothing' };
}

/** @param {Calls.GuardRelease} args */
export function guardRelease({ handle, html, relayed }) {
  const element = html ? elementOf(handle) : null;
  /** @type {Watch} */
  const watch = {
    owns: (event) => event instanceof MouseEvent,
    judge(event, guard) {
      if (relayed && ['pointerdown', 'mousedown', 'click'].includes(event.type)) swallow(event);
      if (event.type !== (html ? 'drop' : 'pointerup')) return;
      if (element && !hasMadeRoom(element, originOf(event))) requireHit(element, event);
      guard.advance('done');
    },
  };
  return armGuard(watch, []).id;
}

/** @param {Calls.GuardPlayedDrop} args */
export function guardPlayedDrop({ handle, point, conditions, cargo }) {
  const element = elementOf(handle);
  let taken = false;
  const act = async () => (taken = await playDrop(element, point, transferOf(cargo)));
  return armScriptGuard({ conditions, check: () => elementOf(handle), act, conclude: () => taken });
}

/** @param {Calls.EndPlayedDrag} args */
export function endPlayedDrag({ cargo, dropped }) {
  const transfer = transferOf(cargo);
  if (dropped) transfer.dropEffect = /^(copy|link)$/.test(cargo.effectAllowed) ? /** @type {'copy'} */ (cargo.effectAllowed) : 'move';
  if (replayedSource) dispatchDrag(replayedSource, 'dragend', centreOf(replayedSource.getBoundingClientRect()), transfer);
  replayedSource = null;
}
