// Writes an element as targets that find it again, also after a reload and in another browser.

import { FIT, isWithinReach, matchesOf } from '../dom/locators.js';
import { contentTextOf, nameOf } from '../dom/names.js';
import { isEditingHost, roleOf } from '../dom/roles.js';
import { maskSecrets, SECRET_MASK } from '../dom/secrets.js';
import { allElements } from '../dom/tree.js';

/** @import { Locator, Match, Sought } from '../dom/locators.js' */

/**
 * @typedef {object} Candidate a way to mean an element
 * @property {string} target as a flow writes it
 * @property {Locator | null} locator absent for a CSS selector, which no other frame can match
 */

/** A longer name is likely to hold something that changes. */
const LONGEST_RECORDED_NAME = 80;
const STABLE_ATTRIBUTES = ['data-testid', 'data-test', 'data-qa', 'id', 'name', 'href', 'aria-label', 'value'];
/** The ids that frameworks make up. */
const GENERATED_ID = /\d{4,}|[0-9a-f]{8,}|^[:«_].*[:»_]$|^(ember|mui|radix|react)/i;

/**
 * @param {Element} element
 * @returns {{ targets: Candidate[], unique: boolean }} best first; if none is unique in this document, the likeliest
 */
export function candidateTargetsOf(element) {
  const elements = allElements();
  const offered = locatorsFor(element);
  const targets = offered.filter(({ locator }) => {
    const best = locator ? bestMatchesOf(locator, elements) : [];
    return best.length === 1 && best[0] === element;
  });
  const selector = parent === self && element.getRootNode() === document ? selectorFor(element) : null;
  if (selector) targets.push({ target: selector, locator: null });
  if (targets.length > 0) return { targets, unique: true };
  return { targets: [offered[0] ?? { target: element.localName, locator: null }], unique: false };
}

/**
 * @param {Element} element
 * @returns {Candidate[]}
 */
function locatorsFor(element) {
  const role = roleOf(element);
  const hasRole = role !== 'generic' && role !== 'none';
  const isField = element.matches('input, select, textarea') || isEditingHost(element);
  /** @type {Candidate[]} */
  const offered = [];
  /** @type {(text: string, make: (sought: Sought, quoted: string) => Candidate) => void} */
  const offer = (text, make) => {
    if (!text || text.includes(SECRET_MASK)) return;
    const start = [...text].slice(0, LONGEST_RECORDED_NAME).join('');
    offered.push(make({ text: start, whole: start === text }, start === text ? JSON.stringify(text) : start));
  };
  if (hasRole) {
    offer(nameOf(element), (name) => ({
      target: `role=${role}[name${name.whole ? '' : '*'}=${JSON.stringify(name.text)}]`,
      locator: { by: 'role', role, name },
    }));
  }
  offer(nameOf(element, 'generic'), (sought, quoted) => ({ target: `label=${quoted}`, locator: { by: 'label', sought } }));
  if (!isField) {
    offer(contentTextOf(element), (sought, quoted) => ({ target: `text=${quoted}`, locator: { by: 'text', sought } }));
  }
  if (hasRole) offered.push({ target: `role=${role}`, locator: { by: 'role', role, name: null } });
  return offered;
}

/**
 * The elements of this document between which a locator could not choose.
 * @param {Locator} locator
 * @param {Element[]} elements
 * @returns {Element[]}
 */
function bestMatchesOf(locator, elements) {
  const matches = matchesOf(locator, elements).filter(({ fit }) => fit !== FIT.none);
  const bestFit = matches.reduce((least, { fit }) => Math.min(least, fit), FIT.none);
  const best = [...new Set(matches.filter(({ fit }) => fit === bestFit).map(({ element }) => element))];
  const modals = elements.filter((element) => element.matches(':modal, [aria-modal=true]') && element.checkVisibility());
  const reachable = best.filter((element) => isWithinReach(element, modals));
  return reachable.length > 0 ? reachable : best;
}

/**
 * A selector of the element alone: by an attribute, or else by its place below the nearest ancestor that has one.
 * @param {Element} element
 * @returns {string}
 */
function selectorFor(element) {
  const tag = CSS.escape(element.localName);
  for (const name of STABLE_ATTRIBUTES) {
    const value = element.getAttribute(name);
    // A text field's `value` attribute may follow what is typed.
    const isTyped = name === 'value' && !element.matches('button, [type=checkbox], [type=radio], [type=submit]');
    if (!value || isTyped || value.length > LONGEST_RECORDED_NAME || maskSecrets(value) !== value) continue;
    if (name === 'id' ? GENERATED_ID.test(value) : /[?\p{Cc}]/u.test(value)) continue;
    const selector = name === 'id' ? `#${CSS.escape(value)}` : `${tag}[${name}=${JSON.stringify(value)}]`;
    if (document.querySelectorAll(selector).length === 1) return selector;
  }
  const above = element.parentElement;
  if (!above || element === document.body) return tag;
  const alike = [...above.children].filter((sibling) => sibling.localName === element.localName);
  return `${selectorFor(above)} > ${tag}${alike.length > 1 ? `:nth-of-type(${alike.indexOf(element) + 1})` : ''}`;
}

/**
 * @param {Locator} locator
 * @returns {boolean} whether this document has something that the locator could mean just as well
 */
export function hasRival(locator) {
  const isRival = (/** @type {Match} */ { element, fit }) => fit === FIT.exact && isWithinReach(element, []);
  return innerWidth > 1 && innerHeight > 1 && matchesOf(locator, allElements()).some(isRival);
}
