// The flat list of items, in reading order, of which the daemon's `snapshot` module makes text.

import { maskSecrets } from '../dom/secrets.js';
import { keptLinesOf } from './spacing.js';
import { isOnScreen } from './walk.js';

/** @import * as Calls from '../calls.js' */

/**
 * @typedef {Calls.ItemDetails} ItemDetails
 * @typedef {[depth: number, fork: number, role: string, name: string, id: number, details?: ItemDetails]} Item
 *   `fork` is the DOM level of the nearest ancestor shared with the item before; `id` is 0 where there is no ref.
 *
 * @typedef {object} Place Where in the page an item or a piece of text stands.
 * @property {Element} box the nearest element that has a box
 * @property {boolean} offScreen whether it is known to be, which spares measuring it
 * @property {number} depth among items
 * @property {number} level in the DOM
 * @property {boolean} isInline
 * @property {boolean} inRow
 * @property {string} namedText text that an enclosing item's name or value holds already, without its spacing
 */

/** A private-use character that marks the end of a cell in running text. */
const CELL_END = '\u{10fffd}';
/** A cell's blocks share their row's line, unless they run long, as in a table that is only there for layout. */
const LONGEST_ROW_TEXT = 300;

/**
 * @param {string} text
 * @returns {string} the text without what lays it out, for comparing
 */
export function withoutSpacing(text) {
  return text.replace(/\s+|~~|[\u{10fff0}-\u{10fffd}]/gu, '');
}

export class ItemList {
  /** @type {Item[]} */
  items = [];
  /** How many characters have been listed since the last item that is on screen. */
  charactersSinceScreen = 0;
  /** Text that has been met and is not an item yet. */
  #running = '';
  /** Where the running text began; null while it is blank. @type {{ place: Place, fork: number } | null} */
  #start = null;
  /** The shallowest DOM level passed since the last item or text. */
  #fork = 0;
  /** Whether the running text goes on in the line of the item before, so that its leading space is no indentation. */
  #isMidLine = false;

  /**
   * @param {Place} place
   * @param {string} role
   * @param {string} name
   * @param {number} id
   * @param {ItemDetails} details
   */
  push(place, role, name, id, details) {
    this.flush();
    this.#append([place.depth, this.#fork, role, name, id], details, place);
    this.#fork = place.level;
    this.#isMidLine = place.isInline;
  }

  /**
   * @param {string} text
   * @param {Place} place
   */
  addText(text, place) {
    this.#running += text;
    if (text === ' ' || !/[^\s\u{10fff0}-\u{10fff2}]/u.test(text)) return;
    this.#start ??= { place, fork: this.#fork };
    this.#fork = place.level;
  }

  /** @param {Place} place */
  breakLine(place) {
    if (place.inRow && this.#running.length < LONGEST_ROW_TEXT) this.#running += ' ';
    else this.flush();
    this.#isMidLine = false;
  }

  /** @param {number} firstItem how many items there were when the cell began */
  endCell(firstItem) {
    if (this.#start || this.items.length === firstItem) this.#running += CELL_END;
  }

  /** @param {number} level */
  ascendTo(level) {
    this.#fork = Math.min(this.#fork, level);
  }

  /** Makes the running text an item, or one for each line where lines matter. */
  flush() {
    const [start, running] = [this.#start, this.#running];
    this.#start = null;
    this.#running = '';
    if (!start || (start.place.namedText && start.place.namedText.includes(withoutSpacing(running)))) return;
    const { place } = start;
    const cells = (this.#isMidLine ? running.replace(/^[ \u{10fff0}]+/u, '') : running).trimEnd();
    const text = maskSecrets((cells.endsWith(CELL_END) ? cells.slice(0, -CELL_END.length) : cells).replaceAll(CELL_END, ' | '));
    keptLinesOf(text).forEach((line, index) => {
      this.#append([place.depth, index === 0 ? start.fork : place.level, 'text', line, 0], {}, place);
    });
  }

  /**
   * @param {Item} item
   * @param {ItemDetails} details
   * @param {Place} place
   */
  #append(item, details, place) {
    if (!place.offScreen && isOnScreen(place.box)) details.on_screen = true;
    this.charactersSinceScreen = details.on_screen ? 0 : this.charactersSinceScreen + item[3].length + (item[4] ? item[2].length + 8 : 3);
    if (Object.keys(details).length > 0) item[5] = details;
    this.items.push(item);
  }
}
