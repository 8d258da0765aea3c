// Collects all rows of a document's virtual lists for `read`, `extract` or `find`, and puts the lists back.

import { lifetime } from '../core.js';
import { clippersOf } from '../dom/geometry.js';
import { roleOf, wordSet } from '../dom/roles.js';
import { isSecret } from '../dom/secrets.js';
import { allElements, flatClosest, flatContains, flatParent } from '../dom/tree.js';
import { forgetCollected, keepCollected } from './collected.js';
import { fieldsOf } from './extract.js';
import { pageScroller } from './layout.js';
import { Legibility } from './legibility.js';
import { markdownCellOf, markdownOf } from './markdown.js';
import { CELL_ROLES } from './outline.js';
import { declaredCountOf, findVirtualLists, sidewaysScrollerOf } from './partial.js';
import { drawnTextOf } from './spacing.js';
import { fillCells, isHeaderRow, plainTextOf, TABLE_ROLES, tableParts } from './tables.js';
import { VirtualList } from './virtual-list.js';
import { scopeElement } from './walk.js';

/** @import * as Calls from '../calls.js' */
/** @import { Collected, CollectedRow } from './collected.js' */
/** @import { PartlyDrawn } from './partial.js' */
/** @import { DrawnRow } from './virtual-list.js' */

const MOST_ROWS = 10_000;

/** Stops the scrolling that is under way. */
let running = new AbortController();

/** @param {Calls.ScrollThrough} args */
export async function scrollThrough({ scope, reading, for_ms }) {
  stopScrollingThrough();
  const own = (running = new AbortController());
  // The person has the say over a page that they start to use.
  const options = { capture: true, passive: true, signal: own.signal };
  for (const type of ['wheel', 'pointerdown', 'keydown']) addEventListener(type, (event) => event.isTrusted && own.abort(), options);
  const root = scopeElement(scope);
  /** @type {ParentNode[]} */
  const roots = [document];
  allElements(roots);
  const lists = [...findVirtualLists(root, roots)].filter(([list, { kind }]) => flatContains(root, list) && !(reading === 'data' && kind === 'editor'));
  const end = performance.now() + for_ms;
  for (const [index, [element, part]] of lists.entries()) {
    const deadline = performance.now() + (end - performance.now()) / (lists.length - index);
    await collect(element, part, reading, () => performance.now() < deadline && !own.signal.aborted && !lifetime.signal.aborted);
  }
  own.abort();
}

export function stopScrollingThrough() {
  running.abort();
  forgetCollected();
}

/**
 * @param {Element} element
 * @param {PartlyDrawn} part
 * @param {Calls.Reading} reading
 * @param {() => boolean} hasTime
 */
async function collect(element, part, reading, hasTime) {
  const table = part.kind === 'grid' ? flatClosest(element, (box) => TABLE_ROLES.has(roleOf(box))) : null;
  const list = new VirtualList(table ?? element, part.kind === 'grid' && !table ? 'list' : part.kind);
  const drawn = list.drawnRows();
  if (drawn.length === 0 || !hasTime()) return;
  const sideways = table && sidewaysScrollerOf(table);
  const { above, below } = list.roomAround(drawn);
  // The other rows of a grid with pages are not reached by scrolling.
  if (!sideways && above + below < drawn[0].bottom - drawn[0].top) return;

  /** @type {Collected} */
  const collected = { kind: list.kind, headerRows: [], rows: [], rowParent: element, isComplete: true, concealed: 0 };
  const putBack = noteScrollAround(list, sideways);
  // Of a list that is too long to read whole, the part from where it stands is read, so that `wheel` leads to the rest.
  const startsAtTop = part.total <= MOST_ROWS;
  const start = list.scroller.offset();
  try {
    // Some editors draw nothing new while they are out of view.
    if (list.scroller.box !== pageScroller()) list.scroller.box.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    for (const left of sideways ? columnStopsOf(sideways) : [0]) {
      sideways?.scrollTo({ left, behavior: 'instant' });
      await (startsAtTop ? list.scrollToStart() : list.scroller.scrollTo(start));
      await list.settle();
      collected.isComplete &&= list.drawsFirstRow();
      if (table) readHeaderRows(table, collected, reading);
      let count = 0;
      const take = (/** @type {DrawnRow} */ row) => count < MOST_ROWS && readRow(row, count++, collected, reading);
      const cameToEnd = await list.readDown(take, () => hasTime() && count < MOST_ROWS);
      collected.isComplete &&= cameToEnd;
      if (!hasTime()) break;
    }
  } finally {
    await putBack();
  }
  const declared = declaredCountOf(element);
  const isShort = declared !== null && collected.rows.length + collected.headerRows.length < declared;
  collected.isComplete &&= startsAtTop && list.isTrustworthy && !isShort;
  placeRows(list, collected, reading);
  keepCollected(table ?? element, collected);
}

