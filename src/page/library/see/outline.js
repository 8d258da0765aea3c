// Decides what each element of a document contributes to a snapshot.

import { idOf, knownIdOf } from '../core.js';
import { contentTextOf, nameOf, oneLine, shorten } from '../dom/names.js';
import { ariaOf, findHandlers, isCustomElement } from '../dom/page-realm.js';
import { CONTROL_ROLES, implicitRole, roleOf, wordSet } from '../dom/roles.js';
import { maskSecrets } from '../dom/secrets.js';
import { FRAME_TAGS, isShownFrame, survey } from '../dom/survey.js';
import { deepActiveElement, flatChildren } from '../dom/tree.js';
import { keepMeaning, meaningOf } from '../meaning/meaning.js';
import { OwnerFinder } from '../meaning/owners.js';
import { listTools } from '../site-tools.js';
import { AffordanceFinder, useOfCursor } from './affordances.js';
import { controlBehind, shownValue, statesOf } from './controls.js';
import { hintFor } from './hints.js';
import { HoverActions } from './hover-actions.js';
import { findHoverTriggers } from './hover.js';
import { ItemList, withoutSpacing } from './items.js';
import { blocksPage, findBackdrop, findUndeclaredDialog, isOnTop, LAYER_ROLES } from './layers.js';
import { FEWEST_ELEMENTS_TO_SKIP, OffScreenSkipper } from './off-screen.js';
import { noteUnreadParts } from './partial.js';
import { markKeptSpace } from './spacing.js';
import { flowsInline, pageIdentity, scopeElement, walkRendered } from './walk.js';

/** @import * as Calls from '../calls.js' */
/** @import { Look } from '../dom/look.js' */
/** @import { Surveyed } from '../dom/survey.js' */
/** @import { Affordance, PointerUse } from './affordances.js' */
/** @import { Item, ItemDetails, Place } from './items.js' */
/** @import { Visitor } from './walk.js' */

/**
 * @typedef {object} Inherited
 * @property {boolean} visible
 * @property {Element} element
 * @property {CSSStyleDeclaration} style
 * @property {Item | null} namedItem the item whose name is the `namedText`
 * @property {PointerUse | null} cursor what the cursor invites
 * @property {boolean} disabled
 * @property {boolean} inControl
 * @property {boolean} rowsAreBelow whether the table rows that are still to come in it lie below the screen
 * @property {'' | ' ' | '~~' | 'line' | 'cell'} edge what the element's end means for the running text
 * @property {boolean} encloses whether the text inside is kept apart from the text after
 * @property {number} firstItem
 *
 * @typedef {Place & Inherited} OutlineScope
 */

/** Roles that give a page its structure, and so get a line. */
const STRUCTURE_ROLES = wordSet(`alert alertdialog application article banner blockquote complementary contentinfo dialog
  feed figure form grid list listitem log main menu menubar meter navigation progressbar radiogroup region row search
  status table tablist tabpanel timer toolbar tooltip tree treegrid`);
export const CELL_ROLES = wordSet('cell columnheader gridcell rowheader');
/** Elements that have no role and are worth a ref. */
const MEDIA_TAGS = wordSet('audio canvas embed video');
/** Most elements of a page of text are these. Unless they have one of the attributes below, they take a fast path. */
const PHRASING_TAGS = wordSet('b code em i small span strong sub sup');
const LIST_TAGS = wordSet('ol table tbody ul');
const BEHAVIOUR_ATTRIBUTES = '[role], [contenteditable], [aria-disabled], [inert], [draggable], [onclick], [tabindex]';

/** @implements {Visitor<OutlineScope>} */
class Outliner {
  list = new ItemList();
  /** @type {Element[]} */
  visited = [];
  /** @type {Set<Element>} */
  #listedByLabel = new Set();
  /** @type {Map<string, number>} */
  #destinations = new Map();
  /** Controls with a label that cannot be seen. @type {Set<Element>} */
  #unseenLabels = new Set();
  #owners = new OwnerFinder();
  #focused = deepActiveElement();
  #backdrop = findBackdrop();
  #undeclaredDialog = findUndeclaredDialog(this.#backdrop);

