// Lets the snapshot of a large page skip what lies off the screen and beyond the reply's budget.

import { elementsStyledBy } from '../dom/sheets.js';
import { flatParent } from '../dom/tree.js';
import { isFixed } from './layers.js';

/** @import { ItemDetails, ItemList, Place } from './items.js' */

/** A smaller page is walked whole. */
export const FEWEST_ELEMENTS_TO_SKIP = 5000;

/**
 * @param {ParentNode[]} roots the document, then its shadow roots
 * @returns {Element[] | null} all that can be fixed, unless the style sheets cannot tell
 */
function candidatesForFixed(roots) {
  const ruled = elementsStyledBy((style) => !/^(|absolute|relative|static|sticky)$/.test(style.getPropertyValue('position')), roots);
  return ruled && [...ruled, ...document.querySelectorAll('dialog, :fullscreen')];
}

export class OffScreenSkipper {
  /** Elements that hold something fixed, which shows wherever they lie themselves. @type {Set<Element>} */
  #holdersOfFixed = new Set();
  /** A placeholder for each skipped stretch. It counts elements, until `estimateLines` turns that into lines. @type {ItemDetails[]} */
  #gaps = [];
  #elementCount;

  /**
   * @param {number} enough characters of text after the last thing that is on screen
   * @param {Element[]} elements all of the document's
   * @param {ParentNode[]} roots
   */
  constructor(enough, elements, roots) {
    this.enough = enough;
    this.#elementCount = elements.length;
    for (const element of candidatesForFixed(roots) ?? elements) {
      // A fixed element has no `offsetParent`, which is far cheaper to read than its style.
      if (/** @type {HTMLElement} */ (element).offsetParent !== null || !element.checkVisibility() || !isFixed(element)) continue;
      for (let /** @type {Element | null} */ holder = element; holder; holder = flatParent(holder)) this.#holdersOfFixed.add(holder);
    }
  }

  /**
   * Adds a placeholder to the list, if the element can be skipped.
   * @param {Element} element a block that lies off the screen
   * @param {Place} place
   * @param {ItemList} list
   * @returns {boolean}
   */
  skips(element, place, list) {
    // A box without height often holds popups, which are positioned on the screen.
    if (list.charactersSinceScreen < this.enough || this.#holdersOfFixed.has(element) || element.clientHeight === 0) return false;
    list.flush();
    let gap = list.items.at(-1)?.[5];
    if (!gap?.unread) {
      gap = { unread: 0 };
      this.#gaps.push(gap);
      list.push({ ...place, offScreen: true }, 'unread', '…', 0, gap);
    }
    gap.unread = Number(gap.unread) + 1 + element.getElementsByTagName('*').length;
    return true;
  }

  /** @param {number} lines how many the rest of the page made */
  estimateLines(lines) {
    const walked = this.#gaps.reduce((count, gap) => count - Number(gap.unread), this.#elementCount);
    for (const gap of this.#gaps) gap.unread = Math.ceil((Number(gap.unread) * lines) / walked);
  }
}
