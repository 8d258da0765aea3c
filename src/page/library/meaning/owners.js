// Finds the rows and cards that an element belongs to, and reads what they say.

import { isTextField } from '../act/values.js';
import { isInputProxy } from '../dom/faces.js';
import { DEEPEST_NAME, labelsOf, oneLine } from '../dom/names.js';
import { wordSet } from '../dom/roles.js';
import { isSecret } from '../dom/secrets.js';
import { flatChildren, flatParent, isElementNode, shadowRootOf, soleTextOf, TEXT_NODE } from '../dom/tree.js';
import { isWrittenText } from '../see/extract.js';

/**
 * @typedef {object} RowText
 * @property {string[]} texts in document order, one for each run of text
 * @property {string[]} values of its text fields
 *
 * @typedef {object} Owner
 * @property {Element} box
 * @property {'row' | 'run' | 'card' | 'lone'} kind a `row` is one of a list; a `run` is a row without a box of its own,
 *   made of this box and its siblings; a `card` is known by its title alone; a `lone` box counts as a row only if a
 *   list grows around it
 * @property {RowText} own
 * @property {RowText[]} neighbours of the rows before and after it
 */

/** @typedef {{ box: Element, hasRowRole: boolean, parent?: Ancestor | null, holdsTable?: boolean }} Ancestor */

export const ROW_SELECTOR = 'tr, li, [role=row], [role=listitem], [role=option], [role=treeitem]';
const CARD_TITLE_SELECTOR = 'h2, h3, h4, h5, h6, [role=heading], legend, b, strong, [class*=title i], [class*=subject i]';
/** No card reaches beyond these. */
const CARD_BOUNDS = 'body, main, nav, search, [role=main], [role=navigation], [role=search], [role=tablist], [role=menubar]';
const TEXTLESS_TAGS = wordSet('datalist meter progress script select style svg template');
/** Their text comes and goes while the row stays the same. */
const TRANSIENT_ROLES = wordSet('alert menu progressbar status timer tooltip');
const SIBLING_WAYS = /** @type {const} */ (['previousElementSibling', 'nextElementSibling']);
const MOST_ROW_TEXTS = 24;
const MOST_OWNER_LEVELS = 14;
const MOST_CARD_LEVELS = 4;
const MOST_STEPS_TO_TITLE = 5;
const LONGEST_RUN = 12;
/** A box with more controls of one kind is a part of the layout, and no row. */
const MOST_CONTROLS_IN_ROW = 30;

/** It caches what it has read, so use it only while the page cannot change. */
export class OwnerFinder {
  /** @type {Map<Element, RowText>} */
  #texts = new Map();
  /** @type {Map<Element, Owner>} */
  #rows = new Map();
  /** @type {Map<Element, Element[]>} */
  #siblings = new Map();
  /** @type {Map<Element, Map<string, Set<string>>>} */
  #signaturesByBox = new Map();
  /** @type {Map<Element, Element | null>} */
  #titles = new Map();
  /** All controls of a list have the same ancestors. @type {Map<Element, Ancestor>} */
  #ancestors = new Map();
  /** @type {Map<Element, string>} */
  #signatures = new Map();
  startedAt = performance.now();

  /**
   * @param {Element} element
   * @param {string} name its own, which tells nothing more about its row
   * @returns {Owner[]} innermost first
   */
  ownersOf(element, name) {
    /** @type {Owner[]} */
    const rows = [];
    const signature = this.#signatureOf(element);
    /** @type {Element | null} */
    let lone = null;
    for (let level = 0, ancestor = this.#ancestor(element); ancestor && level < MOST_OWNER_LEVELS; level++, ancestor = this.#parentOf(ancestor)) {
      const { box } = ancestor;
      const isRow = ancestor.hasRowRole || (rows.length === 0 && this.#repeats(box, element, signature));
      if (!isRow && (lone || rows.length > 0 || level === 0 || level > MOST_CARD_LEVELS)) continue;
      const { texts, values } = this.textOf(box);
      if (box !== element && values.length === 0 && texts.every((text) => name.includes(text))) continue;
      if (!isRow) lone = box;
      // A row around a whole table is only there for layout.
      else if (rows.length === 0 || !(ancestor.holdsTable ??= box.querySelector('table') !== null)) rows.push(this.rowOf(box));
    }
    if (rows.length > 0) return rows;
    const run = this.#runAround(element, element, signature) ?? (element.parentElement && this.#runAround(element.parentElement, element, signature));
    if (run) return [run];
    const card = cardAround(element, name, this);
    return [...(card ? [card] : []), ...(lone ? [{ ...this.rowOf(lone), kind: /** @type {const} */ ('lone') }] : [])];
  }

  /**
   * @param {Element | null} box
   * @returns {Ancestor | null} null for the body, where the search ends
   */
  #ancestor(box) {
    let ancestor = box && this.#ancestors.get(box);
    if (box && !ancestor && box !== document.body) this.#ancestors.set(box, (ancestor = { box, hasRowRole: box.matches(ROW_SELECTOR) }));
    return ancestor ?? null;
  }

