// Choosing among options: in a `<select>`, and in the list of an ARIA combobox or listbox.

import { elementOf, handleOf, Refusal, rememberedElementOf } from '../core.js';
import { drawnBoxesOf } from '../dom/geometry.js';
import { describe, nameOf, oneLine, shorten } from '../dom/names.js';
import { roleOf } from '../dom/roles.js';
import { allElements, flatClosest, flatContains, isElementNode, referencedBy } from '../dom/tree.js';
import { checkedStateOf } from '../see/controls.js';
import { aimAt, isOutOfUse, requireEnabled } from './aim.js';
import { carrierOf, chipsOf, chosenLabelsOf, faceTextOf, isCarrierSelect, REMOVER_SELECTOR, takesSeveral, widgetBoxOf, widgetFor } from './chosen.js';
import { conditionsAfterFocus, requireCondition } from './conditions.js';
import { beginEntry, keepEntry } from './entered.js';
import { announceFocus, focusTargetOf } from './focus.js';
import { announcePicked, armScriptGuard } from './stand-in.js';
import { nextFrame } from './turns.js';
import { isTextField, shownValueOf, successorOf } from './values.js';

/** @import * as Calls from '../calls.js' */

const MOST_OPTIONS_LISTED = 20;

/**
 * @param {Element} option
 * @returns {string}
 */
export function optionLabelOf(option) {
  if (option instanceof HTMLOptionElement) return oneLine(option.label);
  // A tag's Remove button, and a hint that CSS adds, are no part of it.
  const parts = [...option.childNodes].filter((part) => !(isElementNode(part) && part.matches(`button, ${REMOVER_SELECTOR}`)));
  const [name, text] = [nameOf(option, 'option'), oneLine(parts.map((part) => part.textContent).join(''))];
  return text && name.startsWith(`${text} `) && !option.matches('[aria-label], [aria-labelledby]') ? text : name;
}

/**
 * @param {Element} option
 * @returns {string | null}
 */
function optionValueOf(option) {
  return option instanceof HTMLOptionElement ? option.value : (option.getAttribute('data-value') ?? option.getAttribute('value'));
}

/**
 * The one option with that value, or else with that label.
 * @template {Element} T
 * @param {Element} list
 * @param {T[]} options
 * @param {string} wanted
 * @returns {T}
 */
function optionNamed(list, options, wanted) {
  const byValue = options.filter((option) => optionValueOf(option) === wanted);
  const matches = byValue.length > 0 ? byValue : options.filter((option) => optionLabelOf(option) === oneLine(wanted));
  const usable = matches.filter((option) => !isOutOfUse(option) && !option.hasAttribute('hidden'));
  /** @type {(some: T[]) => { value: string | null, label: string }[]} */
  const listed = (some) => some.slice(0, MOST_OPTIONS_LISTED).map((option) => ({ value: optionValueOf(option), label: optionLabelOf(option) }));
  const name = JSON.stringify(wanted);
  if (byValue.length === 0 && new Set(usable.map((option) => optionValueOf(option) ?? option)).size > 1) {
    throw new Refusal('target_ambiguous', `${describe(list)} has several options ${name}: give a value`, { options: listed(usable) });
  }
  if (usable.length > 0) return usable[0];
  if (matches.length > 0) throw new Refusal('target_disabled', `the option ${name} of ${describe(list)} is disabled`);
  const labels = listed(options).map(({ label }) => JSON.stringify(label));
  const more = options.length > labels.length ? ` and ${options.length - labels.length} more` : '';
  const message = `${describe(list)} has no option ${name}${labels.length > 0 ? `, only ${labels.join(', ')}${more}` : ''}`;
  throw new Refusal('no_such_option', message, { options: listed(options) });
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} values
 * @returns {HTMLOptionElement[]}
 */
function nativeChoiceOf(select, values) {
  if (values.length > 1 && !select.multiple) throw new Refusal('value_not_accepted', `${describe(select)} takes one option`);
  return values.map((value) => optionNamed(select, [...select.options], value));
}

/**
 * The options that an ARIA combobox or listbox has now. A combobox that names no list has those on show.
 * @param {Element} widget
 * @returns {Element[]}
 */
