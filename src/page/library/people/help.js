// What a request for help does in the page: it points at elements, and watches for the task to be done.

import { readableText } from '../act/conditions.js';
import { lifetime, Refusal, rememberedElementOf } from '../core.js';
import { oneLine } from '../dom/names.js';

/** @import * as Calls from '../calls.js' */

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

/** @param {Calls.Criterion} criterion */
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
 * @param {Calls.Highlight} request
 */
export function highlight({ elements, for_ms, reveal }) {
  clearHighlights();
  const present = elements.flatMap((handle) => rememberedElementOf(handle) ?? []);
  if (reveal) present[0]?.scrollIntoView({ block: 'center', inline: 'nearest' });
  highlights = present.map((element) => element.animate([HIGHLIGHT, HIGHLIGHT], for_ms));
}

/** @param {Calls.MeetsCriteria} criteria */
export function meetsCriteria({ all, any }) {
  const [ofAll, ofAny] = [all.map(meetsCriterion), any.map(meetsCriterion)];
  // While a page loads, anything may be missing from it.
  return document.readyState !== 'loading' && ofAll.every(Boolean) && (!any.length || ofAny.some(Boolean));
}
