// Finds elements by CSS selector, by role and name, by label, or by text.

import { Refusal } from '../core.js';
import { showAnew } from '../meaning/meaning.js';
import { contentTextOf, inputButtonName, isLabelable, labelsOf, nameOf, NEVER_RENDERED, oneLine } from './names.js';
import { ariaOf } from './page-realm.js';
import { CONTROL_ROLES, ROLE_SYNONYMS, roleOf } from './roles.js';
import { maskSecrets } from './secrets.js';
import { isShownFrame, survey } from './survey.js';
import { flatClosest, flatContains, flatParent, shadowRootOf } from './tree.js';

/** @import * as Calls from '../calls.js' */

/**
 * @typedef {Calls.Sought} Sought
 * @typedef {Calls.Locator} Locator
 * @typedef {{ element: Element, fit: number }} Match
 */

/** How well a text fits what is sought; less is better. */
export const FIT = { exact: 0, otherCase: 1, part: 2, none: Infinity };
const MOST_CANDIDATES = 10;

/**
 * @param {string} text
 * @param {Sought} sought
 * @returns {number}
 */
function fitOf(text, sought) {
  const [found, wanted] = [oneLine(text), oneLine(sought.text)];
  if (found === wanted) return FIT.exact;
  // Labels often end in a colon, or in the star of a required field.
  if ([found, found.replace(/[ :*]{1,4}$/, '')].some((whole) => whole.toLowerCase() === wanted.toLowerCase())) return FIT.otherCase;
  return !sought.whole && found.toLowerCase().includes(wanted.toLowerCase()) ? FIT.part : FIT.none;
}

/**
 * @param {Locator} locator
 * @param {Element[]} elements
 * @returns {Match[]}
 */
export function matchesOf(locator, elements) {
  if (locator.by === 'role') {
    const { role, name } = locator;
    const ofRole = elements.filter((element) => roleOf(element) === (ROLE_SYNONYMS.get(role) ?? role));
    return ofRole.map((element) => ({ element, fit: name ? fitOf(nameOf(element), name) : FIT.exact }));
  }
  if (locator.by === 'text') return textMatches(locator.sought, elements);
  const labelled = elements.filter((element) => isLabelable(element) || element.hasAttribute('aria-labelledby') || ariaOf(element, 'aria-label') !== null);
  return labelled.map((element) => {
    const labels = [nameOf(element, 'generic'), ...labelsOf(element).map(contentTextOf)];
    return { element, fit: Math.min(...labels.map((label) => fitOf(label, locator.sought))) };
  });
}

/**
 * The innermost elements that hold the text, or the controls that those are the text of.
 * @param {Sought} sought
 * @param {Element[]} elements
 * @returns {Match[]}
 */
function textMatches(sought, elements) {
  const bare = (/** @type {string} */ text) => text.replace(/\s+/g, '').toLowerCase();
  const wanted = bare(sought.text);
  const holders = elements.filter((element) => {
    const own = element instanceof HTMLInputElement ? inputButtonName(element) : element.textContent;
    return bare(maskSecrets(own + (shadowRootOf(element)?.textContent ?? ''))).includes(wanted);
  });
  const outer = new Set();
  for (const holder of holders) {
    for (let above = flatParent(holder); above && !outer.has(above); above = flatParent(above)) outer.add(above);
  }
  const innermost = holders.filter((holder) => !outer.has(holder) && !NEVER_RENDERED.has(holder.localName));
  return innermost.map((holder) => {
    const text = holder instanceof HTMLInputElement ? inputButtonName(holder) : contentTextOf(holder);
    const control = flatClosest(holder, (element) => CONTROL_ROLES.has(roleOf(element)));
    return { element: control && contentTextOf(control) === text ? control : holder, fit: fitOf(text, sought) };
  });
}

/**
 * Whether a person could use the element now: it or its label shows, and no modal dialog shuts it out.
 * @param {Element} element
 * @param {Element[]} modals
 * @returns {boolean}
 */
export function isWithinReach(element, modals) {
  const shows = [element, ...labelsOf(element)].some((face) => face.checkVisibility({ visibilityProperty: true }));
  return shows && (modals.length === 0 || modals.some((modal) => flatContains(modal, element)));
}

/**
 * @param {Element[]} elements
 * @returns {Calls.Matches}
 */
function asCandidates(elements) {
  // Even a single match may be listed, beside those of other frames.
  const candidates = elements.slice(0, MOST_CANDIDATES).map(showAnew);
  return { count: elements.length, candidates };
}

/** @param {string} selector */
export function select(selector) {
  let found;
  try {
    found = document.querySelectorAll(selector);
  } catch {
    throw new Refusal('invalid_selector', `${JSON.stringify(selector)} is not a CSS selector`);
  }
  return asCandidates([...found]);
}

/** Gives this document's best matches and their rank, by which the daemon compares them with other frames'. */
export const locate = survey((/** @type {Locator} */ locator, { frames, elements }) => {
  frames.push(...elements.filter(isShownFrame));
  const modals = elements.filter((element) => element.matches(':modal, [aria-modal=true]') && element.checkVisibility());
  // A hidden exact match beats a visible partial one: "Delete" must never fall back on "Delete account".
  const ranked = matchesOf(locator, elements)
    .filter(({ fit }) => fit !== FIT.none)
    .map(({ element, fit }) => ({ element, rank: fit * 2 + (isWithinReach(element, modals) ? 0 : 1) }));
  const rank = ranked.reduce((least, match) => Math.min(least, match.rank), Number.MAX_SAFE_INTEGER);
  const best = [...new Set(ranked.filter((match) => match.rank === rank).map((match) => match.element))];
  return { rank, ...asCandidates(best) };
});
