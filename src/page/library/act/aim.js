// Deciding whether a person could operate an element now, and at which points.

import { elementOf, handleOf, Refusal } from '../core.js';
import { faceOf } from '../dom/faces.js';
import { centreOf, clientAreaOf, clippersOf, distanceBetween, drawnBoxesOf, imageOf, overlapOf, topmostAt, viewportArea, windowOnto } from '../dom/geometry.js';
import { describe, isLabelable, labelsOf } from '../dom/names.js';
import { ariaOf } from '../dom/page-realm.js';
import { CONTROL_ROLES, roleOf } from '../dom/roles.js';
import { isSecret } from '../dom/secrets.js';
import { flatClosest, flatContains, referencedBy } from '../dom/tree.js';
import { isListedClickable } from '../see/affordances.js';
import { listenToInput } from './guard.js';
import { POINT_TOLERANCE } from './pointer.js';
import { nextFrame } from './turns.js';

/** @import * as Calls from '../calls.js' */
/** @import { Point } from '../dom/geometry.js' */

/** Where in a box to try, as fractions of its sides: the centre first, the rim last. */
const AIM_FRACTIONS = [0.5, 0.25, 0.75, 0.04, 0.96]
  .flatMap((x, _, all) => all.map((y) => ({ x, y })))
  .sort((a, b) => Math.hypot(a.x - 0.5, a.y - 0.5) - Math.hypot(b.x - 0.5, b.y - 0.5));
/** A sticky header or footer can cover one position and leave another free. @type {ScrollLogicalPosition[]} */
const SCROLL_POSITIONS = ['center', 'end', 'start', 'center'];
/** A frame offers its parent several points, since the parent may cover some. */
const MOST_POINTS_OFFERED = 12;
const MOVING_PROPERTIES = /transform|translate|rotate|scale|left|right|top|bottom|inset|margin|width|height/i;

/**
 * @typedef {object} Purpose
 * @property {'press' | 'point' | 'keys' | 'release'} use `point` and `release` also suit a disabled element
 * @property {Point | null} [offset] from the element's top left, instead of a point of our choice
 */

/**
 * The element as it stood when it was last aimed at, and the frame drawn since.
 * @type {{ element: Element, points: Point[], centre: Point, drawn: Promise<void>, pointedAt: boolean } | null}
 */
let aimed = null;

/** @returns {Element | undefined} */
export function aimedElement() {
  return aimed?.element;
}

/** Whether the pointer has come to where it was last aimed in this document. */
export function pointerHasArrived() {
  return aimed?.pointedAt ?? false;
}

/**
 * The element, and what operates it too: the face that is drawn for it, and its labels.
 * @param {Element} element
 * @returns {Element[]}
 */
export function surfacesOf(element) {
  const face = faceOf(element);
  return [element, ...(face ? [face] : []), ...(isLabelable(element) ? labelsOf(element) : [])];
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
export function isOutOfUse(element) {
  const control = element.closest('label')?.control;
  if (control?.matches(':disabled') && !element.closest('a[href], button')) return true;
  // A disabled fieldset leaves its links and its legend alone, and `:disabled` knows which controls it affects.
  return flatClosest(element, (outer) => outer.matches(':disabled:not(fieldset)') || ariaOf(outer, 'aria-disabled')?.toLowerCase() === 'true') !== null;
}

/** @param {Element} element */
export function requireEnabled(element) {
  if (isOutOfUse(element)) throw new Refusal('target_disabled', `${describe(element)} is disabled`);
}

/** @param {Element} element */
export function requireNotAnimated(element) {
  // A hidden page's animations may never be told that they have ended.
  if (document.hidden) return;
  if (flatClosest(element, (outer) => outer.getAnimations().some(isPassingMotion))) throw stillMoving(element);
}

/**
 * Between frames Chrome guesses an animation's time, and on a busy machine the next frame may not get past that guess.
 * @param {Element} element
 * @returns {Promise<void>}
 */
function timeToShowMotion(element) {
  const isEndless = (/** @type {Animation} */ { effect }) => effect?.getComputedTiming().endTime === Infinity;
  const isAnimated = flatClosest(element, (outer) => outer.getAnimations().some(isEndless));
  return isAnimated ? nextFrame().then(nextFrame).then(nextFrame) : nextFrame();
}

/**
 * @param {Element} element
 * @returns {Refusal}
 */
function stillMoving(element) {
  return new Refusal('target_moving', `${describe(element)} is moving`);
}

/**
 * Whether the animation moves its element and will end.
 * @param {Animation} animation
 * @returns {boolean}
 */
export function isPassingMotion({ effect, playState }) {
  if (playState !== 'running' || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return false;
  if (!Number.isFinite(effect.getComputedTiming().endTime)) return false;
  return effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => MOVING_PROPERTIES.test(name)));
}