export function ariaOptionsOf(widget) {
  const named = ['aria-controls', 'aria-owns'].flatMap((attribute) => referencedBy(widget, attribute));
  const options = allElements().filter((element) => element.matches('[role=option]'));
  const own = options.filter((option) => [widget, ...named].some((list) => flatContains(list, option)));
  if (own.length > 0 || named.length > 0 || widget.getAttribute('aria-expanded') !== 'true') return own;
  // A list that is always on show is a control of its own, and not this one's pop-up.
  const floats = (/** @type {Element} */ outer) => /absolute|fixed/.test(getComputedStyle(outer).position);
  return options.filter((option) => drawnBoxesOf(option).length > 0 && flatClosest(option, floats));
}

/**
 * @param {Element} option
 * @returns {boolean}
 */
export function isChosenOption(option) {
  return option.matches('[aria-selected=true], [aria-checked=true]');
}

/**
 * @param {Element} widget
 * @param {string} value
 * @returns {string} the label of the option that the value names
 */
function labelFor(widget, value) {
  const options = [...(carrierOf(widget)?.options ?? []), ...ariaOptionsOf(widget)];
  const option = options.find((candidate) => optionValueOf(candidate) === value);
  return option ? optionLabelOf(option) : oneLine(value);
}

/**
 * Refuses unless the box, a frame after its click, is as wanted.
 * @param {Calls.RequireChecked} args
 */
export async function requireChecked({ handle, wanted }) {
  await nextFrame();
  const clicked = rememberedElementOf(handle);
  const named = clicked instanceof HTMLLabelElement ? (clicked.control ?? clicked) : clicked;
  const box = named && successorOf(named);
  if (!box) throw new Refusal('stale_ref', 'the box is no longer in the page');
  if (checkedStateOf(box) !== wanted) throw new Refusal('state_mismatch', `${describe(box)} was clicked, and did not change`);
  keepEntry(named);
}

/**
 * Aims at the list, and says what kind it is.
 * @param {Calls.AimForSelect} args
 * @returns {Calls.Sighting<Calls.List>}
 */
export function aimForSelect({ handle, values }) {
  const list = widgetFor(focusTargetOf(elementOf(handle)));
  const native = list instanceof HTMLSelectElement;
  const popsUp = roleOf(list) === 'combobox' || list.matches('[aria-haspopup=listbox], [role=listbox][aria-expanded]');
  if (!native && !popsUp && roleOf(list) !== 'listbox') throw new Refusal('wrong_target', `${describe(list)} is not a list of options`);
  if (list instanceof HTMLInputElement && list.list) throw new Refusal('wrong_target', `${describe(list)} takes any text: use \`fill\``);
  const aim = aimAt(list, { use: 'keys' });
  const searchable = isTextField(list) && !list.readOnly;
  if (native) nativeChoiceOf(list, values);
  else {
    // What can be known without opening the list is refused without opening it.
    const options = searchable ? [] : ariaOptionsOf(list);
    const chosen = chosenLabelsOf(list) ?? [];
    for (const value of options.length > 0 ? values : []) if (!chosen.includes(labelFor(list, value))) optionNamed(list, options, value);
    const single = options.length > 0 && !takesSeveral(list);
    if (single && values.length > 1) throw new Refusal('value_not_accepted', `${describe(list)} takes one option`);
  }
  beginEntry(list);
  return { ...aim, list: handleOf(list), kind: native ? 'native' : searchable ? 'search' : popsUp ? 'popup' : 'list' };
}

