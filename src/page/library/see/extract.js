// Finds the data in a page, a table or a run of similar items, and gives it as rows.

import { oneLine } from '../dom/names.js';
import { roleOf, wordSet } from '../dom/roles.js';
import { maskSecrets } from '../dom/secrets.js';
import { isShownFrame, survey } from '../dom/survey.js';
import { flatChildren, isElementNode } from '../dom/tree.js';
import { ROW_SELECTOR } from '../meaning/owners.js';
import { areaOf } from './layout.js';
import { CELL_ROLES } from './outline.js';
import { noteUnreadParts } from './partial.js';
import { isMonospace } from './spacing.js';
import { layOutTable, plainTextOf, rectangleOf, TABLE_ROLES, tableParts } from './tables.js';
import { scopeElement, walkRendered } from './walk.js';

/** @import * as Calls from '../calls.js' */
/** @import { Surveyed } from '../dom/survey.js' */
/** @import { Legibility } from './legibility.js' */

const HOLDS_NO_DATA = 'nav, select, svg, [role=menubar], [role=navigation], [role=tablist], [role=toolbar]';

/** @typedef {Calls.Extraction} Extraction */

/**
 * @param {Element[]} elements
 * @param {Surveyed} page
 * @returns {Extraction | null} the table with the most cells
 */
function extractTable(elements, { legibility, collected }) {
  const tables = elements.filter((element) => TABLE_ROLES.has(roleOf(element)) && !isLayoutTable(element));
  const table = greatest(tables, (candidate) => collected.get(candidate)?.rows.flatMap(({ cells }) => cells).length ?? tableParts(candidate, CELL_ROLES).length);
  if (!table) return null;
  const declared = parseInt(table.getAttribute('aria-rowcount') ?? '');
  const scrolled = collected.get(table);
  const isPartial = scrolled ? !scrolled.isComplete && declared > 0 : declared > tableParts(table, wordSet('row')).length;
  const texts = scrolled ? rectangleOf(scrolled.headerRows, scrolled.rows.map(({ cells }) => cells)) : layOutTable(table, (cell) => plainTextOf(cell, legibility));
  return { kind: 'table', ...texts, declared_rows: isPartial ? declared : undefined };
}

/**
 * @param {Element} table
 * @returns {boolean}
 */
export function isLayoutTable(table) {
  return table instanceof HTMLTableElement && !table.rows[0]?.querySelector(':scope > th') && table.querySelector('table') !== null;
}

/**
 * @param {Element[]} elements
 * @param {Legibility} legibility
 * @returns {Extraction | null} the run of similar siblings that holds the most
 */
function extractItems(elements, legibility) {
  const drawings = elements.filter(isDrawnByPage);
  const outside = (/** @type {Element} */ element) => (element !== elements[0] && element.closest(HOLDS_NO_DATA)) || drawings.some((drawing) => drawing.contains(element));
  const runs = elements.filter((element) => element.childElementCount > 1 && !outside(element)).map(similarChildren).filter(looksLikeItems);
  // The square root favours many short items over a few long ones, such as the columns of a layout.
  const run = greatest(runs, (items) => items.reduce((sum, item) => sum + Math.sqrt(oneLine(item.textContent).length), 0));
  /** @type {(some: Element[]) => number} */
  const sizeOf = (some) => some.map(areaOf).reduce((sum, { width, height }) => sum + width * height, 0);
  // On a page that is mostly a canvas or a terminal, repeated elements are only its toolbars.
  if (!run || drawings.some((drawing) => sizeOf([drawing]) > sizeOf(run) / (run.some((item) => item.contains(drawing)) ? 2 : 1))) return null;
  return tabulate(run.map((item) => fieldsOf(item, legibility)));
}

/**
 * @param {Map<string, string>[]} records
 * @returns {Extraction | null} null if they have no field in common
 */
function tabulate(records) {
  const items = records.filter((fields) => fields.size > 0);
  const headers = [...new Set(items.flatMap((fields) => [...fields.keys()]))];
  const isShared = (/** @type {string} */ header) => items.filter((fields) => fields.has(header)).length > Math.max(items.length / 2, 1);
  if (!headers.some(isShared)) return null;
  return { kind: 'items', headers, rows: items.map((fields) => headers.map((header) => fields.get(header) ?? '')) };
}

/**
 * Whether similar siblings are records, and not lines of text, buttons or the columns of a layout.
 * @param {Element[]} run
 * @returns {boolean}
 */