  /** @param {Ancestor} ancestor */
  #parentOf(ancestor) {
    if (ancestor.parent === undefined) ancestor.parent = this.#ancestor(flatParent(ancestor.box));
    return ancestor.parent;
  }

  /** @param {Element} control */
  #signatureOf(control) {
    let signature = this.#signatures.get(control);
    if (signature === undefined) this.#signatures.set(control, (signature = signatureOf(control)));
    return signature;
  }

  /**
   * @param {Element} box
   * @returns {Owner}
   */
  rowOf(box) {
    let row = this.#rows.get(box);
    if (!row) {
      row = { box, kind: 'row', own: this.textOf(box), neighbours: this.#alikeBeside(box).map((other) => this.textOf(other)) };
      this.#rows.set(box, row);
    }
    return row;
  }

  /**
   * @param {Element} box
   * @returns {RowText}
   */
  textOf(box) {
    let read = this.#texts.get(box);
    if (!read) {
      this.#texts.set(box, (read = { texts: [], values: [] }));
      readRowText(box, read, 0);
    }
    return read;
  }

  /**
   * @param {Element} box
   * @returns {Element | null} the title with which the box begins
   */
  titleOf(box) {
    if (!this.#titles.has(box)) {
      let first = box.firstElementChild;
      for (let step = 0; first && !first.matches(CARD_TITLE_SELECTOR); step++) {
        // An icon or a picture may come before it.
        const isBlank = first.childElementCount < 3 && !first.textContent.trim();
        first = step === MOST_STEPS_TO_TITLE ? null : isBlank ? first.nextElementSibling : first.firstElementChild;
      }
      this.#titles.set(box, first);
    }
    return this.#titles.get(box) ?? null;
  }

  /**
   * The row of a flat grid: what lies between this control and its look-alike before it, or else the one after it.
   * @param {Element} part the control, or its cell
   * @param {Element} element
   * @param {string} signature
   * @returns {Owner | null}
   */
  #runAround(part, element, signature) {
    if (leadsToAnotherPage(element) || !part.parentElement || (part !== element && part.childElementCount > 3)) return null;
    const tag = part.localName;
    /** @type {(node: Node) => boolean} */
    const isTwin = (node) => isElementNode(node) && node.localName === tag && (part === element ? this.#signatureOf(node) === signature : this.#signaturesIn(node, element.localName).has(signature));
    /** @type {(from: Node, way: 'previousSibling' | 'nextSibling') => { nodes: Node[], twin: Node | null }} */
    const runFrom = (from, way) => {
      /** @type {Node[]} */
      const nodes = [];
      let node = from[way];
      for (; node && !isTwin(node) && nodes.length < LONGEST_RUN; node = node[way]) nodes.push(node);
      return { nodes: way === 'previousSibling' ? nodes.reverse() : nodes, twin: node && isTwin(node) ? node : null };
    };
    /** @type {(run: { nodes: Node[] }) => RowText} */
    const read = ({ nodes }) => ({ texts: nodes.flatMap((own) => (isElementNode(own) ? this.textOf(own).texts : isWrittenText(own) ? oneLine(own.nodeValue ?? '') : [])), values: [] });
    const twins = [runFrom(part, 'previousSibling').twin, runFrom(part, 'nextSibling').twin].filter((twin) => twin !== null);
    if (twins.length === 0) return null;
    let first = part.parentElement.firstElementChild;
    while (first && !isTwin(first)) first = first.nextElementSibling;
    const way = read(runFrom(first ?? part, 'previousSibling')).texts.length > 0 ? 'previousSibling' : 'nextSibling';
    return { box: part, kind: 'run', own: read(runFrom(part, way)), neighbours: twins.map((twin) => read(runFrom(twin, way))) };
  }

  /**
   * Whether a box without a row's role is one all the same, because the box beside it is built alike.
   * @param {Element} box
   * @param {Element} element
   * @param {string} signature the element's
   * @returns {boolean}
   */
  #repeats(box, element, signature) {
    if (box === element) return isKnownByItsText(element, this.#alikeBeside(box));
    return this.#alikeBeside(box).some((other) => this.#signaturesIn(other, element.localName).has(signature));
  }

  /**
   * @param {Element} box
   * @returns {Element[]} the nearest sibling of its kind on each side, which may lie beyond a heading or a separator
   */
  #alikeBeside(box) {
    let alike = this.#siblings.get(box);
    if (!alike) {
      const tag = box.localName;
      alike = [];
      for (const way of tag === 'td' ? [] : SIBLING_WAYS) {
        const next = box[way];
        const other = next?.localName === tag ? next : next?.[way];
        if (other && (other === next || other.localName === tag)) alike.push(other);
      }
      this.#siblings.set(box, alike);
    }
    return alike;
  }

  /**
   * @param {Element} box
   * @param {string} tag
   * @returns {Set<string>}
   */
  #signaturesIn(box, tag) {
    const byTag = this.#signaturesByBox.get(box) ?? new Map();
    if (!byTag.has(tag)) {
      const controls = (shadowRootOf(box) ?? box).querySelectorAll(tag);
      this.#signaturesByBox.set(box, byTag.set(tag, new Set(controls.length > MOST_CONTROLS_IN_ROW ? [] : Array.from(controls, (control) => this.#signatureOf(control)))));
    }
    return byTag.get(tag);
  }
}

