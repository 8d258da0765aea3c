// `pick`: the person's clicks choose elements, and the page gets none of them.

import { originOf, swallow } from '../act/guard.js';
import { lifetime } from '../core.js';
import { controlAround } from '../flows/recording.js';
import { showAnew } from '../meaning/meaning.js';
import { isWork } from './presence.js';

/** @import * as Calls from '../calls.js' */

const CAUGHT_EVENTS = 'pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu dragstart'.split(' ');
const TOUCH_EVENTS = ['touchstart', 'touchend'];
const PICKED = { outline: '3px solid #f76707', outlineOffset: '-1px', boxShadow: '0 0 0 6px #f7670740' };
const POINTED_AT = { outline: '2px dashed #f76707', outlineOffset: '-1px', cursor: 'crosshair' };

let currentOp = '';
let isCatching = false;
let lapse = 0;
/** In the order of the person's clicks. @type {Map<Element, { at: number, outline: Animation }>} */
const picked = new Map();
/** @type {Animation | undefined} */
let pointedAt;

/**
 * @param {Element} element
 * @param {Keyframe} look
 */
function outline(element, look) {
  return element.animate([look, look], { duration: Infinity });
}

/** @param {Element} element */
function toggle(element) {
  picked.get(element)?.outline.cancel();
  if (!picked.delete(element)) picked.set(element, { at: Date.now(), outline: outline(element, PICKED) });
  pointedAt?.cancel();
}

/** @param {Event} event */
function catchClick(event) {
  if (!isCatching || !event.isTrusted) return;
  // A touch must still scroll.
  if (TOUCH_EVENTS.includes(event.type)) return event.stopImmediatePropagation();
  swallow(event);
  const { button, detail } = /** @type {MouseEvent} */ (event);
  const isByKey = event.type === 'click' && detail === 0;
  const isByPointer = ['pointerdown', 'click'].includes(event.type) && event instanceof PointerEvent && button === 0 && isWork(event);
  if (isByKey || isByPointer) toggle(controlAround(originOf(event)));
}

/** @param {Event} event */
function followPointer(event) {
  if (!isCatching) return;
  pointedAt?.cancel();
  const element = controlAround(originOf(event));
  if (event.type === 'pointerover' && !picked.has(element)) pointedAt = outline(element, POINTED_AT);
}

function stopCatching() {
  isCatching = false;
  pointedAt?.cancel();
  for (const pick of picked.values()) pick.outline.cancel();
}

/** Runs at document start, to come before every other listener. */
export function listenToPicks() {
  const options = { capture: true, signal: lifetime.signal };
  for (const type of CAUGHT_EVENTS) addEventListener(type, catchClick, options);
  for (const type of TOUCH_EVENTS) addEventListener(type, catchClick, { ...options, passive: true });
  for (const type of ['pointerover', 'pointerout']) addEventListener(type, followPointer, options);
  lifetime.signal.addEventListener('abort', stopCatching);
}

/** @param {Calls.CatchClicks} args */
export function catchClicks({ op, for_ms }) {
  clearTimeout(lapse);
  if (for_ms === 0) return stopCatching();
  if (op !== currentOp) picked.clear();
  [currentOp, isCatching, lapse] = [op, true, setTimeout(stopCatching, for_ms)];
}

/** @param {Calls.TakePicks} op */
export function takePicks(op) {
  const picks = op === currentOp ? [...picked].filter(([element]) => element.isConnected) : [];
  picked.clear();
  return picks.map(([element, { at }]) => ({ at, element: showAnew(element) }));
}
