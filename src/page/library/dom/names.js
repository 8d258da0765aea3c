// Accessible names, by the W3C's Accessible Name and Description Computation.

import { withGeneratedText } from './generated.js';
import { lookOf } from './look.js';
import { ariaOf } from './page-realm.js';
import { declaredRole, implicitRole, roleOf, wordSet } from './roles.js';
import { isSecret, maskSecrets } from './secrets.js';
import { flatChildren, isElementNode, referencedBy, soleTextOf, TEXT_NODE } from './tree.js';

const NAMED_BY_CONTENT = wordSet(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab tooltip treeitem`);
/** Containers whose content would swamp the name of the item that holds them. */
const OUTSIDE_NAMES = wordSet('dialog grid menu menubar tabpanel tree treegrid');
export const NEVER_RENDERED = wordSet('head noscript script style template title');
const LABELABLE_TAGS = wordSet('button input meter output progress select textarea');
const CAPTION_TAGS = new Map(Object.entries({ fieldset: 'legend', figure: 'figcaption', svg: 'title', table: 'caption' }));
const SHAPE_TAGS = wordSet('circle ellipse g image line path polygon polyline rect use');
const DEFAULT_BUTTON_NAMES = new Map(Object.entries({ submit: 'Submit', reset: 'Reset', image: 'Submit' }));
/** Bounds the recursion on a page nested thousands deep. */
export const DEEPEST_NAME = 200;

/**
 * @typedef {object} Naming The state of one name's computation.
 * @property {Element} root the element that is being named
 * @property {Set<Element>} visited
 * @property {boolean} referenced whether `aria-labelledby` has been followed, which happens only once
 * @property {boolean} withHidden whether hidden content counts, as it does under a hidden label
 * @property {number} depth
 */

/**
 * Each root's labels by control. `element.labels` searches the document every time, which is quadratic on a large form.
 * @type {Map<Node, Map<Element, HTMLLabelElement[]>>}
 */
const labelsByRoot = new Map();

/**
 * The element's accessible name, on one line and without secrets.
 * @param {Element} element
 * @param {string} [role] its role, where the caller has it at hand
 * @returns {string}
 */
export function nameOf(element, role = roleOf(element)) {
  const naming = { root: element, visited: new Set().add(element), referenced: false, withHidden: false, depth: 0 };
  const name =
    oneLine(labelledName(element, naming)) ||
    oneLine(ariaOf(element, 'aria-label') ?? '') ||
    oneLine(nativeName(element, naming)) ||
    (NAMED_BY_CONTENT.has(role) ? oneLine(contentName(element, naming)) : '') ||
    oneLine(hintName(element));
  return maskSecrets(name);
}

/**
 * What the element reads as, whatever its role: its text, with images and labelled parts by their names.
 * @param {Element} element
 * @returns {string}
 */
export function contentTextOf(element) {
  const naming = { root: element, visited: new Set([element]), referenced: false, withHidden: false, depth: 0 };
  return maskSecrets(oneLine(contentName(element, naming)));
}

/**
 * One short line that tells a reader which element is meant, such as `button "Pay"` or `div#cover`.
 * @param {Element} element
 * @returns {string}
 */
export function describe(element) {
  const role = roleOf(element);
  const hasRole = role !== 'generic' && role !== 'none';
  const name = nameOf(element, role);
  if (hasRole && name) return `${role} ${JSON.stringify(shorten(name, 60))}`;
  const id = element.getAttribute('id');
  const mark = id ? `#${id}` : element.classList.length > 0 ? `.${element.classList[0]}` : '';
  const tag = shorten(element.localName + mark, 60);
  const text = name || (element.matches('input, textarea, select') ? '' : contentTextOf(element));
  return text ? `${tag} ${JSON.stringify(shorten(text, 40))}` : tag;
}

/**
 * @param {string} text
 * @returns {string}
 */
export function oneLine(text) {
  return (/\s\s|[^\S ]/.test(text) ? text.replace(/\s+/g, ' ') : text).trim();
}

/**
 * @param {string} text
 * @param {number} most
 * @returns {string}
 */
export function shorten(text, most) {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/**
 * Whether a `<label>` can stand for the element. A custom element can take part in forms, too.
 * @param {Element} element
 * @returns {boolean}
 */
export function isLabelable(element) {
  const tag = element.localName;
  return LABELABLE_TAGS.has(tag) || (tag.includes('-') && labelsOf(element).length > 0);
}

/**
 * The `<label>` elements of a control.
 * @param {Element} control
 * @returns {HTMLLabelElement[]}
 */
export function labelsOf(control) {
  const root = /** @type {Document | ShadowRoot} */ (control.getRootNode());
  let index = labelsByRoot.get(root);
  if (!index) {
    index = new Map();
    for (const label of root.querySelectorAll('label')) {
      if (label.control) index.set(label.control, [...(index.get(label.control) ?? []), label]);
    }
    // The page cannot change before the running script ends.
    Promise.resolve().then(() => labelsByRoot.delete(root));
    labelsByRoot.set(root, index);
  }
  return index.get(control) ?? [];
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function labelledName(element, naming) {
  if (naming.referenced) return '';
  const parts = referencedBy(element, 'aria-labelledby').map((label) =>
    partName(label, { root: naming.root, visited: new Set(), referenced: true, withHidden: isHiddenLabel(label), depth: naming.depth }),
  );
  return parts.join(' ');
}

/**
 * @param {Element} label
 * @returns {boolean}
 */
function isHiddenLabel(label) {
  return !label.checkVisibility({ visibilityProperty: true }) || label.closest('[aria-hidden=true]') !== null;
}

/**
 * The name that HTML or SVG itself gives the element.
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function nativeName(element, naming) {
  const tag = element.localName;
  if (tag === 'img' || tag === 'area') return element.getAttribute('alt') ?? '';
  if (tag === 'option' || tag === 'optgroup') return /** @type {HTMLOptionElement} */ (element).label;
  const captionTag = CAPTION_TAGS.get(tag) ?? (SHAPE_TAGS.has(tag) ? 'title' : undefined);
  if (captionTag) {
    const caption = element.querySelector(`:scope > ${captionTag}`);
    return !caption ? '' : captionTag === 'title' ? caption.textContent : partName(caption, naming);
  }
  if (!isLabelable(element)) return '';
  const labels = labelsOf(element).map((label) => partName(label, { ...naming, withHidden: isHiddenLabel(label) }));
  return labels.join(' ').trim() || (tag === 'input' ? inputButtonName(/** @type {HTMLInputElement} */ (element)) : '');
}

/**
 * @param {HTMLInputElement} input
 * @returns {string}
 */
export function inputButtonName(input) {
  if (!['button', 'image', 'reset', 'submit'].includes(input.type)) return '';
  const alt = input.type === 'image' ? input.alt || input.title : '';
  return alt || (input.getAttribute('value') ?? DEFAULT_BUTTON_NAMES.get(input.type) ?? '');
}

/**
 * The last resort: a tooltip or a placeholder.
 * @param {Element} element
 * @returns {string}
 */
function hintName(element) {
  return element.getAttribute('title') || element.getAttribute('placeholder') || element.getAttribute('aria-placeholder') || '';
}

/**
 * What an element adds to the name of another.
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function partName(element, naming) {
  const tag = element.localName;
  if (naming.visited.has(element) || naming.depth > DEEPEST_NAME || NEVER_RENDERED.has(tag)) return '';
  naming.visited.add(element);
  const look = lookOf(element);
  const { display } = look;
  if (!naming.withHidden) {
    // A control that shows only under the pointer has the same name while it is hidden.
    const isInvisible = !look.visible && lookOf(naming.root).visible;
    if (display === 'none' || isInvisible || element.getAttribute('aria-hidden') === 'true') return '';
  }
  if (tag === 'br') return ' ';
  const declared = declaredRole(element);
  const role = declared === null ? implicitRole(element) : roleOf(element);
  const inner = { root: naming.root, visited: naming.visited, referenced: naming.referenced, withHidden: naming.withHidden, depth: naming.depth + 1 };
  const alternative =
    labelledName(element, inner).trim() ||
    embeddedValue(element, role, inner) ||
    ariaOf(element, 'aria-label')?.trim() ||
    (role === 'none' ? '' : nativeName(element, inner));
  if (alternative) return ` ${alternative} `;
  const swamps = !naming.referenced && (OUTSIDE_NAMES.has(role) || declared === 'group');
  if (swamps || role === 'listbox' || tag === 'select' || tag === 'textarea') return ' ';
  const content = contentName(element, inner);
  const text = content.trim() || role === 'generic' || role === 'none' ? content : hintName(element) || content;
  return display === 'inline' || display === 'contents' ? text : ` ${text} `;
}

/**
 * The value by which a field inside a label stands in that label's text.
 * @param {Element} element
 * @param {string} role
 * @param {Naming} naming
 * @returns {string}
 */
function embeddedValue(element, role, naming) {
  if (!['textbox', 'searchbox', 'combobox', 'listbox', 'slider', 'spinbutton'].includes(role) || isSecret(element)) return '';
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(' ');
  const declared = ariaOf(element, 'aria-valuetext') ?? ariaOf(element, 'aria-valuenow');
  if (declared !== null) return declared;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  // A control that lists itself in its `aria-labelledby` stands there for its own `aria-label`.
  if (role === 'slider' || role === 'spinbutton' || (element === naming.root && element.hasAttribute('aria-label'))) return '';
  const chosen = role === 'combobox' || role === 'listbox' ? [...element.querySelectorAll('[role=option][aria-selected=true]')] : [];
  if (role === 'listbox' || chosen.length > 0) return chosen.map((option) => partName(option, { ...naming, withHidden: true })).join(' ');
  return contentName(element, naming).trim();
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function contentName(element, naming) {
  let text = soleTextOf(element);
  if (text !== null) return withGeneratedText(element, text);
  text = '';
  let last = '';
  for (const child of flatChildren(element)) {
    const part = isElementNode(child) ? partName(child, naming) : child.nodeType === TEXT_NODE ? (child.nodeValue ?? '') : '';
    const words = part.trim();
    // An icon, or a copy for screen readers, often says just what the text beside it says.
    text += words.length > 2 && words.length === last.length && words.toLowerCase() === last.toLowerCase() && /\p{L}/u.test(words) ? ' ' : part;
    last = words || last;
  }
  return withGeneratedText(element, text);
}
