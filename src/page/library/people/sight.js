// Remembers how the page was laid out when the agent last looked, to tell later whether a point still means the same.

import { elementOf } from '../core.js';
import { allElements } from '../dom/tree.js';
import { listenToPerson } from './presence.js';

/** @import * as Calls from '../calls.js' */

/** @typedef {{ box: DOMRect, label: string }} Sighting */

/** What was on screen, or null if the page was too large to go through. @type {Map<Element, Sighting> | null} */
let sightings = null;

/**
 * @param {Element} element
 * @returns {Sighting | null}
 */
function sightingOf(element) {
  const box = element.getBoundingClientRect();
  const onScreen = box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight;
  if (!onScreen || !element.checkVisibility({ visibilityProperty: true })) return null;
  return { box, label: element.childElementCount ? '' : (element.textContent ?? '').slice(0, 100) };
}

/**
 * @param {Sighting | null | undefined} sighting
 * @param {{ x: number, y: number }} point
 */
function liesUnder(sighting, { x, y }) {
  const box = sighting?.box;
  return box !== undefined && x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

/**
 * Its size may change, as when a page grows at the bottom, but not its place or its words.
 * @param {Sighting | null | undefined} before
 * @param {Sighting | null} now
 */
function looksTheSame(before, now) {
  if (!before || !now) return !before && !now;
  return Math.hypot(before.box.x - now.box.x, before.box.y - now.box.y) < 1 && before.label === now.label;
}

/** @param {Calls.RememberLayout} limit */
export function rememberLayout({ most }) {
  listenToPerson();
  sightings = null;
  if (most !== null && document.getElementsByTagName('*').length > most) return;
  sightings = new Map();
  for (const element of allElements()) {
    const sighting = sightingOf(element);
    if (sighting) sightings.set(element, sighting);
  }
}

/**
 * @param {Calls.ComparePoint} hit
 * @returns {'same' | 'changed' | 'unseen'}
 */
export function comparePoint({ element: handle, ...point }) {
  if (!sightings) return 'unseen';
  const element = elementOf(handle);
  if (!looksTheSame(sightings.get(element), sightingOf(element))) return 'changed';
  // A dialog that has closed leaves the point to an element that was there all along, behind it.
  const left = [...sightings].some(([other, before]) => liesUnder(before, point) && !liesUnder(sightingOf(other), point));
  return left ? 'changed' : 'same';
}
