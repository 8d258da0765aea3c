// Notices a list, a grid or an editor that draws only a part of its content.

import { allowsScrolling, clippersOf } from '../dom/geometry.js';
import { roleOf } from '../dom/roles.js';
import { flatContains, flatParent } from '../dom/tree.js';
import { countCanvasTexts } from './canvas-text.js';
import { BOUNDLESS_PX } from './scroller.js';
import { isMonospace } from './spacing.js';

/** @import * as Calls from '../calls.js' */
/** @import { Surveyed } from '../dom/survey.js' */

/** @typedef {Calls.PartlyDrawn & { kind: 'editor' | 'grid' | 'list' }} PartlyDrawn */

/** Such a list is always placed or sized by script. */
const PLACED_BY_SCRIPT = '[style*=height], [style*=padding], [style*=top], [style*=translate]';
const MOST_LISTS_MEASURED = 200;

/**
 * Has the reply say what a reading of the scope lacks.
 * @param {Element} scope
 * @param {Surveyed} page
 */
export function noteUnreadParts(scope, { roots, collected, omitted }) {
  omitted.canvas_texts = countCanvasTexts(scope, roots);
  for (const { concealed } of collected.values()) omitted.concealed += concealed;
  omitted.partial = [...findVirtualLists(scope, roots)].flatMap(([list, part]) => {
    const [, found] = [...collected].find(([element]) => flatContains(element, list)) ?? [];
    if (!found) return part;
    const drawn = found.rows.length + found.headerRows.length;
    return found.isComplete ? [] : { kind: part.kind, drawn, total: Math.max(part.total, drawn), scrolled: true };
  });
}

/**
 * @param {Element} scope
 * @param {ParentNode[]} roots the document, then its shadow roots
 * @returns {Map<Element, PartlyDrawn>} those inside the scope or around it
 */
export function findVirtualLists(scope, roots) {
  /** @type {(selector: string) => Element[]} */
  const all = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  const declaring = [...all('[aria-rowcount]'), ...all('[aria-setsize]').flatMap((item) => listOf(item) ?? [])];
  const placed = all(PLACED_BY_SCRIPT).flatMap((element) => [element, element.parentElement, element.firstElementChild, element.nextElementSibling]);
  const lists = [...new Set(placed)].filter((list) => list && list.childElementCount > 1).slice(0, MOST_LISTS_MEASURED);
  /** @type {Map<Element, PartlyDrawn>} */
  const found = new Map();
  for (const list of /** @type {Set<Element>} */ (new Set([...declaring, ...lists]))) {
    const isKnown = [...found.keys()].some((other) => other.contains(list) || list.contains(other));
    if (isKnown || !(flatContains(scope, list) || flatContains(list, scope)) || !list.checkVisibility()) continue;
    const part = declaredPartOf(list) ?? measuredPartOf(list);
    if (part) found.set(list, part);
  }
  return found;
}

/**
 * @param {Element} item
 * @returns {Element | null} the element that holds it and its peers, each of which may have a wrapper
 */
function listOf({ parentElement: parent }) {
  return parent?.childElementCount === 1 && parent.nextElementSibling?.localName === parent.localName ? parent.parentElement : parent;
}

/**
 * @param {Element} list
 * @returns {number | null} how many rows it says it has
 */
export function declaredCountOf(list) {
  const item = list.querySelector(':scope > [aria-setsize], :scope > * > [aria-setsize]:only-child');
  const count = parseInt(list.getAttribute('aria-rowcount') ?? item?.getAttribute('aria-setsize') ?? '');
  return count > 0 ? count : null;
}

/**
 * @param {Element} list
 * @returns {PartlyDrawn | null}
 */
function declaredPartOf(list) {
  const total = declaredCountOf(list);
  if (total === null) return null;
  if (!list.hasAttribute('aria-rowcount')) {
    // The items of one set may lie in several groups.
    const drawn = (list.parentElement ?? list).querySelectorAll(`[aria-setsize="${total}"]`).length;
    return total > drawn ? { kind: 'list', drawn, total } : null;
  }
  // A grid with pinned columns draws each row in several pieces.
  const drawn = new Set([...list.querySelectorAll('tr, [role=row]')].map((row) => row.ariaRowIndex ?? row)).size;
  const lacksColumns = sidewaysScrollerOf(list) !== null;
  return total > drawn || lacksColumns ? { kind: 'grid', drawn, total, ...(lacksColumns && { lacks_columns: true }) } : null;
}

/**
 * @param {Element} grid
 * @returns {Element | null} the box that scrolls to the columns which the grid declares and does not draw
 */
