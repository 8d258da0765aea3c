// Roles, by WAI-ARIA and the HTML Accessibility API Mappings.

import { internalAriaOf } from './page-realm.js';

/**
 * @param {string} list words with white space between them
 * @returns {Set<string>}
 */
export function wordSet(list) {
  return new Set(list.trim().split(/\s+/));
}

/** The roles that a person operates. */
export const CONTROL_ROLES = wordSet(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio
  searchbox slider spinbutton switch tab textbox treeitem`);

const ARIA_ROLES = wordSet(`${[...CONTROL_ROLES].join(' ')} alert alertdialog application article banner blockquote
  caption cell code columnheader complementary contentinfo definition deletion dialog document emphasis feed figure form
  generic grid gridcell group heading image img insertion list listitem log main mark marquee math menu menubar meter
  navigation none note paragraph presentation progressbar radiogroup region row rowgroup rowheader scrollbar search
  separator status strong subscript superscript table tablist tabpanel term time timer toolbar tooltip tree treegrid
  doc-backlink doc-biblioref doc-glossref doc-noteref`);

const EDITABLE_AS_TEXTBOX = wordSet('application article code document generic group heading paragraph region');

export const ROLE_SYNONYMS = new Map(
  Object.entries({
    image: 'img', presentation: 'none',
    'doc-backlink': 'link', 'doc-biblioref': 'link', 'doc-glossref': 'link', 'doc-noteref': 'link',
  }),
);

/** Elements whose role depends on nothing but their tag. */
const ROLES_BY_TAG = new Map(
  Object.entries({
    article: 'article', aside: 'complementary', blockquote: 'blockquote', button: 'button', caption: 'caption',
    code: 'code', dd: 'definition', del: 'deletion', details: 'group', dialog: 'dialog', dt: 'term', em: 'emphasis',
    fieldset: 'group', figure: 'figure', form: 'form', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading',
    h5: 'heading', h6: 'heading', hr: 'separator', ins: 'insertion', li: 'listitem', main: 'main', mark: 'mark',
    math: 'math', menu: 'list', meter: 'meter', nav: 'navigation', ol: 'list', optgroup: 'group', option: 'option',
    output: 'status', p: 'paragraph', progress: 'progressbar', s: 'deletion', search: 'search', strong: 'strong',
    svg: 'img', table: 'table', textarea: 'textbox', ul: 'list',
  }),
);

/** Types of input that are not text boxes. Files and colours have no ARIA role, and are operated like buttons. */
const ROLES_BY_INPUT_TYPE = new Map(
  Object.entries({
    button: 'button', checkbox: 'checkbox', color: 'button', file: 'button', hidden: 'none', image: 'button',
    number: 'spinbutton', radio: 'radio', range: 'slider', reset: 'button', search: 'searchbox', submit: 'button',
  }),
);

/**
 * The element's role: `generic` when it has none, `none` when it is presentational.
 * @param {Element} element
 * @returns {string}
 */
export function roleOf(element) {
  const declared = declaredRole(element);
  if (declared === null) return implicitRole(element);
  // Block editors give each paragraph a role such as `document`, which would hide that it takes text.
  if (EDITABLE_AS_TEXTBOX.has(declared) && isEditingHost(element)) return 'textbox';
  if (declared !== 'none') return declared;
  // What can be focused or is labelled cannot be declared away.
  const implicit = implicitRole(element);
  const stays = CONTROL_ROLES.has(implicit) || element.matches('[tabindex], [aria-label], [aria-labelledby]');
  return stays ? implicit : 'none';
}

/**
 * @param {Element} element
 * @returns {string | null}
 */
export function declaredRole(element) {
  return knownRoleIn(element.getAttribute('role'));
}

/**
 * @param {string | null | undefined} tokens
 * @returns {string | null}
 */
function knownRoleIn(tokens) {
  const role = tokens?.toLowerCase().split(/\s+/).find((token) => ARIA_ROLES.has(token));
  return role ? (ROLE_SYNONYMS.get(role) ?? role) : null;
}

/**
 * @param {Element} element
 * @returns {string}
 */
export function implicitRole(element) {
  const tag = element.localName;
  if (isEditingHost(element)) return 'textbox';
  switch (tag) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') || element.hasAttribute('xlink:href') ? 'link' : 'generic';
    case 'input':
      return inputRole(/** @type {HTMLInputElement} */ (element));
    case 'select': {
      const select = /** @type {HTMLSelectElement} */ (element);
      return select.multiple || select.size > 1 ? 'listbox' : 'combobox';
    }
    case 'summary':
      return element.parentElement?.localName === 'details' ? 'button' : 'generic';
    case 'img':
      return element.getAttribute('alt') === '' && !element.matches('[title], [aria-label]') ? 'none' : 'img';
    case 'section':
      return element.matches('[aria-label], [aria-labelledby], [title]') ? 'region' : 'generic';
    case 'header':
    case 'footer':
      if (element.closest('article, aside, main, nav, section, [role=main]')) return 'generic';
      return tag === 'header' ? 'banner' : 'contentinfo';
    case 'tr':
    case 'td':
    case 'th':
      return tablePartRole(element);
    default:
      return ROLES_BY_TAG.get(tag) ?? (tag.includes('-') ? knownRoleIn(internalAriaOf(element).get('role')) : null) ?? 'generic';
  }
}

/**
 * @param {HTMLInputElement} input
 * @returns {string}
 */
function inputRole(input) {
  const role = ROLES_BY_INPUT_TYPE.get(input.type) ?? 'textbox';
  return input.list && ['textbox', 'searchbox', 'spinbutton'].includes(role) ? 'combobox' : role;
}

/**
 * @param {Element} part a row or a cell
 * @returns {string}
 */
function tablePartRole(part) {
  const table = part.closest('table');
  const tableRole = table && declaredRole(table);
  if (tableRole === 'none') return 'none';
  if (part.localName === 'tr') return 'row';
  if (part.localName === 'td') return tableRole === 'grid' || tableRole === 'treegrid' ? 'gridcell' : 'cell';
  const scope = part.getAttribute('scope');
  if (scope) return scope.startsWith('row') ? 'rowheader' : 'columnheader';
  return !part.closest('thead') && part.parentElement?.querySelector(':scope > td') ? 'rowheader' : 'columnheader';
}

/**
 * Whether the element is the outermost element of a rich-text editor.
 * @param {Element} element
 * @returns {boolean}
 */
export function isEditingHost(element) {
  const editable = element.hasAttribute('contenteditable') || (element.localName === 'body' && document.designMode === 'on');
  if (!editable || !(/** @type {HTMLElement} */ (element).isContentEditable)) return false;
  return element.localName === 'body' || !element.parentElement?.isContentEditable;
}