/**
 * What two controls share when they do the same for different rows. It is far cheaper than a name.
 * @param {Element} control
 * @returns {string}
 */
function signatureOf(control) {
  const label = control.getAttribute('aria-label') ?? '';
  if (!(control instanceof HTMLInputElement)) return label || control.textContent.slice(0, 80);
  return label || [control.type, control.placeholder, ...labelsOf(control).map((own) => own.textContent)].join();
}

/**
 * Whether the element is itself an entry, such as a card that is one link, or a `div` that takes clicks.
 * @param {Element} element
 * @param {Element[]} alike its siblings of the same tag
 * @returns {boolean}
 */
function isKnownByItsText(element, alike) {
  return element.childElementCount > 1 && alike.some((other) => other.classList[0] === element.classList[0] && other.childElementCount > 1);
}

/**
 * Where such a link leads does not depend on the text before it.
 * @param {Element} element
 * @returns {boolean}
 */
function leadsToAnotherPage(element) {
  return /^(?!#|javascript:)./.test(element.getAttribute('href') ?? '');
}

/**
 * The nearest box around the element that has a title before it, as a detail pane or a dialog has.
 * @param {Element} element
 * @param {string} name
 * @param {OwnerFinder} finder
 * @returns {Owner | null}
 */
function cardAround(element, name, finder) {
  if (leadsToAnotherPage(element)) return null;
  let inner = element;
  for (let level = 0; level < MOST_CARD_LEVELS; level++) {
    const box = flatParent(inner);
    if (!box || box.matches(CARD_BOUNDS)) return null;
    const title = finder.titleOf(box);
    if (title && !inner.contains(title) && title.compareDocumentPosition(inner) & Node.DOCUMENT_POSITION_FOLLOWING) {
      const text = oneLine(title.textContent);
      if (!name.includes(text)) return { box, kind: 'card', own: { texts: [text], values: [] }, neighbours: [] };
    }
    inner = box;
  }
  return null;
}

/**
 * Reads no styles, so it is quick, and what hovering reveals or hides makes no difference.
 * @param {Element} element
 * @param {RowText} read
 * @param {number} depth
 */
function readRowText(element, read, depth) {
  /** @param {string} text */
  const add = (text) => text && /[\p{L}\p{N}]/u.test(text) && read.texts.push(oneLine(text.slice(0, 300)));
  const sole = soleTextOf(element);
  if (sole !== null) return void add(sole);
  let run = '';
  for (const child of flatChildren(element)) {
    if (!isElementNode(child)) {
      if (child.nodeType === TEXT_NODE) run += child.nodeValue;
      continue;
    }
    add(run);
    run = '';
    // What follows a code editor's input is the text that it draws, which changes with every edit.
    if (read.texts.length >= MOST_ROW_TEXTS || isInputProxy(child)) return;
    const tag = child.localName;
    if (tag === 'img') add(child.getAttribute('alt') ?? '');
    else if (tag === 'input' || tag === 'textarea') {
      if (isOpenField(child) && child.value) read.values.push(child.value);
    } else if (!TEXTLESS_TAGS.has(tag) && !TRANSIENT_ROLES.has(child.getAttribute('role') ?? '') && depth < DEEPEST_NAME) {
      readRowText(child, read, depth + 1);
    }
  }
  add(run);
}

/**
 * Secret fields are left out of a row's values, because those reach the agent and a PIN is too short to be masked there.
 * @param {Element} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
export function isOpenField(element) {
  return isTextField(element) && !isSecret(element);
}