/**
 * @param {VirtualList} list
 * @param {Element | null} sideways
 * @returns {() => Promise<void>} puts the list, and all that scrolls around it, back where they are now
 */
function noteScrollAround(list, sideways) {
  const boxes = [...(sideways ? [sideways] : []), ...clippersOf(list.scroller.box), pageScroller()];
  const positions = boxes.map((box) => ({ box, left: box.scrollLeft, top: box.scrollTop }));
  const offset = list.scroller.offset();
  return async () => {
    await list.scroller.scrollTo(offset);
    await list.settle();
    // A list that measures its rows as it draws them may have shifted its position meanwhile.
    if (Math.abs(list.scroller.offset() - offset) >= 1) await list.scroller.scrollTo(offset);
    for (const { box, left, top } of positions) box.scrollTo({ left, top, behavior: 'instant' });
    if (sideways) await list.settle();
  };
}

/**
 * @param {Element} box
 * @returns {number[]} scroll positions from which, together, every column is in view
 */
function columnStopsOf({ clientWidth, scrollWidth }) {
  // Pinned columns may cover a part of the view.
  const step = Math.max(clientWidth * 0.75, 50);
  return Array.from({ length: Math.ceil((scrollWidth - clientWidth) / step) + 1 }, (_, index) => index * step);
}

/**
 * @param {Calls.Reading} reading
 * @param {Legibility} legibility
 * @returns {(cell: Element) => string}
 */
function cellReader(reading, legibility) {
  return (cell) => (reading === 'markdown' ? markdownCellOf(cell, legibility) : plainTextOf(cell, legibility));
}

/**
 * @param {Element} table
 * @param {Collected} collected
 * @param {Calls.Reading} reading
 */
function readHeaderRows(table, { headerRows }, reading) {
  const rows = tableParts(table, wordSet('row')).filter((row) => isHeaderRow(row, tableParts(row, CELL_ROLES)));
  [...Map.groupBy(rows, (row) => row.ariaRowIndex ?? row).values()].forEach((elements, index) => {
    fillCells((headerRows[index] ??= []), elements, cellReader(reading, new Legibility()));
  });
}

/**
 * @param {DrawnRow} drawn
 * @param {number} index a grid is gone through once for each screenful of columns, and its rows then gain cells
 * @param {Collected} collected
 * @param {Calls.Reading} reading
 */
function readRow({ elements, text, position }, index, collected, reading) {
  const row = (collected.rows[index] ??= { cells: [], text, position });
  const [[element], legibility] = [elements, new Legibility()];
  for (const field of element.querySelectorAll('input')) isSecret(field);
  if (collected.kind === 'grid') fillCells(row.cells, elements, cellReader(reading, legibility));
  else if (collected.kind === 'editor') row.cells = [drawnTextOf(element, legibility) ?? ''];
  else if (reading === 'data') row.fields = fieldsOf(element, legibility);
  else row.cells = [reading === 'markdown' ? markdownOf(element, legibility) : plainTextOf(element, legibility)];
  collected.concealed += legibility.concealed.size;
}

/**
 * Notes which rows are in the page now, and how far away the others are. Adds drawn rows that time did not reach.
 * @param {VirtualList} list
 * @param {Collected} collected
 * @param {Calls.Reading} reading
 */
function placeRows(list, collected, reading) {
  const { rows } = collected;
  const drawn = list.drawnRows();
  const reached = rows.at(-1)?.position ?? -Infinity;
  if (!collected.isComplete) for (const row of drawn.filter(({ position }) => position > reached + 1)) readRow(row, rows.length, collected, reading);
  for (const { text, position, top, bottom } of drawn) {
    const distance = (/** @type {CollectedRow} */ row) => Math.abs(row.position - position);
    const candidates = rows.filter((row) => !row.isDrawn && (row.text === text || distance(row) < (bottom - top) / 2));
    const [same] = candidates.sort((a, b) => Number(b.text === text) - Number(a.text === text) || distance(a) - distance(b));
    if (same) same.isDrawn = true;
  }
  const view = list.scroller.view();
  const middle = list.scroller.offset() + (view.bottom - view.top) / 2;
  if (list.scroller.isNative) for (const row of rows) row.distance = Math.round(row.position - middle);
  const sample = drawn[drawn.length >> 1]?.elements.at(-1);
  collected.rowParent = (sample && flatParent(sample)) ?? collected.rowParent;
}
