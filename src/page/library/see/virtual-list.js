// Scrolls through a list, a grid or an editor that draws only the rows in view, and hands over each row once.
//
// Nothing says which row is which: nodes are reused, texts repeat, and positions shift as rows get measured. So each
// step keeps the last row of the step before in view, finds it again, and takes the rows below it.

import { nextFrame } from '../act/turns.js';
import { wordSet } from '../dom/roles.js';
import { flatClosest, flatParent } from '../dom/tree.js';
import { pageScroller } from './layout.js';
import { CELL_ROLES } from './outline.js';
import { BOUNDLESS_PX, scrollerOf } from './scroller.js';
import { isHeaderRow, tableParts } from './tables.js';

/** @import { PartlyDrawn } from './partial.js' */

/**
 * @typedef {object} DrawnRow
 * @property {Element[]} elements several where a grid draws its pinned columns apart from the others
 * @property {string} text
 * @property {number} top in the viewport
 * @property {number} bottom
 * @property {number} position in the scrolled content
 */

/** How long a list is given to draw rows for which it has left room. It may have to fetch them. */
const LONGEST_LOADING_MS = 2000;
/** Rows that stay the same for this many frames are taken to be complete. */
const FRAMES_AT_REST = 3;
/** Rows that are further apart have others missing between them. */
const WIDEST_GAP_PX = 40;
const PLACEHOLDER_TEXT = /^(loading|scrolling)\b|^(…|\.\.\.)$/i;

export class VirtualList {
  /** False once a row has been taken that may have been a placeholder. */
  isTrustworthy = true;
  /** Whether to wait for rows that look unfinished. One wait in vain shows that this list's rows just look so. */
  #waitsForRows = true;

  /**
   * @param {Element} element the parent of the rows, or a grid
   * @param {PartlyDrawn['kind']} kind
   */
  constructor(element, kind) {
    this.element = element;
    this.kind = kind;
    const rows = this.#rowElements();
    this.scroller = scrollerOf(rows[rows.length >> 1] ?? element);
  }