export function sidewaysScrollerOf(grid) {
  const cells = [...grid.querySelectorAll('[aria-colindex]')];
  const lacksColumns = new Set(cells.map((cell) => cell.ariaColIndex)).size < Number(grid.ariaColCount);
  if (cells.length === 0 || !lacksColumns) return null;
  const scrollsSideways = (/** @type {Element} */ box) => box.scrollWidth > box.clientWidth + 1 && allowsScrolling(getComputedStyle(box).overflowX);
  const rows = new Set(cells.flatMap((cell) => (roleOf(cell) === 'columnheader' ? [] : (cell.parentElement ?? []))));
  const samples = [...Map.groupBy(rows, (row) => row.parentElement).values()].map(([row]) => row);
  return samples.flatMap(clippersOf).find(scrollsSideways) ?? null;
}

/**
 * Goes by the room that the page leaves empty for the rows that it does not draw.
 * @param {Element} list
 * @returns {PartlyDrawn | null}
 */
function measuredPartOf(list) {
  const children = [...list.children].map((child) => ({ child, box: child.getBoundingClientRect() })).filter(({ box }) => box.height > 0);
  const isFilled = (/** @type {Element} */ child) => child.textContent.trim() !== '' || child.querySelector('br, img, input') !== null;
  const rows = children.filter(({ child }) => isFilled(child));
  // The numbers beside an editor's lines are drawn in step with them.
  if (list.closest('[aria-hidden=true]') && !/\p{L}/u.test(list.textContent)) return null;
  if (rows.length < 3 || rows.some(({ child }) => child.localName !== rows[0].child.localName)) return null;
  const rowHeight = rows.map(({ box }) => box.height).sort((a, b) => a - b)[rows.length >> 1];
  const [top, bottom] = [Math.min(...rows.map(({ box }) => box.top)), Math.max(...rows.map(({ box }) => box.bottom))];
  const isSpacer = (/** @type {{ child: Element, box: DOMRect }} */ { child, box }) => !isFilled(child) && box.height > rowHeight * 1.5 && child.matches('[style*=height]');
  const gaps = children.filter((entry) => isSpacer(entry) && entry.box.top >= top && entry.box.bottom <= bottom);
  const drawnHeight = gaps.reduce((height, { box }) => height - box.height, bottom - top);

  const [clipper] = [list, ...clippersOf(list)].filter((box) => getComputedStyle(box).overflowY !== 'visible' && box.clientHeight < BOUNDLESS_PX && box.scrollHeight > box.clientHeight + 1);
  const view = Math.min(clipper?.clientHeight ?? Infinity, innerHeight);
  // A short list in a tall box is merely short.
  if (drawnHeight < view - 2 * rowHeight && !(drawnHeight >= view / 2 && rows.every(({ child }) => child.matches(PLACED_BY_SCRIPT)))) return null;
  const isEditor = list instanceof HTMLElement && list.isContentEditable;
  // An editor leaves room to scroll past its last line.
  const room = isEditor ? children.filter(isSpacer).reduce((sum, { box }) => sum + box.height, drawnHeight) : roomFor(list, children.some(isSpacer));
  if (room - drawnHeight < 2 * rowHeight + 40) return null;
  const kind = isEditor || isMonospace(getComputedStyle(rows[0].child)) ? 'editor' : roleOf(rows[0].child) === 'row' ? 'grid' : 'list';
  return { kind, drawn: rows.length, total: Math.round((rows.length * room) / drawnHeight) };
}

/**
 * @param {Element} list
 * @param {boolean} hasSpacers
 * @returns {number} the greatest height that a script has set aside for the list, or that can be scrolled through
 */
function roomFor(list, hasSpacers) {
  let room = hasSpacers ? list.getBoundingClientRect().height : 0;
  const length = list.textContent.length;
  /** @type {Element | null} */
  let box = list;
  for (let level = 0; box && box !== document.body && level < 5 && box.textContent.length <= length * 1.2 + 60; level++) {
    const scrolls = allowsScrolling(getComputedStyle(box).overflowY) && box.scrollHeight > box.clientHeight + 1;
    const isSized = /(^|[\s;])(height|min-height|padding[\w-]*): ?[\d.]+px/.test(box.getAttribute('style') ?? '');
    const height = scrolls ? box.scrollHeight : isSized ? box.getBoundingClientRect().height : 0;
    if (height < BOUNDLESS_PX || scrolls) room = Math.max(room, height);
    if (scrolls) break;
    box = flatParent(box);
  }
  return room;
}
