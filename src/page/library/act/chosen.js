// What a list widget has chosen. No one attribute says that: `aria-selected` often marks only the highlighted option.

import { drawnBoxesOf } from '../dom/geometry.js';
import { oneLine } from '../dom/names.js';
import { roleOf } from '../dom/roles.js';
import { flatClosest } from '../dom/tree.js';
import { ariaOptionsOf, isChosenOption, optionLabelOf } from './choices.js';
import { isTextField } from './values.js';

const WIDGET_SELECTOR = '[role=combobox], [role=listbox], [aria-haspopup=listbox]';
export const REMOVER_SELECTOR = '[aria-label^=remove i], [title^=remove i], [aria-label^=deselect i]';
/** How far a widget's parts lie from the element that has its role. */
const WIDGET_LEVELS = 4;

/**
 * @param {Element} select
 * @returns {boolean} whether it only carries the value of something that is drawn in its place
 */
export function isCarrierSelect(select) {
  if (select.localName !== 'select') return false;
  // A transparent one that takes the pointer is the control itself, laid over its own picture.
  const { opacity, pointerEvents } = getComputedStyle(select);
  return (opacity === '0' && pointerEvents === 'none') || drawnBoxesOf(select).every(({ width, height }) => width * height <= 4);
}

/**
 * The element to operate for a list: the widget that is drawn for a hidden `<select>`, or that a search box is part of.
 * @param {HTMLElement} named
 * @returns {HTMLElement}
 */
export function widgetFor(named) {
  if (!isCarrierSelect(named)) {
    const isPart = isTextField(named) && roleOf(named) !== 'combobox';
    return (isPart && named.closest('[role=combobox]')) || named;
  }
  const beside = [named.nextElementSibling, named.previousElementSibling];
  const widgets = [named.closest(WIDGET_SELECTOR), ...beside.map((box) => (box?.matches(WIDGET_SELECTOR) ? box : box?.querySelector(WIDGET_SELECTOR)))];
  return /** @type {HTMLElement} */ (widgets.find((widget) => widget && drawnBoxesOf(widget).length > 0) ?? named);
}

/**
 * @param {Element} widget
 * @returns {Element} the largest box around it that holds no other field
 */
export function widgetBoxOf(widget) {
  let box = widget;
  for (let level = 0; level < WIDGET_LEVELS; level++) {
    const outer = box.parentElement;
    const fields = outer?.querySelectorAll('input, select, textarea, [role=combobox], form') ?? [];
    if (!outer || outer.matches('body, form') || [...fields].some((field) => !box.contains(field) && drawnBoxesOf(field).length > 0 && !isCarrierSelect(field))) break;
    box = outer;
  }
  return box;
}

/**
 * @param {Element} widget
 * @returns {HTMLSelectElement | undefined}
 */
export function carrierOf(widget) {
  const box = widgetBoxOf(widget);
  const selects = [...box.querySelectorAll('select'), box.previousElementSibling, box.nextElementSibling];
  return selects.filter((select) => select instanceof HTMLSelectElement).find((select) => widgetFor(select) === widget);
}

/**
 * The tags by which a multiple choice shows what it holds.
 * @param {Element} widget
 * @returns {{ label: string, remover: Element }[]}
 */
export function chipsOf(widget) {
  return [...widgetBoxOf(widget).querySelectorAll(REMOVER_SELECTOR)].flatMap((remover) => {
    const parts = [...(remover.parentElement?.childNodes ?? [])].filter((part) => part !== remover);
    const label = oneLine(parts.map((part) => part.textContent).join(''));
    return label && !remover.parentElement?.contains(widget) && drawnBoxesOf(remover).length > 0 ? [{ label, remover }] : [];
  });
}

/**
 * @param {Element} widget
 * @returns {boolean} whether it allows a multiple choice
 */
export function takesSeveral(widget) {
  const isOneOfSeveral = (/** @type {Element} */ option) => flatClosest(option, (outer) => outer.ariaMultiSelectable === 'true') !== null;
  return carrierOf(widget)?.multiple ?? (ariaOptionsOf(widget).some(isOneOfSeveral) || chipsOf(widget).length > 1);
}

/**
 * @param {Element} widget
 * @returns {string[] | null} the labels of all that is chosen, if the widget keeps a list of that
 */
export function chosenLabelsOf(widget) {
  const carrier = carrierOf(widget);
  if (carrier) return [...carrier.selectedOptions].filter((option) => option.value !== '').map(optionLabelOf);
  const chips = chipsOf(widget);
  if (chips.length > 0) return chips.map(({ label }) => label);
  const options = ariaOptionsOf(widget);
  const marksChoice = options.length > 0 && (roleOf(widget) === 'listbox' || takesSeveral(widget));
  return marksChoice ? options.filter(isChosenOption).map(optionLabelOf) : null;
}

/**
 * @param {Element} widget
 * @returns {string} what a closed widget shows
 */
export function faceTextOf(widget) {
  // A search box often stays empty, and the choice is drawn beside it.
  const box = /** @type {HTMLElement} */ (isTextField(widget) ? widgetBoxOf(widget) : widget);
  return oneLine(`${isTextField(widget) ? widget.value : ''} ${box.innerText}`);
}