  /**
   * @param {Calls.TakeOutline} options
   * @param {Surveyed} page
   */
  constructor(options, { frames, elements, roots, legibility, collected }) {
    const handlers = findHandlers(roots);
    this.affordances = new AffordanceFinder(handlers);
    this.hoverActions = new HoverActions(handlers);
    this.undrawn = new Map([...collected.values()].map((list) => [list.rowParent, list]));
    this.withUrls = options.urls;
    this.hoverTriggers = options.hover ? findHoverTriggers() : null;
    this.skipper = options.enough && elements.length >= FEWEST_ELEMENTS_TO_SKIP ? new OffScreenSkipper(options.enough, elements, roots) : null;
    this.legibility = legibility;
    this.skipsPositions = options.skip_positions;
    this.frames = frames;
  }

  /** @type {Visitor<OutlineScope>['enter']} */
  enter(element, look, outer) {
    const { style, display } = look;
    const offScreen = this.skipsPositions || liesOffScreen(element, look, outer);
    const standsAlone = offScreen && !outer.inRow && !flowsInline(display);
    if (standsAlone && this.skipper?.skips(element, outer, this.list)) return null;
    this.visited.push(element);
    const tag = element.localName;
    const hasBehaviour = element.hasAttributes() && element.matches(BEHAVIOUR_ATTRIBUTES);
    const isPhrase = !hasBehaviour && display === 'inline' && PHRASING_TAGS.has(tag);
    const role = isPhrase ? 'generic' : element === this.#undeclaredDialog ? 'dialog' : hasBehaviour ? roleOf(element) : implicitRole(element);
    /** @type {OutlineScope} */
    const scope = {
      box: display === 'contents' ? outer.box : element,
      offScreen,
      rowsAreBelow: false,
      depth: outer.depth,
      level: outer.level + 1,
      element,
      style,
      namedItem: outer.namedItem,
      isInline: flowsInline(display),
      inRow: outer.inRow,
      namedText: outer.namedText,
      inControl: outer.inControl,
      visible: look.visible,
      // A hand over a whole list or table means that each of its entries can be clicked.
      cursor: outer.inControl || role === 'link' || role === 'button' || LIST_TAGS.has(tag) ? null : useOfCursor(style.cursor),
      disabled: outer.disabled || ((hasBehaviour || tag.includes('-')) && (ariaOf(element, 'aria-disabled') === 'true' || element.hasAttribute('inert'))),
      edge: isPhrase ? '' : edgeOf(tag, role, display, outer),
      encloses: false,
      firstItem: this.list.items.length,
    };
    if (scope.edge === 'line') this.list.breakLine(outer);
    else if (scope.edge && scope.edge !== 'cell') this.list.addText(scope.edge, outer);
    if (!scope.visible) {
      if (outer.visible) this.hidden(element, outer);
      return scope;
    }
    const cursor = scope.cursor === outer.cursor ? null : scope.cursor;
    if (isPhrase && !cursor && !this.hoverTriggers && !this.affordances.isHandled(element) && element.hasChildNodes()) return scope;

    if (tag === 'label') this.#enterLabel(/** @type {HTMLLabelElement} */ (element), scope);
    if (CONTROL_ROLES.has(role)) this.#listControl(element, role, scope);
    else if (FRAME_TAGS.has(tag) && isShownFrame(element)) this.#listFrame(element, scope);
    else if (MEDIA_TAGS.has(tag)) this.#list(element, tag, nameOf(element, role), scope, true);
    else {
      const affordance = this.#affordanceOf(element, role, look, scope, { cursor, hasBehaviour });
      if (tag === 'a' && affordance === 'clickable') this.#listControl(element, 'link', scope);
      else this.#listOther(element, role, affordance ?? (this.hoverTriggers?.has(element) ? 'hoverable' : null), scope);
    }
    if (this.undrawn.size > 0) this.#listUndrawnRows(scope, 'before');
    return scope;
  }

  /** @type {NonNullable<Visitor<OutlineScope>['hidden']>} */
  hidden(element, outer) {
    if (!outer.visible || outer.element.matches('a[href], button')) return;
    for (const { action, mark } of this.hoverActions.actionsIn(element)) {
      const role = roleOf(action);
      const isControl = CONTROL_ROLES.has(role);
      const name = isControl ? nameOf(action, role) : givenName(action) || contentTextOf(action);
      // It has no box yet, so it is placed by its row.
      this.#list(action, isControl ? role : 'clickable', name, { ...outer }, true, { states: [mark] });
    }
  }

