// What the person was shown of an action's target. This is stricter than a ref's meaning: even a changed price counts.

import { elementOf, Refusal } from '../core.js';
import { isSecret } from '../dom/secrets.js';
import { flatClosest } from '../dom/tree.js';
import { describeMeaning, meaningOf, showAnew } from './meaning.js';
import { OwnerFinder } from './owners.js';
import { steadyNameOf, withoutRelativeTimes } from './sameness.js';

/** @import * as Calls from '../calls.js' */

/** A box with more text than this is a part of the page, and not the target's surroundings. */
const MOST_SURROUNDING_CHARS = 1000;
/** A countdown, or a clock that shows seconds. */
const TICKING = /(?<=\b(?:in|for|left|remaining):? )\d+(?::\d\d)+|\d+(?::\d\d)+(?= (?:left|remaining))|\d+:\d\d:\d\d|\d+ ?(?:s|secs?|seconds?)\b/gi;

/** The targets of the latest command that was put to the person. */
let proposed = { op: '', fingerprints: new Set() };

/**
 * @param {Element} element
 * @returns {Element} its form or dialog, or else the nearest small box that says more than it does
 */
function surroundingsOf(element) {
  const own = element.textContent.trim();
  const near = flatClosest(element, (box) => box.textContent.trim() !== own);
  const form = /** @type {HTMLInputElement} */ (element).form ?? flatClosest(element, (box) => box.matches('form, dialog, [role$="dialog"]'));
  return form ?? (near && near.textContent.length <= MOST_SURROUNDING_CHARS ? near : element);
}

/**
 * @param {Element} element
 * @returns {string} all that its action depends on, as far as the page shows it
 */
function fingerprintOf(element) {
  const { role, name, owners } = meaningOf(element, new OwnerFinder());
  const box = surroundingsOf(element);
  const texts = [steadyNameOf(name), ...owners.flatMap(({ own }) => own.texts), box instanceof HTMLElement ? box.innerText : box.textContent];
  const fields = /** @type {HTMLInputElement[]} */ ([element, ...box.querySelectorAll('input:not([type="hidden"]), select, textarea')]);
  const link = element.closest('a')?.href;
  return JSON.stringify([role, link, withoutRelativeTimes(texts).join(' ').replace(TICKING, ''), fields.map(({ value, checked }) => [value, checked])]);
}

/** @param {Calls.NoteProposed} args */
export function noteProposed({ handle, op }) {
  const element = elementOf(handle);
  if (proposed.op !== op) proposed = { op, fingerprints: new Set() };
  proposed.fingerprints.add(fingerprintOf(element));
  return { text: describeMeaning(element, meaningOf(element, new OwnerFinder())), secret: isSecret(element) };
}

/**
 * The page may have drawn the same thing anew, so the element need not be the one that was shown.
 * @param {Calls.RequireAsProposed} args
 */
export function requireAsProposed({ handle, op }) {
  const element = elementOf(handle);
  const now = showAnew(element);
  if (proposed.op === op && proposed.fingerprints.has(fingerprintOf(element))) return now;
  throw new Refusal('target_changed', `the target, or what stands around it, changed after the person was shown it; it is now ${now.text}`, { now: now.text });
}