/**
 * Whether input at the hit element goes to the surface, at least on its way up.
 * @param {Element} element
 * @param {Element | null} hit
 * @returns {boolean}
 */
export function belongsTo(element, hit) {
  return hit !== null && surfacesOf(element).some((surface) => flatContains(surface, hit));
}

/**
 * The same for a hit test, in which Firefox names an image map's image, though its events go to the area.
 * @param {Element} element
 * @param {Element} hit
 * @returns {boolean}
 */
function showsThrough(element, hit) {
  return belongsTo(element, hit) || (element instanceof HTMLAreaElement && hit === imageOf(element));
}

/**
 * Another control between the hit element and the target, which would take a click for itself.
 * @param {Element} element
 * @param {Element} hit
 * @returns {Element | null}
 */
export function controlWithin(element, hit) {
  const surfaces = surfacesOf(element);
  const own = element instanceof HTMLLabelElement ? [...surfaces, element.control] : surfaces;
  const nearest = flatClosest(hit, (inner) => own.includes(inner) || takesClicks(inner));
  return own.includes(nearest) ? null : nearest;
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function takesClicks(element) {
  return CONTROL_ROLES.has(roleOf(element)) || element.matches('label, iframe, [onclick]') || isListedClickable(element);
}

/**
 * @param {Element} element
 * @param {Point | null | undefined} offset
 * @returns {Generator<Point>}
 */
export function* candidatePoints(element, offset) {
  if (offset) {
    const { x, y } = element.getBoundingClientRect();
    yield { x: x + offset.x, y: y + offset.y };
    return;
  }
  for (const surface of surfacesOf(element)) {
    const opening = windowOnto(surface);
    const boxes = drawnBoxesOf(surface).map((box) => overlapOf(box, opening));
    // A box of a pixel is how pages hide a control from sight and keep it for the keyboard.
    for (const box of boxes.filter(({ width, height }) => width * height > 1).slice(0, 8)) {
      for (const { x, y } of AIM_FRACTIONS) yield { x: box.x + box.width * x, y: box.y + box.height * y };
    }
  }
}

/**
 * The points at which input would reach the element as the page is scrolled now.
 * @param {Element} element
 * @param {Purpose} purpose
 * @returns {Point[] | Refusal}
 */
function openPoints(element, { use, offset }) {
  const wanted = window === top ? 1 : MOST_POINTS_OFFERED;
  const open = [];
  /** @type {Map<Element, Point>} */
  const controls = new Map();
  let cover = null;
  for (const point of candidatePoints(element, offset)) {
    const hit = topmostAt(point);
    if (!hit) continue;
    // What is being dragged often lies over the place where it is let go.
    if (use === 'release' || (use === 'keys' && isCaptionOf(element, hit))) open.push(point);
    else if (!showsThrough(element, hit)) cover ??= hit;
    else {
      const control = use === 'press' && !offset ? controlWithin(element, hit) : null;
      if (!control) open.push(point);
      else if (!controls.has(control)) controls.set(control, point);
    }
    if (open.length === wanted) break;
  }
  if (open.length > 0) return open;
  if (cover) return coveredBy(describe(element), element, cover);
  // A mere wrapper stands for the one control that fills it.
  if (controls.size === 1) return [...controls.values()];
  if (controls.size > 1) return new Refusal('wrong_target', `${describe(element)} is filled by several other controls`);
  return new Refusal('target_hidden', `${describe(element)} is clipped away or lies outside the page`);
}

/**
 * Whether the hit element is a placeholder that the page draws over the field.
 * @param {Element} field
 * @param {Element} hit
 * @returns {boolean}
 */
function isCaptionOf(field, hit) {
  const captions = ['aria-labelledby', 'aria-describedby'].flatMap((attribute) => referencedBy(field, attribute));
  return captions.some((caption) => flatContains(caption, hit));
}

/**
 * @param {string} what
 * @param {Element} element
 * @param {Element} hit
 * @returns {Refusal}
 */
export function coveredBy(what, element, hit) {
  const modal = document.querySelector(':modal');
  const cover = modal && !flatContains(modal, element) ? modal : hit;
  if (cover === hit && flatClosest(element, (outer) => outer.hasAttribute('inert'))) {
    return new Refusal('target_disabled', `${what} is in an inert part of the page`);
  }
  if (cover === hit && flatContains(hit, element) && getComputedStyle(element).pointerEvents === 'none') {
    return new Refusal('target_disabled', `${what} ignores the pointer (pointer-events: none)`);
  }
  return new Refusal('target_covered', `${what} is covered by ${describe(cover)}`, { covered_by: describe(cover) });
}

/**
 * The points at which input would reach the element, after scrolling if need be.
 * @param {Element} element
 * @param {Purpose} purpose
 * @returns {Point[]}
 */
function reachablePoints(element, purpose) {
  const drawn = surfacesOf(element).filter((surface) => drawnBoxesOf(surface).length > 0);
  if (drawn.length === 0) throw new Refusal('target_hidden', `${describe(element)} is not visible`);
  if (purpose.use === 'press' || purpose.use === 'keys') requireEnabled(element);
  let found = openPoints(element, purpose);
  for (const block of SCROLL_POSITIONS) {
    if (!(found instanceof Refusal)) return found;
    if (purpose.offset) scrollPointToCentre(element, () => [...candidatePoints(element, purpose.offset)][0]);
    // The element itself has the last word, unless it is parked where no scrolling reaches.
    else for (const surface of drawn.toReversed().filter(isOnPage)) surface.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
    found = openPoints(element, purpose);
  }
  if (found instanceof Refusal) throw found;
  return found;
}

/**
 * @param {Element} element
 * @returns {boolean} false for a control that is kept far to the left, for screen readers
 */
function isOnPage(element) {
  return element.getBoundingClientRect().right + scrollX > -900 || clippersOf(element).length > 0 || document.dir === 'rtl';
}

/**
 * Scrolls everything around the element so that one point of it, wherever that moves to, is in the middle.
 * @param {Element} element
 * @param {() => Point} locate
 */
export function scrollPointToCentre(element, locate) {
  for (const scroller of [...clippersOf(element), window]) {
    const middle = centreOf(scroller instanceof Element ? clientAreaOf(scroller) : viewportArea());
    const { x, y } = locate();
    scroller.scrollBy({ left: x - middle.x, top: y - middle.y, behavior: 'instant' });
  }
}

/**
 * Aims at the element and remembers how it stood, for `requireAimHolds`.
 * @param {Element} element
 * @param {Purpose} purpose
 * @returns {{ target: string, secret: boolean, points: Point[] }}
 */
export function aimAt(element, purpose) {
  listenToInput();
  const points = reachablePoints(element, purpose);
  if (purpose.use === 'press' || purpose.use === 'point') requireNotAnimated(element);
  aimed = { element, points, centre: centreOf(element.getBoundingClientRect()), drawn: timeToShowMotion(element), pointedAt: false };
  return { target: element.matches('html, body') ? 'the page' : describe(element), secret: isSecret(element), points };
}

/** @param {Point} point where the browser has brought the pointer */
export function notePointerAt(point) {
  if (aimed?.points.some((open) => distanceBetween(open, point) <= POINT_TOLERANCE)) aimed.pointedAt = true;
}

/**
 * Checks, a frame after aiming, that the element has stayed where it was and still lies on top at the point.
 * @param {Element} element
 * @param {Point} point
 */
export async function requireAimHolds(element, point) {
  const aim = aimed;
  await aim?.drawn;
  elementOf(handleOf(element));
  const moved = aim?.element !== element || distanceBetween(aim.centre, centreOf(element.getBoundingClientRect())) > 0.5;
  const hit = topmostAt(point);
  if (moved || !hit) throw stillMoving(element);
  if (!showsThrough(element, hit)) throw coveredBy(describe(element), element, hit);
}

/** @param {Calls.AimAt} args */
export function aim({ handle, ...purpose }) {
  const element = elementOf(handle);
  if (purpose.use === 'press' && element.matches('iframe, frame')) {
    throw new Refusal('wrong_target', `${describe(element)} is a frame: name an element inside it`);
  }
  if (element instanceof HTMLOptionElement && !element.checkVisibility()) {
    throw new Refusal('wrong_target', `${describe(element)} is in a closed list: use \`select\` on the list`);
  }
  return aimAt(element, purpose);
}
