// Remembers how the page was laid out when the agent last looked, to tell later whether a point still means the same.

import { lastGuardedTime } from '../act/guard.js';
import { elementOf } from '../core.js';
import { allElements, flatContains, TEXT_NODE } from '../dom/tree.js';
import { OwnerFinder } from '../meaning/owners.js';
import { listenToPerson } from './presence.js';

/** @import * as Calls from '../calls.js' */

/** @typedef {{ box: DOMRect, label: string }} Sighting */

/** What was on screen, or null if the page was too large to go through. @type {Map<Element, Sighting> | null} */
let sightings = null;
let rememberedAt = 0;
/** What each canvas showed in the last screenshot. @type {Map<Element, HTMLCanvasElement>} */
const drawings = new Map();

/** The side, in CSS pixels, of the square around a point in which a canvas is compared. */
const COMPARED_SIDE = 5;

/**
 * @param {Element} element
 * @returns {Sighting | null}
 */
function sightingOf(element) {
  const box = element.getBoundingClientRect();
  const onScreen = box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight;
  if (!onScreen || !element.checkVisibility({ visibilityProperty: true })) return null;
  let label = element instanceof HTMLImageElement ? element.currentSrc.slice(-100) : '';
  for (let node = element.firstChild; node && label.length < 100; node = node.nextSibling) {
    if (node.nodeType === TEXT_NODE) label += node.nodeValue;
  }
  return { box, label: label.slice(0, 100) };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{ x: number, y: number, width: number, height: number }} area in its own pixels
 * @returns {HTMLCanvasElement}
 */
function copyOf(canvas, { x, y, width, height }) {
  const copy = Object.assign(document.createElement('canvas'), { width, height });
  if (canvas.width * canvas.height > 0) copy.getContext('2d')?.drawImage(canvas, -x, -y);
  return copy;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{ x: number, y: number }} point
 * @returns {Calls.Comparison}
 */
function compareDrawing(canvas, point) {
  const [before, box] = [drawings.get(canvas), canvas.getBoundingClientRect()];
  if (!before) return 'unseen';
  const scale = canvas.width / box.width;
  const [x, y] = [point.x - box.x, point.y - box.y].map((middle) => Math.round((middle - COMPARED_SIDE / 2) * scale));
  const side = Math.ceil(COMPARED_SIDE * scale);
  try {
    const [was, is] = [before, canvas].map((drawn) => copyOf(drawn, { x, y, width: side, height: side }).toDataURL());
    return was === is ? 'same' : 'changed';
  } catch {
    // A canvas that shows another origin's pictures cannot be read.
    return 'unseen';
  }
}

/**
 * After a row is deleted, a list may draw the next one into the same elements.
 * @param {Element} element
 * @param {Map<Element, Sighting>} seen
 * @returns {boolean}
 */
function isInSameRow(element, seen) {
  const [owner] = new OwnerFinder().ownersOf(element, '');
  const row = owner?.kind === 'run' ? owner.box.parentElement : owner?.box;
  if (!row || owner.kind === 'lone') return true;
  return [...seen].every(([other, { label }]) => !flatContains(row, other) || label === (sightingOf(other)?.label ?? label));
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
  rememberedAt = performance.now();
  drawings.clear();
  if (most !== null && document.getElementsByTagName('*').length > most) return;
  sightings = new Map();
  for (const element of allElements()) {
    const sighting = sightingOf(element);
    if (!sighting) continue;
    sightings.set(element, sighting);
    if (most === null && element instanceof HTMLCanvasElement) {
      drawings.set(element, copyOf(element, { x: 0, y: 0, width: element.width, height: element.height }));
    }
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
  if (left) return 'changed';
  // An animation may change a drawing at any time, so that counts only once an action could have changed it.
  if (lastGuardedTime() < rememberedAt) return 'same';
  if (element instanceof HTMLCanvasElement) return compareDrawing(element, point);
  return isInSameRow(element, sightings) ? 'same' : 'changed';
}