  /** @type {Visitor<OutlineScope>['text']} */
  text(text, scope) {
    if (!scope.visible) return;
    const visibility = /\S/.test(text) ? this.legibility.visibilityOf(scope.element, scope.style) : 'seen';
    if (visibility === 'seen') this.list.addText(markKeptSpace(text, scope.style), scope);
    else if (!scope.namedText.includes(withoutSpacing(text))) {
      if (visibility === 'unseen') this.list.push(scope, 'text', maskSecrets(oneLine(text)), 0, { states: ['unseen'] });
    } else {
      // The control needs its name, so unseen text in it is kept, and the line is marked.
      this.legibility.concealed.delete(scope.element);
      const control = scope.element.closest('label')?.control;
      if (control) this.#unseenLabels.add(control);
      markUnseen(control ? this.list.items.findLast((item) => item[4] === knownIdOf(control)) : scope.namedItem);
    }
  }

  /** @type {Visitor<OutlineScope>['leave']} */
  leave(scope) {
    if (this.undrawn.size > 0) this.#listUndrawnRows(scope, 'after');
    if (scope.edge === ' ' || scope.edge === '~~') this.list.addText(scope.edge, scope);
    if (scope.encloses) this.list.flush();
    if (scope.edge === 'line') this.list.breakLine(scope);
    if (scope.edge === 'cell') this.list.endCell(scope.firstItem);
    this.list.ascendTo(scope.level - 1);
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {Look} look
   * @param {OutlineScope} scope
   * @param {{ cursor: PointerUse | null, hasBehaviour: boolean }} known
   * @returns {Affordance | null}
   */
  #affordanceOf(element, role, look, scope, known) {
    // A handler on the text of a tree's item or of a heading is that item's own.
    const isNamed = () => scope.namedText !== '' && !known.cursor && this.affordances.isHandled(element) && scope.namedItem?.[4] !== 0 && scope.namedText.includes(withoutSpacing(element.textContent) || ' ');
    return scope.inControl || isNamed() ? this.affordances.ofPartOfControl(element, known.hasBehaviour) : this.affordances.of(element, role, look, known);
  }