/** @param {Calls.GuardSelect} args */
export function guardSelect({ handle, values, conditions }) {
  const select = /** @type {HTMLSelectElement} */ (elementOf(handle));
  conditions.forEach(requireCondition);
  select.focus({ preventScroll: true });
  announceFocus();
  /** @type {HTMLOptionElement[]} */
  let chosen = [];
  const check = () => {
    requireEnabled(elementOf(handle));
    chosen = nativeChoiceOf(select, values);
  };
  const act = () => {
    for (const option of select.options) if (select.multiple || chosen.includes(option)) option.selected = chosen.includes(option);
    announcePicked(select);
  };
  const conclude = async () => {
    await nextFrame();
    const successor = successorOf(select);
    if (!(successor instanceof HTMLSelectElement)) return null;
    const held = [...successor.selectedOptions];
    /** @type {(options: HTMLOptionElement[]) => string} */
    const valuesOf = (options) => JSON.stringify([...new Set(options.map((option) => option.value))].sort());
    const selected = held.map((option) => shownValueOf(select, optionLabelOf(option)));
    if (valuesOf(held) !== valuesOf(chosen)) {
      throw new Refusal('state_mismatch', `the page set ${describe(select)} to ${JSON.stringify(selected)}`, { actual: selected });
    }
    const face = isCarrierSelect(successor) ? faceTextOf(widgetBoxOf(successor)) : null;
    if (face !== null && !held.every((option) => face.includes(optionLabelOf(option)))) {
      throw new Refusal('state_mismatch', `${describe(select)} is hidden, and what is drawn for it still shows ${JSON.stringify(shorten(face, 80))}`);
    }
    keepEntry(select);
    return selected;
  };
  return armScriptGuard({ conditions: conditionsAfterFocus(conditions), check, act, conclude });
}

/**
 * Whether the list is open, and whether it holds the value already, so that a click might take that out.
 * @param {Calls.AriaListState} args
 */
export function ariaListState({ handle, value }) {
  const widget = elementOf(handle);
  const expanded = widget.getAttribute('aria-expanded');
  const open = expanded === null ? ariaOptionsOf(widget).some((option) => drawnBoxesOf(option).length > 0) : expanded === 'true';
  const label = labelFor(widget, value);
  return { open, label, held: (takesSeveral(widget) || carrierOf(widget) !== undefined) && (chosenLabelsOf(widget) ?? []).includes(label) };
}

/** @param {Calls.FindAriaOption} args */
export function ariaOption({ handle, value }) {
  const widget = elementOf(handle);
  const option = optionNamed(widget, ariaOptionsOf(widget), value);
  const label = optionLabelOf(option);
  return { option: handleOf(option), label, kept: takesSeveral(widget) && (chosenLabelsOf(widget) ?? []).includes(label) };
}

/**
 * Refuses unless the widget shows that it has taken the option.
 * @param {Calls.RequireChosen} args
 */
export function requireChosen({ handle, label }) {
  const widget = elementOf(handle);
  const [options, chosen] = [ariaOptionsOf(widget), chosenLabelsOf(widget)];
  const closed = widget.ariaExpanded === 'false' || options.every((option) => drawnBoxesOf(option).length === 0);
  const isMarked = options.some((option) => isChosenOption(option) && optionLabelOf(option) === label);
  if (chosen?.includes(label) ?? (closed && (isMarked || faceTextOf(widget).includes(label)))) return;
  if (!chosen && isMarked && faceTextOf(widget).includes(label)) return;
  throw new Refusal('state_mismatch', `${describe(widget)} does not show ${JSON.stringify(label)} as chosen`);
}

/**
 * What to click to take out one choice that is not wanted, if there is one.
 * @param {Calls.SurplusChoice} args
 */
export function surplusChoice({ handle, labels }) {
  const widget = elementOf(handle);
  const surplus = (chosenLabelsOf(widget) ?? []).filter((label) => !labels.includes(label));
  const chip = chipsOf(widget).find(({ label }) => surplus.includes(label));
  const options = carrierOf(widget) ? [] : ariaOptionsOf(widget).filter((option) => drawnBoxesOf(option).length > 0);
  const remover = chip?.remover ?? options.find((option) => surplus.includes(optionLabelOf(option)));
  return remover && takesSeveral(widget) ? handleOf(remover) : null;
}

/**
 * Gives all that is chosen, and refuses unless that is just what was wanted.
 * @param {Calls.RequireOnlyChosen} args
 */
export function requireOnlyChosen({ handle, labels }) {
  const widget = elementOf(handle);
  const shown = labels.filter((label) => labels.length === 1 || faceTextOf(widget).includes(label));
  const chosen = chosenLabelsOf(widget) ?? shown;
  if (chosen.some((label) => !labels.includes(label)) || labels.some((label) => !chosen.includes(label))) {
    throw new Refusal('state_mismatch', `${describe(widget)} holds ${JSON.stringify(chosen)}`, { actual: chosen });
  }
  if (widget.ariaExpanded !== 'true' || carrierOf(widget)) keepEntry(widget);
  return chosen;
}
