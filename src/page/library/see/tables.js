// Lays out an HTML table or an ARIA grid as a rectangle of texts.

import { inputButtonName } from '../dom/names.js';
import { roleOf, wordSet } from '../dom/roles.js';
import { maskSecrets } from '../dom/secrets.js';
import { CHECKABLE_ROLES, checkedStateOf, shownValue } from './controls.js';
import { Legibility } from './legibility.js';
import { CELL_ROLES } from './outline.js';
import { codeTextOf, keptLinesOf, markKeptSpace } from './spacing.js';
import { walkRendered } from './walk.js';

export const TABLE_ROLES = wordSet('grid table treegrid');
const MOST_COLUMNS = 1000;

/**
 * The descendants with one of the roles, not looking inside them or inside nested tables.
 * @param {Element} parent
 * @param {Set<string>} roles
 * @returns {Element[]}
 */
export function tableParts(parent, roles) {
  /** @type {Element[]} */
  const parts = [];
  walkRendered(parent, true, {
    enter(element) {
      if (element === parent) return true;
      const role = roleOf(element);
      if (roles.has(role)) parts.push(element);
      return roles.has(role) || TABLE_ROLES.has(role) ? null : true;
    },
    text() {},
    leave() {},
  });
  return parts;
}

/**
 * @param {Element} cell
 * @param {'colspan' | 'rowspan'} attribute
 * @returns {number} NaN when it has none
 */
function spanOf(cell, attribute) {
  return parseInt(cell.getAttribute(attribute) ?? cell.getAttribute(`aria-${attribute}`) ?? '');
}

/**
 * A cell that spans several places fills each of them.
 * @param {Element} table
 * @param {(cell: Element) => string} textOf
 * @returns {{ headers: string[], rows: string[][] }} a header is empty where the table gives none
 */
export function layOutTable(table, textOf) {
  const rows = tableParts(table, wordSet('row'));
  const cellsByRow = rows.map((row) => tableParts(row, CELL_ROLES));
  /** @type {string[][]} */
  const grid = rows.map(() => []);
  cellsByRow.forEach((cells, top) => {
    let left = 0;
    for (const cell of cells) {
      left = Math.min(Math.max(left, (parseInt(cell.getAttribute('aria-colindex') ?? '') || 0) - 1), MOST_COLUMNS);
      while (grid[top][left] !== undefined) left++;
      const right = left + Math.min(Math.max(spanOf(cell, 'colspan') || 1, 1), MOST_COLUMNS);
      const rowSpan = spanOf(cell, 'rowspan');
      const bottom = rowSpan === 0 ? rows.length : Math.min(top + Math.max(rowSpan || 1, 1), rows.length);
      const text = textOf(cell);
      for (let y = top; y < bottom && (cell.matches('[aria-rowspan]') || rows[y].parentNode === rows[top].parentNode); y++) {
        for (let x = left; x < right; x++) grid[y][x] = text;
      }
      left = right;
    }
  });
  const firstData = rows.findIndex((row, y) => !isHeaderRow(row, cellsByRow[y]));
  return rectangleOf(grid.splice(0, firstData < 0 ? rows.length : firstData), grid);
}

/**
 * @param {string[][]} head the rows of headers, which are joined into one
 * @param {string[][]} body
 * @returns {{ headers: string[], rows: string[][] }} all of one width
 */
export function rectangleOf(head, body) {
  const width = [...head, ...body].reduce((widest, row) => Math.max(widest, row.length), 0);
  const headers = Array.from({ length: width }, (_, x) => [...new Set(head.map((row) => row[x]).filter(Boolean))].join(' / '));
  return { headers, rows: body.map((row) => Array.from({ length: width }, (_, x) => row[x] ?? '')) };
}

/**
 * Writes the cells that are drawn of one row of a virtual grid into their columns.
 * @param {string[]} texts
 * @param {Element[]} pieces the elements that make up the row
 * @param {(cell: Element) => string} textOf
 */
export function fillCells(texts, pieces, textOf) {
  let right = 0;
  for (const cell of pieces.flatMap((piece) => tableParts(piece, CELL_ROLES))) {
    const left = Math.min(Number(cell.ariaColIndex) > 0 ? Number(cell.ariaColIndex) - 1 : right, MOST_COLUMNS);
    right = left + Math.min(Math.max(spanOf(cell, 'colspan') || 1, 1), MOST_COLUMNS);
    const text = textOf(cell);
    for (let x = left; x < right; x++) texts[x] = text;
  }
}

/**
 * @param {Element} row
 * @param {Element[]} cells
 * @returns {boolean}
 */
export function isHeaderRow(row, cells) {
  if (row.parentElement?.localName === 'thead') return true;
  // The corner above the row headers is often an empty data cell.
  const isHeader = (/** @type {Element} */ cell) => roleOf(cell) === 'columnheader' || cell.matches('th:not([scope^=row])');
  const afterHead = row.parentElement?.previousElementSibling?.localName === 'thead';
  if (afterHead || cells.length === 0 || !cells.slice(1).every(isHeader)) return false;
  return isHeader(cells[0]) || (cells.length > 1 && !plainTextOf(cells[0], new Legibility()));
}

/**
 * The text that a person sees in an element, with its fields' values and its images' names. It is one line, unless the
 * page keeps line breaks in it.
 * @param {Element} root
 * @param {Legibility} legibility
 * @returns {string}
 */
export function plainTextOf(root, legibility) {
  const code = root.childElementCount > 1 && codeTextOf(root, legibility);
  if (code) return code;
  let text = '';
  walkRendered(root, { visible: true, gap: '', element: root, style: getComputedStyle(root) }, {
    enter(element, { display, visible, style }) {
      const scope = { element, visible, style, gap: display === 'inline' && element.localName !== 'br' ? '' : ' ' };
      text += scope.gap + (scope.visible ? markKeptSpace(standInText(element), style) : '');
      return scope;
    },
    text: (own, scope) => void (text += scope.visible ? markKeptSpace(legibility.inRunningText(own, scope.element, scope.style), scope.style) : ''),
    leave: (scope) => void (text += scope.gap),
  });
  return maskSecrets(keptLinesOf(text).join('\n'));
}

/**
 * What stands in running text for an element that shows something other than text.
 * @param {Element} element
 * @returns {string}
 */
export function standInText(element) {
  if (element instanceof HTMLImageElement) return element.alt;
  if (!element.matches('input, meter, progress, select, textarea')) return '';
  const role = roleOf(element);
  if (CHECKABLE_ROLES.has(role)) return checkedStateOf(element) === true ? '[x] ' : '[ ] ';
  return shownValue(element, role) || (element instanceof HTMLInputElement ? inputButtonName(element) : '');
}
