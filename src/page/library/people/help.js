// What a request for help does in the page: it points at elements, and watches for the task to be done.

import { readableText } from '../act/conditions.js';
import { documentId, elementsById, lifetime, Refusal } from '../core.js';
import { oneLine } from '../dom/names.js';

/** @import { Handle } from '../core.js' */

/**
 * @typedef {object} Criterion
 * @property {string} [url_contains]
 * @property {string} [selector_exists]
 * @property {string} [selector_missing]
 * @property {string} [text_exists]
 * @property {string} [text_missing]
 */

const HIGHLIGHT = { outline: '3px solid #f76707', outlineOffset: '2px', boxShadow: '0 0 0 9px #f7670740' };

/** @type {Animation[]} */
let highlights = [];

function clearHighlights() {
  for (const highlight of highlights.splice(0)) highlight.cancel();
}

export function clearHighlightsOnLeave() {
  lifetime.signal.addEventListener('abort', clearHighlights);
}

/** @param {string} selector */
function hasMatch(selector) {
  try {
    return document.querySelector(selector) !== null;
  } catch {
    throw new Refusal('invalid_selector', `${JSON.stringify(selector)} is not a CSS selector`);
  }
}

/** @param {Criterion} criterion */
function meetsCriterion({ url_contains, selector_exists, selector_missing, text_exists, text_missing }) {
  return [
    url_contains == null || location.href.includes(url_contains),
    selector_exists == null || hasMatch(selector_exists),
    selector_missing == null || !hasMatch(selector_missing),
    text_exists == null || readableText().includes(oneLine(text_exists)),
    text_missing == null || !readableText().includes(oneLine(text_missing)),
  ].every(Boolean);
}

/**
 * An animation changes nothing in the DOM and ends by itself, so no highlight can outlast the daemon.
 * @param {{ elements: Handle[], for_ms: number, reveal: boolean }} request
 */
export function highlight({ elements, for_ms, reveal }) {
  clearHighlights();
  const present = elements.flatMap(({ document: owner, id }) => (owner === documentId && elementsById.get(id)?.deref()) || []);
  if (reveal) present[0]?.scrollIntoView({ block: 'center', inline: 'nearest' });
  highlights = present.map((element) => element.animate([HIGHLIGHT, HIGHLIGHT], for_ms));
}

/** @param {{ all: Criterion[], any: Criterion[] }} criteria */
export function meetsCriteria({ all, any }) {
  const [ofAll, ofAny] = [all.map(meetsCriterion), any.map(meetsCriterion)];
  // While a page loads, anything may be missing from it.
  return document.readyState !== 'loading' && ofAll.every(Boolean) && (!any.length || ofAny.some(Boolean));
}
