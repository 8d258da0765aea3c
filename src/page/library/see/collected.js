// Keeps the rows that scrolling through virtual lists has found, until the reading that they are for.

/** @import { PartlyDrawn } from './partial.js' */

/**
 * @typedef {object} CollectedRow
 * @property {string[]} cells of a grid's row, by column; for any other row, its one text
 * @property {Map<string, string>} [fields] of an item, for `extract`
 * @property {string} text as the DOM has it, by which the row is found again
 * @property {number} position in the scrolled content
 * @property {boolean} [isDrawn] whether it is in the page, now that the list has been put back
 * @property {number} [distance] how far the wheel must turn to bring it to the middle of the view
 *
 * @typedef {object} Collected
 * @property {PartlyDrawn['kind']} kind
 * @property {string[][]} headerRows
 * @property {CollectedRow[]} rows
 * @property {Element} rowParent
 * @property {boolean} isComplete
 * @property {number} concealed how many texts were left out because no person can see them
 */

/** By the list's element, or for a grid by its table. @type {Map<Element, Collected>} */
const collectedLists = new Map();

/**
 * @param {Element} list
 * @param {Collected} collected
 */
export function keepCollected(list, collected) {
  collectedLists.set(list, collected);
}

/**
 * @param {boolean} isWanted
 * @returns {Map<Element, Collected>} none unless they are wanted, since they are of an earlier moment
 */
export function collectedRows(isWanted) {
  return isWanted ? collectedLists : new Map();
}

export function forgetCollected() {
  collectedLists.clear();
}