  /**
   * Lists the rows that scrolling has found before or after those that are in the page.
   * @param {OutlineScope} scope
   * @param {'before' | 'after'} side
   */
  #listUndrawnRows(scope, side) {
    const { kind, rows } = this.undrawn.get(scope.element) ?? {};
    if (!rows) return;
    const firstDrawn = Math.max(rows.findIndex(({ isDrawn }) => isDrawn), 0);
    const undrawn = (side === 'before' ? rows.slice(0, firstDrawn) : rows.slice(firstDrawn)).filter(({ isDrawn }) => !isDrawn);
    for (const { cells, distance } of undrawn) {
      const [text, states] = [Array.from(cells).join(' | '), distance === undefined ? ['undrawn'] : ['undrawn', `delta-y=${distance}`]];
      if (text) this.list.push({ ...scope, offScreen: true }, kind === 'editor' ? 'line' : 'row', text, 0, { states });
    }
  }

  /**
   * A label's text appears only as its control's name. A control that is hidden behind its label is listed here.
   * @param {HTMLLabelElement} label
   * @param {OutlineScope} scope
   */
  #enterLabel(label, scope) {
    const control = label.control;
    // A custom element without a role gets no line, so its label stays as text.
    if (!control || roleOf(control) === 'generic') return;
    const hidden = controlBehind(label);
    if (hidden && !this.#listedByLabel.has(hidden)) this.#listControl(hidden, roleOf(hidden), { ...scope });
    if (hidden) this.#listedByLabel.add(hidden);
    else if (!control.checkVisibility({ visibilityProperty: true })) return;
    this.list.flush();
    Object.assign(scope, { namedText: withoutSpacing(nameOf(control)), inControl: true, encloses: true });
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {OutlineScope} scope
   */
  #listControl(element, role, scope) {
    const name = nameOf(element, role);
    const mark = element.checkVisibility({ opacityProperty: true }) ? null : this.hoverActions.markOf(element);
    const details = this.#list(element, role, name, scope, true, mark ? { states: [mark] } : {});
    if (element instanceof HTMLSelectElement) {
      const options = [...element.options].filter((option) => !option.hidden).map((option) => oneLine(option.label));
      if (options.length > 0) this.list.push(scope, 'options', maskSecrets(options.join(' | ')), 0, {});
    }
    scope.namedText = withoutSpacing(name + (details.value ?? ''));
    scope.inControl = role !== 'listbox' && role !== 'treeitem';
  }

  /**
   * @param {Element} element
   * @param {OutlineScope} scope
   */
  #listFrame(element, scope) {
    const details = { frame: this.frames.push(element) - 1, url: shorten(element.getAttribute('src') ?? '', 200) };
    this.#list(element, 'frame', nameOf(element), scope, true, details);
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {string | null} affordance
   * @param {OutlineScope} scope
   */
  #listOther(element, role, affordance, scope) {
    const hasRef = affordance !== null;
    const details = affordance ? { states: [affordance] } : {};
    if (role === 'heading' || role === 'img') {
      // A control's name may hold the heading already. Checking the raw text is far cheaper than computing a name.
      if (!hasRef && scope.namedText && role === 'heading' && scope.namedText.includes(withoutSpacing(element.textContent) || ' ')) return;
      const name = role === 'img' ? nameOf(element, role) : headingText(element);
      if (!hasRef && scope.namedText.includes(withoutSpacing(name))) return;
      this.#list(element, role === 'img' ? role : `h${headingLevel(element)}`, name, scope, hasRef, details);
      scope.namedText = withoutSpacing(name);
    } else if (STRUCTURE_ROLES.has(role) || (role === 'group' && nameOf(element, role))) {
      const name = role === 'row' || role === 'listitem' || role === 'tooltip' ? givenName(element) : nameOf(element, role);
      this.#list(element, role, name, scope, hasRef, details);
      scope.inRow = role === 'row';
    } else if (affordance) {
      // Text that a control around it has given already gets no line, so it would not become the name later.
      const name = scope.inControl ? shorten(contentTextOf(element), 80) : '';
      this.#list(element, affordance, name || givenName(element), scope, true);
    } else if (!scope.inControl && !element.hasChildNodes() && element.localName !== 'br' && flatChildren(element).length === 0) {
      // An empty element is often there only for what its attributes or CSS say, such as a rating.
      const label = ariaOf(element, 'aria-label');
      if (label === null) this.text(withoutIcons(contentTextOf(element)), scope);
      else this.list.addText(label, scope);
    }
  }

  /**
   * Makes the element an item, with its content one deeper.
   * @param {Element} element
   * @param {string} role
   * @param {string} name
   * @param {OutlineScope} scope
   * @param {boolean} hasRef
   * @param {ItemDetails} details
   * @returns {ItemDetails}
   */
  #list(element, role, name, scope, hasRef, details = {}) {
    const states = [...(details.states ?? []), ...statesOf(element, role)];
    if (hasRef && scope.disabled && !states.includes('disabled')) states.push('disabled');
    if (hasRef && element === this.#focused) states.push('focused');
    if (this.#unseenLabels.has(element)) states.push('unseen');
    if (LAYER_ROLES.has(role) && isOnTop(element)) {
      details.on_top = true;
      if (role.endsWith('dialog') && blocksPage(element, this.#backdrop)) states.push('modal');
    }
    if (states.length > 0) details.states = states;
    const value = role === 'link' ? '' : shownValue(element, role);
    if (value) details.value = value;
    if (role === 'link') this.#addDestination(element, details);
    if (hasRef && !withoutIcons(name)) details.hint = hintFor(element);
    const menu = this.hoverTriggers?.get(element);
    if (menu !== undefined) Object.assign(details, menu ? { menu } : { may_hover: true });
    const version = hasRef && keepMeaning(element, meaningOf(element, this.#owners, CONTROL_ROLES.has(role) ? { role, name } : undefined));
    if (version) details.version = version;

    this.list.push(scope, role, name, hasRef ? idOf(element) : 0, details);
    if (CONTROL_ROLES.has(role) || /^(h\d|img)$/.test(role)) scope.namedItem = this.list.items.at(-1) ?? null;
    scope.depth += 1;
    scope.encloses = true;
    return details;
  }

  /**
   * @param {Element} link
   * @param {ItemDetails} details
   */
  #addDestination(link, details) {
    const href = link.getAttribute('href');
    if (!href || href === '#' || href.startsWith('javascript:')) return;
    if (!this.#destinations.has(href)) this.#destinations.set(href, this.#destinations.size);
    details.to = this.#destinations.get(href);
    if (this.withUrls) details.url = maskSecrets(URL.parse(href, link.baseURI)?.href ?? href);
  }
}

/** @param {Item | null | undefined} item */
function markUnseen(item) {
  const details = item && (item[5] ??= {});
  if (details && !details.states?.some((state) => state === 'unseen' || state === 'on-hover')) details.states = [...(details.states ?? []), 'unseen'];
}

/**
 * @param {string} tag
 * @param {string} role
 * @param {string} display
 * @param {OutlineScope} outer
 * @returns {OutlineScope['edge']}
 */
function edgeOf(tag, role, display, outer) {
  if (outer.inRow && CELL_ROLES.has(role)) return 'cell';
  if (tag === 'br' || tag === 'text' || !flowsInline(display)) return 'line';
  if (role === 'deletion') return '~~';
  return display === 'inline' || display === 'contents' ? '' : ' ';
}

/**
 * Whether the element and its content are known to lie off the screen, which spares measuring each part.
 * @param {Element} element
 * @param {Look} look
 * @param {OutlineScope} outer
 * @returns {boolean}
 */
function liesOffScreen(element, { style, display }, outer) {
  // Only a block can be taken out of the flow.
  if (flowsInline(display) || display === 'table-cell') return outer.offScreen;
  if (display === 'table-row' ? outer.offScreen || outer.rowsAreBelow : outer.offScreen && !isOutOfFlow(style)) return true;
  const { top } = element.getBoundingClientRect();
  outer.rowsAreBelow ||= display === 'table-row' && top > innerHeight;
  // A screen's margin on each side allows for content that lies outside its box.
  return top > 2 * innerHeight || (top < 0 && top + element.scrollHeight < -innerHeight);
}

/**
 * @param {CSSStyleDeclaration} style
 * @returns {boolean}
 */
export function isOutOfFlow({ position }) {
  return position === 'fixed' || position === 'absolute';
}

/**
 * @param {Element} heading
 * @returns {number}
 */
export function headingLevel(heading) {
  return parseInt(heading.getAttribute('aria-level') ?? '') || parseInt(heading.localName.slice(1)) || 2;
}

/**
 * A heading's name. The browser's own text is far cheaper, and is taken where nothing can make the two differ much.
 * @param {Element} heading
 * @returns {string}
 */
function headingText(heading) {
  const special = 'img, svg, slot, [aria-label], [aria-labelledby]';
  const text = heading.matches(special) || heading.querySelector(special) ? '' : /** @type {HTMLElement} */ (heading).innerText;
  return text && withoutSpacing(text) === withoutSpacing(heading.textContent) ? maskSecrets(oneLine(text)) : nameOf(heading, 'heading');
}

/**
 * The name that the author gave, leaving aside the content.
 * @param {Element} element
 * @returns {string}
 */
export function givenName(element) {
  return element.hasAttributes() || element instanceof SVGElement || isCustomElement(element) ? nameOf(element, 'generic') : '';
}

/**
 * @param {string} text
 * @returns {string} without the private-use characters of icon fonts
 */
function withoutIcons(text) {
  return text.replace(/\p{Co}/gu, '').trim();
}

export const outline = survey((/** @type {Calls.TakeOutline} */ options, page) => {
  const root = scopeElement(options.scope);
  const outliner = new Outliner(options, page);
  /** @type {OutlineScope} */
  const outermost = {
    box: root, offScreen: false, rowsAreBelow: false, depth: 0, level: 0, element: root, style: getComputedStyle(root), namedItem: null, isInline: false, inRow: false, namedText: '',
    visible: true, cursor: null, disabled: false, inControl: false, edge: '', encloses: false, firstItem: 0,
  };
  walkRendered(root, outermost, outliner);
  outliner.list.flush();
  if (!options.scope) page.visited = outliner.visited;
  noteUnreadParts(root, page);
  if (!options.scope) page.omitted.site_tools = listTools().length;
  outliner.skipper?.estimateLines(outliner.list.items.length);
  return { ...pageIdentity(), items: outliner.list.items };
});