function looksLikeItems(run) {
  const [first] = run;
  if (run.length < 2 || first.matches('p, button, script, [role=button]')) return false;
  if (first.matches(`${ROW_SELECTOR}, article, a, dd`)) return true;
  /** @type {(item: Element) => string} */
  const shapeOf = (item) => [...new Set([...item.children].map((child) => child.localName))].slice(0, 2).join();
  const shapes = Map.groupBy(run, shapeOf);
  const [commonest] = [...shapes].sort(([, a], [, b]) => b.length - a.length);
  const isMarked = first.classList.length > 0;
  return commonest[1].length > run.length / 2 && (run.length > 2 || isMarked) && (isMarked || commonest[0] !== '' || run.length > 3);
}

/**
 * @param {Element} element
 * @returns {boolean} whether it is a canvas, or its children are the lines of a terminal or an editor
 */
function isDrawnByPage(element) {
  const line = element.childElementCount > 2 ? element.firstElementChild : null;
  if (!line || line.matches(ROW_SELECTOR) || line.querySelector('a, button')) return element.localName === 'canvas';
  const style = getComputedStyle(line);
  return isMonospace(style) && style.whiteSpace !== 'normal';
}

/**
 * @param {Element} parent
 * @returns {Element[]} the largest set of visible children with one tag and a class in common
 */
function similarChildren(parent) {
  const children = flatChildren(parent).filter(isElementNode).filter((child) => child.checkVisibility());
  /** @type {Map<string, Element[]>} */
  const kinds = new Map();
  for (const child of children) {
    const marks = child.matches('li, article') || child.classList.length === 0 ? [''] : child.classList;
    for (const mark of marks) {
      const kind = `${child.localName}.${mark}`;
      if (!kinds.get(kind)?.push(child)) kinds.set(kind, [child]);
    }
  }
  return greatest([...kinds.values()], (kind) => kind.length) ?? [];
}

/**
 * @param {Element} item
 * @param {Legibility} legibility
 * @returns {Map<string, string>} its texts, first link and first image, named after how the page marks them
 */
export function fieldsOf(item, legibility) {
  /** @type {Map<string, string>} */
  const fields = new Map();
  walkRendered(item, { name: 'text', taken: false }, {
    enter(element, look, outer) {
      if (element instanceof HTMLAnchorElement && element.href && !fields.has('url')) fields.set('url', maskSecrets(element.href));
      if (element instanceof HTMLImageElement && /^https?:/.test(element.src) && !fields.has('image')) fields.set('image', element.src);
      if (outer.taken) return outer;
      const name = element === item || outer.name === 'title' ? outer.name : (fieldName(element) ?? outer.name);
      const isLeaf = element.matches('input, select, textarea') || flatChildren(element).some(isWrittenText);
      const text = isLeaf && look.visible ? plainTextOf(element, legibility) : '';
      if (text || (isLeaf && look.visible && element.matches('input, select, textarea'))) {
        let free = name;
        for (let n = 2; fields.has(free); n++) free = `${name}_${n}`;
        fields.set(free, text);
      }
      return { name, taken: isLeaf };
    },
    text() {},
    leave() {},
  });
  return fields;
}

/**
 * @param {Node} node
 * @returns {boolean}
 */
export function isWrittenText(node) {
  return node.nodeType === Node.TEXT_NODE && /[\p{L}\p{N}\p{Sc}]/u.test(node.nodeValue ?? '');
}

/**
 * @param {Element} element
 * @returns {string | undefined}
 */
function fieldName(element) {
  const declared = element.getAttribute('itemprop') ?? element.getAttribute('name');
  if (declared) return declared;
  if (roleOf(element) === 'heading') return 'title';
  return element.classList[0] ?? (element.matches('time, button, address') ? element.localName : undefined);
}

/**
 * @template T
 * @param {T[]} candidates
 * @param {(candidate: T) => number} sizeOf
 * @returns {T | undefined} the first of the greatest size, if that is above zero
 */
function greatest(candidates, sizeOf) {
  const sizes = candidates.map(sizeOf);
  const most = sizes.reduce((a, b) => Math.max(a, b), 0);
  return most > 0 ? candidates[sizes.indexOf(most)] : undefined;
}

export const extract = survey((/** @type {Calls.Extract} */ { scope }, page) => {
  const root = scopeElement(scope);
  /** @type {Element[]} */
  const elements = [];
  walkRendered(root, true, { enter: (element) => elements.push(element) > 0, text() {}, leave() {} });
  page.frames.push(...elements.filter(isShownFrame));
  noteUnreadParts(root, page);
  const scrolled = greatest([...page.collected.values()].filter(({ kind }) => kind === 'list'), ({ rows }) => rows.length);
  const table = extractTable(TABLE_ROLES.has(roleOf(root)) ? [root] : elements, page);
  return table ?? (scrolled && tabulate(scrolled.rows.flatMap(({ fields }) => fields ?? []))) ?? extractItems(elements, page.legibility);
});
