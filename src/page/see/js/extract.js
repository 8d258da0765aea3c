// Finds the data in a page, a table or a run of similar items, and gives it as rows.

const HOLDS_NO_DATA = 'nav, select, svg, [role=menubar], [role=navigation], [role=tablist], [role=toolbar]';

/** @typedef {{ kind: 'table' | 'items', headers: string[], rows: string[][], declared_rows?: number }} Extraction */

/**
 * @param {Element[]} elements
 * @returns {Extraction | null} the table with the most cells
 */
function extractTable(elements) {
  const tables = elements.filter((element) => TABLE_ROLES.has(roleOf(element)) && !isLayoutTable(element));
  const table = greatest(tables, (candidate) => tableParts(candidate, CELL_ROLES).length);
  if (!table) return null;
  const declared = parseInt(table.getAttribute('aria-rowcount') ?? '');
  const isPartial = declared > tableParts(table, wordSet('row')).length;
  return { kind: 'table', ...layOutTable(table, plainTextOf), declared_rows: isPartial ? declared : undefined };
}

/**
 * @param {Element} table
 * @returns {boolean}
 */
function isLayoutTable(table) {
  return table instanceof HTMLTableElement && !table.rows[0]?.querySelector(':scope > th') && table.querySelector('table') !== null;
}

/**
 * @param {Element[]} elements
 * @returns {Extraction | null} the run of similar siblings that holds the most
 */
function extractItems(elements) {
  const outside = (/** @type {Element} */ element) => element !== elements[0] && element.closest(HOLDS_NO_DATA);
  const runs = elements.filter((element) => element.childElementCount > 1 && !outside(element)).map(similarChildren).filter(looksLikeItems);
  // Many items count for more than long ones, or the page's columns would win.
  const weight = (/** @type {Element[]} */ run) =>
    run.length < 2 ? 0 : run.reduce((sum, item) => sum + Math.sqrt(oneLine(item.textContent).length), 0);
  const run = greatest(runs, weight);
  // What lies around a drawing or a terminal is only its frame.
  const sizeOf = (/** @type {Element[]} */ some) => some.map(areaOf).reduce((sum, { width, height }) => sum + width * height, 0);
  if (!run || sizeOf(elements.filter(isDrawnByPage)) > sizeOf(run)) return null;
  const items = run.map(fieldsOf).filter((fields) => fields.size > 0);
  if (items.length === 0) return null;
  const headers = [...new Set(items.flatMap((fields) => [...fields.keys()]))];
  return { kind: 'items', headers, rows: items.map((fields) => headers.map((header) => fields.get(header) ?? '')) };
}

/**
 * Whether similar siblings are records, and not lines of text, buttons or the columns of a layout.
 * @param {Element[]} run
 * @returns {boolean}
 */
function looksLikeItems(run) {
  const [first] = run;
  if (run.length < 2 || first.matches('p, button, script, [role=button]') || isTextScreen(first.parentElement ?? first)) return false;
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
 * @returns {boolean} whether its children are the lines of a terminal or an editor
 */
function isTextScreen(element) {
  const line = element.firstElementChild;
  return line !== null && !line.matches(ROW_SELECTOR) && !line.querySelector('a, button') && isMonospace(getComputedStyle(line)) && codeTextOf(element) !== null;
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isDrawnByPage(element) {
  return element.localName === 'canvas' || (element.childElementCount > 2 && isTextScreen(element));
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
 * @returns {Map<string, string>} its texts, first link and first image, named after how the page marks them
 */
function fieldsOf(item) {
  /** @type {Map<string, string>} */
  const fields = new Map();
  walkRendered(item, { name: 'text', taken: false }, {
    enter(element, look, outer) {
      if (element instanceof HTMLAnchorElement && element.href && !fields.has('url')) fields.set('url', maskSecrets(element.href));
      if (element instanceof HTMLImageElement && /^https?:/.test(element.src) && !fields.has('image')) fields.set('image', element.src);
      if (outer.taken) return outer;
      const name = element === item || outer.name === 'title' ? outer.name : (fieldName(element) ?? outer.name);
      const isLeaf = element.matches('input, select, textarea') || flatChildren(element).some(isWrittenText);
      if (isLeaf && look.visible) {
        let free = name;
        for (let n = 2; fields.has(free); n++) free = `${name}_${n}`;
        fields.set(free, plainTextOf(element));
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
function isWrittenText(node) {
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

expose({
  extract: survey((/** @type {{ scope: Handle | null }} */ { scope }, { frames, roots, omitted }) => {
    const root = scopeElement(scope);
    /** @type {Element[]} */
    const elements = [];
    walkRendered(root, true, { enter: (element) => elements.push(element) > 0, text() {}, leave() {} });
    frames.push(...elements.filter(isShownFrame));
    omitted.partial = findPartlyDrawn(root, roots);
    return extractTable(TABLE_ROLES.has(roleOf(root)) ? [root] : elements) ?? extractItems(elements);
  }),
});
