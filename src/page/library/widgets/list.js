// A combobox, a list box or a menu, for the length of one command: its popup, its options and its search box.

import { focusedControl } from '../act/focus.js';
import { isTextField } from '../act/values.js';
import { roleOf } from '../dom/roles.js';
import { flatClosest, flatContains } from '../dom/tree.js';
import { carrierOf, chipsOf, holdsMenu, widgetBoxOf } from './chosen.js';
import { drawnOptionsIn, isMarked, OPTION_SELECTOR, optionNamed, tickOf } from './options.js';
import { elementsIn, hasBox, textsIn } from './parts.js';
import { namedPopupsOf, Popup } from './popup.js';

/**
 * @param {Element} widget
 * @returns {boolean} whether it opens a list of options
 */
export function opensList(widget) {
  const popup = widget.getAttribute('aria-haspopup') ?? '';
  if (/^(listbox|menu|tree|true)$/.test(popup) || widget.matches(':is([role=listbox], [role=menu])[aria-expanded], input[aria-autocomplete=list]')) return true;
  return roleOf(widget) === 'combobox' || holdsMenu(widget);
}

/**
 * @param {Element} widget
 * @returns {boolean} also for what may open a list without saying so, if a click on it does no harm
 */
export function isList(widget) {
  return opensList(widget) || isOpenByItself(widget) || widget.matches('[aria-expanded], input[type=text i], input[type=search i], input:not([type])');
}

/**
 * @param {Element} widget
 * @returns {boolean} whether it is a list that is always on show
 */
function isOpenByItself(widget) {
  return !opensList(widget) && /^(listbox|menu)$/.test(roleOf(widget));
}

/**
 * The options that the widget has in the page now, drawn or not.
 * @param {Element} widget
 * @returns {Element[]}
 */
export function declaredOptionsOf(widget) {
  return [...new Set([widget, ...namedPopupsOf(widget)].flatMap(elementsIn))].filter((element) => element.matches(OPTION_SELECTOR));
}

/**
 * @param {Element | null} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
export function takesText(element) {
  return isTextField(element) && !element.readOnly && element.ariaReadOnly !== 'true' && element.inputMode !== 'none';
}

export class List {
  /** The search box, once this command has typed into it. @type {{ box: HTMLElement, before: string } | null} */
  search = null;
  #takesSeveral = false;

  /** @param {HTMLElement} widget */
  constructor(widget) {
    this.isAlwaysOpen = isOpenByItself(widget);
    this.popup = new Popup(widget, (box) => !box.matches('label, select') && (textsIn(box).length > 0 || box.querySelector('input') !== null));
  }

  /** @returns {HTMLElement} the widget, or the one that the page has drawn in its place */
  get widget() {
    return this.popup.widget;
  }

  /** @returns {Element | null} the box that holds the options, while it is open */
  box() {
    return this.isAlwaysOpen ? this.widget : this.popup.find();
  }

  /** @returns {Element[]} */
  options() {
    const box = this.box();
    return box ? drawnOptionsIn(box) : [];
  }

  /**
   * @param {string} value
   * @returns {Element | undefined}
   */
  optionFor(value) {
    return optionNamed(this.widget, this.options(), value);
  }

  /** @returns {HTMLInputElement | HTMLTextAreaElement | undefined} */
  searchBox() {
    const homes = [this.widget, this.box() ?? this.widget];
    const fields = [this.widget, focusedControl(), ...homes.flatMap(elementsIn)].filter(takesText);
    return fields.find((field) => field.checkVisibility({ visibilityProperty: true }) && homes.some((home) => flatContains(home, field)));
  }

  /** @returns {boolean} whether it says that options are on their way */
  isBusy() {
    const box = this.box();
    const parts = [widgetBoxOf(this.widget), box ?? this.widget].flatMap((home) => [home, ...elementsIn(home)]);
    const saysSo = box !== null && textsIn(box).some((text) => /^(loading|searching|fetching)\b/i.test(text));
    return saysSo || parts.some((part) => part.matches('[aria-busy=true], [role=progressbar]') && hasBox(part));
  }

  /** @returns {boolean} whether it has shown, at any time so far, that it allows a multiple choice */
  takesSeveral() {
    const options = this.options();
    const isOneOfSeveral = (/** @type {Element} */ option) =>
      option.matches('[role=menuitemcheckbox], :has(input[type=checkbox])') ||
      (tickOf(option) === true && option.ariaChecked === null && !option.querySelector('input')) ||
      flatClosest(option, (outer) => outer.ariaMultiSelectable === 'true') !== null;
    this.#takesSeveral ||= options.some(isOneOfSeveral) || options.filter(isMarked).length > 1 || chipsOf(this.widget).length > 1;
    return carrierOf(this.widget)?.multiple ?? this.#takesSeveral;
  }
}