  /** @returns {Element[]} */
  #rowElements() {
    if (this.kind === 'grid') return tableParts(this.element, wordSet('row')).filter((row) => hasContent(row) && !isHeaderRow(row, tableParts(row, CELL_ROLES)));
    // An editor's empty line holds a line break or an empty span. The spacers that stand for undrawn lines hold nothing.
    return [...this.element.children].filter((row) => (this.kind === 'editor' ? row.hasChildNodes() : hasContent(row)));
  }

  /** @returns {DrawnRow[]} from top to bottom */
  drawnRows() {
    const origin = this.scroller.view().top - this.scroller.offset();
    const boxes = this.#rowElements().map((element) => ({ element, box: element.getBoundingClientRect() })).filter(({ box }) => box.height > 0);
    boxes.sort((a, b) => Math.round(a.box.top - b.box.top) || a.box.left - b.box.left);
    const groups = Map.groupBy(boxes, ({ element, box }) => (element.ariaRowIndex ? `${element.ariaRowIndex} ${Math.round(box.top)}` : element));
    return [...groups.values()].map((group) => {
      const [elements, { top, bottom }] = [group.map(({ element }) => element), group[0].box];
      return { elements, text: elements.map((element) => element.textContent).join(''), top, bottom, position: top - origin };
    });
  }

  /**
   * @param {DrawnRow[]} rows
   * @returns {{ above: number, below: number }} how much room the page has left for more rows than these
   */
  roomAround(rows) {
    const [first, last] = [rows[0], rows[rows.length - 1]];
    const { box: scrolled } = this.scroller;
    const length = this.element.textContent.length;
    let [top, bottom] = [first.top, last.bottom];
    // A box with much other text is as tall as it is for the sake of that text.
    for (let box = flatParent(last.elements[0]); box && box.textContent.length <= length * 1.2 + 60; box = flatParent(box)) {
      const own = box.getBoundingClientRect();
      const isWhole = box === scrolled && this.scroller.isNative;
      const [start, height] = isWhole ? [this.scroller.view().top - box.scrollTop, box.scrollHeight] : [own.top, own.height];
      if (isWhole || height < BOUNDLESS_PX) [top, bottom] = [Math.min(top, start), Math.max(bottom, start + height)];
      if (box === scrolled) break;
    }
    return { above: first.top - top, below: bottom - last.bottom };
  }

  /**
   * @param {DrawnRow} row
   * @returns {boolean} whether the page has left room for more rows below it
   */
  hasRoomBelow(row) {
    const { top, bottom } = this.scroller.view();
    // An editor leaves room to scroll past its last line.
    return this.roomAround([row]).below > (this.kind === 'editor' ? bottom - top : 0) + row.bottom - row.top + WIDEST_GAP_PX;
  }

  async scrollToStart() {
    const [rows, { top, bottom }] = [this.drawnRows(), this.scroller.view()];
    if (rows.length === 0) return;
    const start = rows[0].position - this.roomAround(rows).above;
    await this.scroller.scrollTo(Math.max(start - (bottom - top) / 2, 0));
  }

  /** @returns {boolean} false if the page has left room for rows above the drawn ones, beyond what a heading needs */
  drawsFirstRow() {
    const [rows, { top, bottom }] = [this.drawnRows(), this.scroller.view()];
    return rows.length > 0 && this.roomAround(rows).above < Math.max((bottom - top) / 2, 2 * WIDEST_GAP_PX);
  }

  /** Waits until the list has drawn rows where it now stands, and they have stopped changing. */
  async settle() {
    const deadline = performance.now() + LONGEST_LOADING_MS;
    for (let resting = 0, last = ''; resting < FRAMES_AT_REST && performance.now() < deadline; ) {
      await nextFrame();
      const [rows, view] = [this.drawnRows(), this.scroller.view()];
      const isInView = rows.some(({ top, bottom }) => bottom > view.top && top < view.bottom);
      const now = rows.map(({ text, top }) => `${top} ${text}`).join();
      resting = now === last && (isInView || this.scroller.box === pageScroller()) ? resting + 1 : 0;
      last = now;
    }
  }

  /**
   * Scrolls down from where the list stands.
   * @param {(row: DrawnRow) => void} take
   * @param {() => boolean} mayGoOn
   * @returns {Promise<boolean>} whether it came to the end
   */
  async readDown(take, mayGoOn) {
    /** @type {DrawnRow | undefined} */
    let last;
    /** @type {DrawnRow[]} */
    let before = [];
    while (this.element.isConnected && mayGoOn()) {
      const fresh = await this.#awaitRowsAfter(last, before);
      if (fresh.length === 0) {
        const end = last && findAgain(last, this.drawnRows());
        return end !== undefined && !this.hasRoomBelow(end);
      }
      fresh.forEach(take);
      [last, before] = [fresh[fresh.length - 1], this.drawnRows()];
      const { top, bottom } = this.scroller.view();
      // The last row stays in view, as does the end of one that is taller than the view.
      const distance = Math.max(last.top - top, last.bottom - top - (bottom - top) / 2) - (this.scroller.isNative ? 0 : last.bottom - last.top);
      if (distance > 0) await this.scroller.scrollTo(this.scroller.offset() + distance, Math.max(distance / 2, 1));
    }
    return false;
  }

  /**
   * @param {DrawnRow | undefined} last
   * @param {DrawnRow[]} before the rows as they stood before the scroll
   * @returns {Promise<DrawnRow[]>} none at the end of the list
   */
  async #awaitRowsAfter(last, before) {
    const deadline = performance.now() + LONGEST_LOADING_MS;
    for (let resting = 0, seen = ''; ; await nextFrame()) {
      const rows = this.drawnRows().filter((row) => !isPinned(row, before));
      const again = last && findAgain(last, rows);
      const below = again ? rows.slice(rows.indexOf(again) + 1) : rows.filter((row) => !last || row.position > last.position + 1);
      const view = this.scroller.view();
      const run = this.#unbrokenRun(again, below, last !== undefined && !again);
      const end = run.at(-1) ?? again;
      const now = run.map(({ text }) => text).join();
      [resting, seen] = [now === seen ? resting + 1 : 0, now];
      const isFinished = !this.#waitsForRows || !this.#looksUnfinished(run, last);
      if (run.length > 0 && isFinished && (run[run.length - 1].bottom >= view.bottom - 1 || resting >= FRAMES_AT_REST)) return run;
      if (run.length === 0 && below.length === 0 && resting >= FRAMES_AT_REST && end && !this.hasRoomBelow(end)) return [];
      // A gap that lies in view and stays is part of the layout.
      const isBeyondGap = run.length === 0 && below.length > 0 && below[0].top < view.bottom;
      if (performance.now() < deadline && !(isBeyondGap && !this.#waitsForRows && resting >= FRAMES_AT_REST)) continue;
      const taken = isBeyondGap ? this.#unbrokenRun(undefined, below, false) : run;
      this.#waitsForRows = false;
      this.isTrustworthy &&= !taken.some(isPlaceholder);
      return taken;
    }
  }

  /**
   * A list may also keep a far row drawn, such as the one with the focus, which must wait for its turn.
   * @param {DrawnRow | undefined} last
   * @param {DrawnRow[]} below
   * @param {boolean} startsInView whether the first row must reach the top of the view
   * @returns {DrawnRow[]} the rows that follow without a gap
   */
  #unbrokenRun(last, below, startsInView) {
    const view = this.scroller.view();
    let reached = last?.bottom ?? (startsInView ? view.top : Infinity);
    const widestGap = (/** @type {DrawnRow} */ row) => Math.min(WIDEST_GAP_PX, (row.bottom - row.top) * 0.9);
    const end = below.findIndex((row, index) => {
      // Text that a box cuts off for good counts as unseen, so such a row is read once it is in view.
      const isCutOff = !this.scroller.isNative && index > 0 && row.bottom > view.bottom + 1;
      const isApart = row.top - reached > widestGap(row);
      reached = row.bottom;
      return isCutOff || isApart;
    });
    return end < 0 ? below : below.slice(0, end);
  }

  /**
   * @param {DrawnRow[]} rows
   * @param {DrawnRow | undefined} last
   * @returns {boolean}
   */
  #looksUnfinished(rows, last) {
    if (this.kind === 'editor') return false;
    const cellsOf = (/** @type {DrawnRow} */ row) => row.elements.reduce((count, element) => count + element.childElementCount, 0);
    const lacksCells = this.kind === 'grid' && last !== undefined && rows.some((row) => cellsOf(row) < cellsOf(rows[0]));
    return lacksCells || rows.some(isPlaceholder);
  }
}

