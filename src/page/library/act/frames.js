// Carrying points, bounds and the focus across the boundary between a frame and this document.

import { elementOf, handleOf, Refusal, WithRemote } from '../core.js';
import { areaAround, centreOf, cornersOf, drawnBoxesOf, frameMatrixOf, hasExtent, mappedBy, overlapOf, topmostAt, viewportArea, windowOnto } from '../dom/geometry.js';
import { describe } from '../dom/names.js';
import { isSecret } from '../dom/secrets.js';
import { deepActiveElement } from '../dom/tree.js';
import { coveredBy, requireNotAnimated, scrollPointToCentre, surfacesOf } from './aim.js';

/** @import * as Calls from '../calls.js' */
/** @import { Point } from '../dom/geometry.js' */

/**
 * The frame's points in this document, or null for each that does not show here.
 * @param {HTMLElement} owner
 * @param {(Point | null)[]} points
 * @param {boolean} ignoreCovers
 * @returns {(Point | null)[]}
 */
function pointsShownOf(owner, points, ignoreCovers) {
  const matrix = frameMatrixOf(owner);
  const opening = windowOnto(owner);
  return points.map((inner) => {
    const point = inner && mappedBy(matrix, inner);
    if (!point || !hasExtent(overlapOf({ ...point, width: 1, height: 1 }, opening))) return null;
    return ignoreCovers || topmostAt(point) === owner ? point : null;
  });
}

/**
 * An element of this document, or the window of a frame in which to go on looking.
 * @param {Element} element
 * @param {Point | null} point in this document
 * @returns {Calls.Hit | WithRemote<Calls.Hit>}
 */
function foundOrInside(element, point) {
  if (element instanceof HTMLIFrameElement || element instanceof HTMLFrameElement) {
    return new WithRemote({ point: point && mappedBy(frameMatrixOf(element).inverse(), point) }, [element.contentWindow]);
  }
  const { x, y } = element.getBoundingClientRect();
  return { handle: handleOf(element), point, offset: point && { x: point.x - x, y: point.y - y } };
}

/**
 * Takes a frame's open points one level up.
 * @param {Calls.AimThrough} args
 * @param {HTMLElement} owner
 */
export function aimThrough({ target, points, ignoreCovers, mayScroll }, owner) {
  const first = points.find(Boolean) ?? { x: 0, y: 0 };
  const locate = () => mappedBy(frameMatrixOf(owner), first);
  if (drawnBoxesOf(owner).length === 0) throw new Refusal('target_hidden', `the frame around ${target} is not visible`);
  let shown = pointsShownOf(owner, points, ignoreCovers);
  if (mayScroll && !shown.some(Boolean)) {
    scrollPointToCentre(owner, locate);
    shown = pointsShownOf(owner, points, ignoreCovers);
  }
  if (!shown.some(Boolean)) {
    const hit = topmostAt(locate());
    throw hit ? coveredBy(target, owner, hit) : new Refusal('target_hidden', `${target} lies outside the page`);
  }
  requireNotAnimated(owner);
  return { points: shown, sameOrigin: Boolean(/** @type {HTMLIFrameElement} */ (owner).contentDocument) };
}

/**
 * Scrolls the element to the middle, and gives the part of it that shows.
 * @param {Calls.ShownBounds} args
 */
export function shownBounds({ handle, mayScroll }) {
  const element = elementOf(handle);
  const surface = surfacesOf(element).find((candidate) => drawnBoxesOf(candidate).length > 0);
  if (!surface) throw new Refusal('target_hidden', `${describe(element)} is not visible`);
  if (mayScroll) surface.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  const bounds = overlapOf(areaAround(drawnBoxesOf(surface).flatMap(cornersOf)), windowOnto(surface));
  return { target: describe(element), bounds };
}

/**
 * Takes a frame's bounds one level up.
 * @param {Calls.BoundsThrough} args
 * @param {HTMLElement} owner
 */
export function boundsThrough({ bounds, mayScroll }, owner) {
  if (mayScroll) scrollPointToCentre(owner, () => mappedBy(frameMatrixOf(owner), centreOf(bounds)));
  const matrix = frameMatrixOf(owner);
  return overlapOf(areaAround(cornersOf(bounds).map((corner) => mappedBy(matrix, corner))), windowOnto(owner));
}

/**
 * What lies at a point, with the point's offset in it. Without a point: what lies in the middle of the viewport.
 * @param {Calls.ElementAtPoint} args
 */
export function elementAtPoint({ point, ofDocument }) {
  const given = point ?? centreOf(viewportArea());
  const inView = ofDocument ? { x: given.x - scrollX, y: given.y - scrollY } : given;
  const hit = topmostAt(inView);
  if (!hit) throw new Refusal('target_hidden', 'that point is outside the part of the page that is in view');
  return foundOrInside(hit, inView);
}

/** @param {Calls.DescribeElement} args */
export function describeElement({ handle }) {
  const element = elementOf(handle);
  return { target: element.matches('html, body') ? 'the page' : describe(element), secret: isSecret(element), points: [] };
}

/** Where keys would go. */
export function elementInFocus() {
  return foundOrInside(deepActiveElement() ?? document.documentElement, null);
}
