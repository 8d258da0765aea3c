// The options of a list: which elements they are, what they are called, and which of them a value names.

import { isOutOfUse } from '../act/aim.js';
import { Refusal } from '../core.js';
import { describe, nameOf, oneLine } from '../dom/names.js';
import { flatClosest, flatContains, flatParent, isElementNode } from '../dom/tree.js';
import { elementsIn, hasBox, textNodesIn, textsIn } from './parts.js';

/** @typedef {{ value: string | null, label: string }} Listed An option, as a refusal lists it. */

export const OPTION_SELECTOR = '[role=option], [role^=menuitem], [role=treeitem]';
export const REMOVER_SELECTOR = '[aria-label^=remove i], [title^=remove i], [aria-label^=deselect i]';
/** What a list without roles makes its options of. */
const ITEM_SELECTOR = '[data-value], a[href], button, label';
const MOST_OPTIONS_LISTED = 20;

/**
 * @param {Element} option
 * @returns {string}
 */
export function optionLabelOf(option) {
  if (option instanceof HTMLOptionElement) return oneLine(option.label);
  // A tag's Remove button, and a hint or a tick that CSS adds, are no part of it.
  const parts = [...option.childNodes].filter((part) => (isElementNode(part) ? !part.matches(`button, ${REMOVER_SELECTOR}`) : part instanceof Text));
  const [name, text] = [nameOf(option, 'option'), oneLine(parts.map((part) => part.textContent).join(''))];
  return text && name.includes(text) && !option.matches('[aria-label], [aria-labelledby]') ? text : name || text;
}

/**
 * @param {Element} option
 * @returns {string | null}
 */
export function optionValueOf(option) {
  return option instanceof HTMLOptionElement ? option.value : (option.getAttribute('data-value') ?? option.getAttribute('value'));
}

/**
 * The options that are drawn in an open list. Where none has an option's role, they are its links, its buttons or its rows.
 * @param {Element} list
 * @returns {Element[]}
 */
export function drawnOptionsIn(list) {
  const elements = elementsIn(list);
  const declared = elements.filter((element) => element.matches(OPTION_SELECTOR) && hasBox(element));
  if (declared.length > 0) return declared;
  const texts = textNodesIn(list, (inner) => inner.matches(OPTION_SELECTOR));
  const items = elements.filter((element) => element.matches(ITEM_SELECTOR) && hasBox(element) && !element.parentElement?.closest('a[href], button, label'));
  // A lone button, such as "Add", may stand below rows that are nothing but text.
  if (items.length > 0 && 2 * texts.filter((text) => items.some((item) => item.contains(text))).length >= texts.length) return items;
  const holder = texts.length > 0 && flatClosest(flatParent(texts[0]), (outer) => texts.every((text) => flatContains(outer, /** @type {Element} */ (flatParent(text)))));
  if (!holder) return [];
  const rows = [...holder.children].filter((row) => hasBox(row) && texts.some((text) => row.contains(text)));
  // A single row is itself what holds all the text.
  return rows.length > 1 && !texts.some((text) => text.parentNode === holder) ? rows : [holder];
}

/**
 * @param {Element} option
 * @returns {boolean | null} whether it is ticked, or null if it has nothing to tick
 */
export function tickOf(option) {
  const box = option.querySelector('input[type=checkbox], input[type=radio]');
  if (option.ariaChecked !== null) return option.ariaChecked === 'true';
  if (box instanceof HTMLInputElement) return box.checked;
  return option.classList.contains('checked') || null;
}

/**
 * @param {Element} option
 * @returns {boolean} in the popup of a single choice, this may only mean that it is highlighted
 */
export function isMarked(option) {
  return tickOf(option) ?? option.ariaSelected === 'true';
}

/**
 * @param {Element} option
 * @returns {Listed}
 */
export function listed(option) {
  return { value: optionValueOf(option), label: optionLabelOf(option) };
}

/**
 * The one option with that value, or else with that label.
 * @template {Element} T
 * @param {Element} widget
 * @param {T[]} options
 * @param {string} wanted
 * @returns {T | undefined}
 */
export function optionNamed(widget, options, wanted) {
  const byValue = options.filter((option) => optionValueOf(option) === wanted);
  const matches = byValue.length > 0 ? byValue : optionsLabelled(options, oneLine(wanted));
  const usable = matches.filter((option) => !isOutOfUse(option) && !option.hasAttribute('hidden'));
  const name = JSON.stringify(wanted);
  if (byValue.length === 0 && new Set(usable.map((option) => optionValueOf(option) ?? option)).size > 1) {
    const options = usable.slice(0, MOST_OPTIONS_LISTED).map(listed);
    throw new Refusal('target_ambiguous', `${describe(widget)} has several options ${name}: give a value`, { options });
  }
  if (usable.length === 0 && matches.length > 0) throw new Refusal('target_disabled', `the option ${name} of ${describe(widget)} is disabled`);
  return usable[0];
}

/**
 * @template {Element} T
 * @param {T[]} options
 * @param {string} label
 * @returns {T[]} those with the label, or else those that have it above a description or as their name in a snapshot
 */
function optionsLabelled(options, label) {
  const whole = options.filter((option) => optionLabelOf(option) === label);
  const isAlsoCalled = (/** @type {Element} */ option) => (option.textContent.includes(label) ? firstLineOf(option) : nameOf(option, 'option')) === label;
  return whole.length > 0 ? whole : options.filter(isAlsoCalled);
}

/**
 * @param {Element} option
 * @returns {string}
 */
export function firstLineOf(option) {
  const text = option instanceof HTMLElement && textsIn(option).length > 1 ? option.innerText : '';
  return oneLine(text.trim().split('\n')[0]) || optionLabelOf(option);
}

/**
 * @param {Element} widget
 * @param {string} wanted
 * @param {Listed[]} seen
 * @param {boolean} isAll whether the list is known to have no other options
 * @returns {Refusal}
 */
export function noSuchOption(widget, wanted, seen, isAll) {
  const options = seen.slice(0, MOST_OPTIONS_LISTED);
  const more = seen.length > options.length ? ` and ${seen.length - options.length} more` : '';
  const labels = options.map(({ label }) => JSON.stringify(label)).join(', ') + more;
  const [what, name] = [describe(widget), JSON.stringify(wanted)];
  if (isAll) return new Refusal('no_such_option', `${what} has no option ${name}${labels && `, only ${labels}`}`, { options });
  return new Refusal('no_such_option', `${what} offered no option ${name}${labels && `; it showed ${labels}, and may have others`}`, { options, partial: true });
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} wanted
 * @returns {HTMLOptionElement}
 */
export function nativeOptionNamed(select, wanted) {
  const option = optionNamed(select, [...select.options], wanted);
  if (!option) throw noSuchOption(select, wanted, [...select.options].map(listed), true);
  return option;
}