/**
 * @param {Pick<DrawnRow, 'text' | 'position'> & { elements?: Element[] }} row as it was before a scroll
 * @param {DrawnRow[]} rows
 * @returns {DrawnRow | undefined}
 */
export function findAgain(row, rows) {
  const distance = (/** @type {DrawnRow} */ other) => Math.abs(other.position - row.position);
  const alike = rows.filter(({ text }) => text === row.text).sort((a, b) => distance(a) - distance(b));
  const isInPlace = (/** @type {DrawnRow} */ other) => distance(other) < (other.bottom - other.top) / 2;
  const isSameNode = (/** @type {DrawnRow} */ other) => other.elements[0] === row.elements?.[0];
  // A row whose text has changed, such as a ticking price, is still in its place.
  return alike.find(isInPlace) ?? alike.find(isSameNode) ?? alike[0] ?? rows.findLast(isInPlace);
}

/**
 * @param {DrawnRow} row
 * @param {DrawnRow[]} before
 * @returns {boolean} whether it has stayed where it was on the screen while the list scrolled, as a sticky heading does
 */
function isPinned(row, before) {
  const was = before.find(({ elements }) => elements[0] === row.elements[0]);
  const isSticky = () => flatClosest(row.elements[0], (box) => getComputedStyle(box).position === 'sticky') === row.elements[0];
  return was !== undefined && was.text === row.text && Math.abs(was.top - row.top) < 1 && Math.abs(was.position - row.position) >= 1 && (isSticky() || row.elements[0].ariaRowIndex !== null);
}

/** @param {DrawnRow} row */
function isPlaceholder({ elements, text }) {
  return PLACEHOLDER_TEXT.test(text.trim()) || elements[0].ariaBusy === 'true';
}

/** @param {Element} row */
function hasContent(row) {
  return row.textContent.trim() !== '' || row.querySelector('img, input') !== null;
}
