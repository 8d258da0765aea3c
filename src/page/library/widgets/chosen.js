// The parts of a list widget that show what is chosen: a hidden `<select>`, chips, or the text on its face.

import { isTextField } from '../act/values.js';
import { ancestorsOf, frameOf, isOutlined } from '../dom/faces.js';
import { drawnBoxesOf } from '../dom/geometry.js';
import { oneLine } from '../dom/names.js';
import { roleOf } from '../dom/roles.js';
import { flatContains } from '../dom/tree.js';
import { drawnOptionsIn, isMarked, OPTION_SELECTOR, optionLabelOf, REMOVER_SELECTOR } from './options.js';
import { elementsIn, floats, hasBox, textsIn } from './parts.js';

const WIDGET_SELECTOR = '[role=combobox], [role=listbox], [aria-haspopup=listbox]';
/** Text in a widget that is not its value. */
const CAPTION_SELECTOR = 'label, legend, [aria-live], [role=log], [role=status], [role=alert]';

/**
 * @param {Element} select
 * @returns {boolean} whether it only carries the value of something that is drawn in its place
 */
export function isCarrierSelect(select) {
  if (select.localName !== 'select') return false;
  // A transparent one that takes the pointer is the control itself, laid over its own picture.
  const { opacity, pointerEvents } = getComputedStyle(select);
  return (opacity === '0' && pointerEvents === 'none') || drawnBoxesOf(select).every(({ width, height }) => Math.min(width, height) <= 2);
}

/**
 * @param {Element} element
 * @returns {boolean} whether it is a dropdown without a role, which holds its own menu of values
 */
export function holdsMenu(element) {
  return [...element.children].some((child) => floats(child) && child.querySelector(`[data-value], ${OPTION_SELECTOR}`) !== null);
}

/**
 * The element to operate for a list: the widget that is drawn for a hidden `<select>`, that the element is a part of,
 * or that it is the only wrapper of.
 * @param {HTMLElement} named
 * @returns {HTMLElement}
 */
export function widgetFor(named) {
  /** @type {(candidates: (Element | null | undefined)[]) => HTMLElement} */
  const firstDrawn = (candidates) => /** @type {HTMLElement} */ (candidates.find((widget) => widget && drawnBoxesOf(widget).length > 0) ?? named);
  const around = [named.parentElement?.closest('[role=combobox]'), ancestorsOf(named, 1).find(holdsMenu)];
  if (isCarrierSelect(named)) {
    const beside = [named.nextElementSibling, named.previousElementSibling];
    return firstDrawn([named.closest(WIDGET_SELECTOR), ...around, ...beside.map((box) => (box?.matches(WIDGET_SELECTOR) ? box : box?.querySelector(WIDGET_SELECTOR)))]);
  }
  if (named.matches('select, [role=combobox], [aria-haspopup]') || holdsMenu(named)) return named;
  const inner = named.matches('html, body') ? [] : named.querySelectorAll('[role=combobox], input[aria-haspopup=listbox]');
  return firstDrawn([...around, inner.length === 1 ? inner[0] : null]);
}

/**
 * @param {Element} widget
 * @returns {Element} the largest box around it that holds no other field
 */
export function widgetBoxOf(widget) {
  let box = widget;
  for (const outer of ancestorsOf(widget)) {
    const fields = outer.querySelectorAll('input, select, textarea, [role=combobox], form');
    const isOther = (/** @type {Element} */ field) => !box.contains(field) && !field.contains(box) && drawnBoxesOf(field).length > 0 && !isCarrierSelect(field);
    if (outer.matches('form') || [...fields].some(isOther)) break;
    box = outer;
  }
  return box;
}

/**
 * @param {Element} widget
 * @returns {HTMLSelectElement | undefined}
 */
export function carrierOf(widget) {
  const selects = [widget, ...ancestorsOf(widget)].flatMap((box) => [...box.querySelectorAll(':scope > select'), box.previousElementSibling, box.nextElementSibling]);
  return [...selects, ...widget.querySelectorAll('select')].filter((select) => select instanceof HTMLSelectElement).find((select) => widgetFor(select) === widget);
}

/**
 * @param {Element} widget
 * @returns {Element} the box in which it shows its value. A search box often stays empty, with the choice drawn beside it.
 */
function valueBoxOf(widget) {
  return isTextField(widget) ? frameOf(widget) : widget;
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isOpenList(element) {
  return element.matches(`[role=listbox], [role=menu], ${OPTION_SELECTOR}`) || (floats(element) && element.querySelector('[data-value]') !== null);
}

/**
 * The tags by which a multiple choice shows what it holds.
 * @param {Element} widget
 * @returns {{ label: string, remover: Element }[]}
 */
export function chipsOf(widget) {
  const isIcon = (/** @type {Element} */ part) => /^[×✕✖x]?$/.test(part.textContent.trim()) && part.getBoundingClientRect().width <= 32 && !part.matches('img, input');
  const isPlainChip = (/** @type {Element} */ part) => isOutlined(part) && !floats(part) && !part.matches(CAPTION_SELECTOR) && !part.querySelector('input');
  const box = valueBoxOf(widget);
  const unnamed = elementsIn(box).filter((part) => hasBox(part) && isPlainChip(part) && !ancestorsOf(part, 8).some((outer) => flatContains(box, outer) && isOpenList(outer)));
  const removers = [...widgetBoxOf(widget).querySelectorAll(REMOVER_SELECTOR), ...unnamed.flatMap((chip) => [...chip.children].findLast(isIcon) ?? [])];
  const byChip = new Map(removers.toReversed().map((remover) => [remover.parentElement, remover]));
  return [...byChip].toReversed().flatMap(([chip, remover]) => {
    const label = chip && oneLine(textsIn(chip, (part) => part === remover).join(' '));
    return label && !chip?.contains(widget) && drawnBoxesOf(remover).length > 0 ? [{ label, remover }] : [];
  });
}

/**
 * @param {Element} widget
 * @returns {string[] | null} the labels of all that is chosen, if the widget keeps a list of that while it is closed
 */
export function chosenLabelsOf(widget) {
  const carrier = carrierOf(widget);
  if (carrier) return [...carrier.selectedOptions].filter((option) => option.value !== '').map(optionLabelOf);
  const chips = chipsOf(widget);
  if (chips.length > 0) return chips.map(({ label }) => label);
  return roleOf(widget) === 'listbox' ? drawnOptionsIn(widget).filter(isMarked).map(optionLabelOf) : null;
}

/**
 * @param {Element} box
 * @returns {string[]} the texts in it, leaving out captions and open lists
 */
export function valueTextsIn(box) {
  return textsIn(box, (inner) => inner.matches(CAPTION_SELECTOR) || isOpenList(inner));
}

/**
 * @param {Element} widget
 * @returns {string[]} the texts on its face, without what is typed there
 */
export function faceTextsOf(widget) {
  return valueTextsIn(valueBoxOf(widget));
}

/**
 * @param {Element} widget
 * @returns {string} what a closed widget shows
 */
export function faceTextOf(widget) {
  return oneLine([isTextField(widget) ? widget.value : '', ...faceTextsOf(widget)].join(' '));
}
