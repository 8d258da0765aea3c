// What the guard expects of clicks and hovering.

import { elementOf, Refusal } from '../core.js';
import { distanceBetween, drawnBoxesOf, topmostAt } from '../dom/geometry.js';
import { describe } from '../dom/names.js';
import { roleOf } from '../dom/roles.js';
import { flatClosest, flatContains } from '../dom/tree.js';
import { belongsTo, controlWithin, coveredBy, pointerHasArrived, requireAimHolds, requireEnabled } from './aim.js';
import { beginEntryByClick, notePressOn } from './entered.js';
import { announceFocus } from './focus.js';
import { armGuard, originOf, pointOf, swallow } from './guard.js';
import { PressAnswer } from './press-answer.js';
import { nextTask } from './turns.js';

/** @import * as Calls from '../calls.js' */
/** @import { Point } from '../dom/geometry.js' */
/** @import { Watch } from './guard.js' */

/** Browsers round coordinates, and a frame may be scaled. */
export const POINT_TOLERANCE = 3;
/** States by which a control shows that the press alone has worked it, as menu buttons often are. */
const PRESS_STATES = ['aria-expanded', 'aria-pressed', 'aria-checked', 'aria-selected'];

/**
 * @param {Event} event
 * @param {Point} point
 * @returns {boolean}
 */
export function happensAt(event, point) {
  return distanceBetween(pointOf(event), point) <= POINT_TOLERANCE;
}

/**
 * @param {Element} element
 * @param {Event} event
 */
export function requireHit(element, event) {
  const origin = originOf(event);
  if (belongsTo(element, origin)) return;
  // The origin is an ancestor when a closed shadow root hides the real one, or when the page has captured the pointer.
  if (flatContains(origin, element) && belongsTo(element, topmostAt(pointOf(event)))) return;
  if (!element.isConnected) throw new Refusal('stale_ref', `the page removed ${describe(element)}`);
  throw new Refusal('target_covered', `${describe(origin)} came between the pointer and ${describe(element)}`);
}

/**
 * The last check before a button goes down. The pointer is on the element by now, so the page has shown what
 * hovering brings up, and the browser has shown where it sends events for this point.
 * @param {Element} element
 * @param {Point} point
 */
export async function requirePressable(element, point) {
  await requireAimHolds(element, point);
  requireEnabled(element);
  if (!pointerHasArrived()) {
    throw new Refusal('target_covered', `the browser does not pass the pointer on to ${describe(element)}`);
  }
}

/**
 * @param {Element} element
 * @returns {string}
 */
function pressStateOf(element) {
  return PRESS_STATES.map((name) => element.getAttribute(name)).join();
}

/**
 * @param {Element} element
 * @param {Omit<Calls.GuardClick, 'handle' | 'conditions'>} click
 * @returns {Watch<Calls.Pressed>}
 */
function clickWatch(element, { point, button, count, resumed }) {
  const [before, description] = [pressStateOf(element), describe(element)];
  // Lists often take a choice on the press or the release, and are gone before a click could follow.
  const isChoice = flatClosest(element, (outer) => /^(option|menuitem)/.test(roleOf(outer))) !== null;
  const awaitsClick = element.hasAttribute('onclick');
  let innerControl = controlWithin(element, topmostAt(point) ?? element);
  const last = { left: 'click', middle: 'auxclick', right: 'contextmenu' }[button];
  const answer = new PressAnswer(element, point);
  let releases = 0;
  return {
    owns: (event) => happensAt(event, point) || event.type === 'paste',
    judge(event, guard) {
      // On Linux, the middle button pastes what the person has selected.
      if (event.type === 'paste') swallow(event);
      if (event.type === 'pointerdown') {
        // The first click of two often selects a row, which the page then draws anew.
        const redrawn = releases > 0 && !element.isConnected && flatClosest(originOf(event), (outer) => describe(outer) === description);
        if (redrawn) [element, innerControl] = [redrawn, controlWithin(redrawn, topmostAt(point) ?? redrawn)];
        requireHit(element, event);
        requireEnabled(element);
        const control = controlWithin(element, topmostAt(point) ?? element);
        if (control && control !== innerControl) throw coveredBy(describe(element), element, control);
        guard.advance('begun');
      }
      if (resumed && ['pointerdown', 'mousedown'].includes(event.type)) return swallow(event);
      // The focus has moved with the press, and the page may shift things when it hears of that.
      // Firefox sends the release and the click in one go, so a framework has to hear of it before them.
      if (event.type === 'mousedown' && !document.hasFocus()) for (const after of [Promise.resolve(), nextTask()]) after.then(announceFocus);
      if (event.type === 'pointerup') announceFocus();
      if (releases === 0 ? event.type === 'pointerup' : releases === 1 && event.type === last && count === 1) guard.requireEntriesSurvivePress();
      if (event.type === 'pointerup') {
        requireHit(element, event);
        releases += 1;
      }
      if (event.type === last && guard.progress === 'begun') {
        requireHit(element, event);
        const whole = button === 'right' || (releases === count && /** @type {MouseEvent} */ (event).detail >= count);
        if (whole) guard.advance('done');
        notePressOn(element);
      }
      answer.follow(event, guard, count === 1 && !awaitsClick);
    },
    conclude(guard) {
      const isGone = !element.isConnected || drawnBoxesOf(element).length === 0;
      const isAnswered = answer.end() && !awaitsClick;
      const isWorked = guard.progress === 'begun' && count === 1 && ((isChoice && isGone) || pressStateOf(element) !== before || isAnswered);
      if (isWorked) {
        guard.advance('done');
        notePressOn(element);
      }
      return { resumable: releases === 0 && guard.stopped !== null && element.isConnected, onPress: isWorked };
    },
  };
}

/** @param {Calls.GuardClick} args */
export async function guardClick({ handle, conditions, ...click }) {
  const element = elementOf(handle);
  await requirePressable(element, click.point);
  beginEntryByClick(element);
  return armGuard(clickWatch(element, click), conditions).id;
}

/** @param {Calls.GuardHover} args */
export async function guardHover({ handle, point, conditions }) {
  const element = elementOf(handle);
  await requireAimHolds(element, point);
  /** @type {Watch} */
  const watch = {
    owns: (event) => happensAt(event, point),
    judge(event, guard) {
      if (guard.progress === 'done') return;
      requireHit(element, event);
      guard.advance('done');
    },
  };
  return armGuard(watch, conditions).id;
}
