// Finding the menus that open on hover, without hovering.

import { hoverRulesOf } from '../dom/hover-rules.js';
import { nameOf, oneLine, shorten } from '../dom/names.js';
import { maskSecrets } from '../dom/secrets.js';
import { allElements, shadowRootOf } from '../dom/tree.js';
import { isShown } from './hover-actions.js';

const MENU_ENTRIES = 'a[href], button, input, [role^=menuitem], [role=option], [onclick]';

/**
 * The elements that may open a menu when hovered.
 * @returns {Map<Element, string | null>} with the menu's entries where the style sheets prove it, else null
 */
export function findHoverTriggers() {
  /** @type {Map<Element, string | null>} */
  const triggers = new Map();
  /** @type {Set<Element | null>} */
  const explained = new Set();
  const elements = allElements();
  for (const root of [document, ...elements.flatMap((element) => shadowRootOf(element) ?? [])]) {
    for (const { trigger, menu, entries } of hoverRulesOf(root).rules.flatMap(({ selector }) => styledMenus(root, selector))) {
      triggers.set(faceOf(trigger), entries);
      explained.add(menu);
    }
  }
  for (const element of elements) {
    if (explained.has(element.lastElementChild) || !mayOpenByScript(element)) continue;
    triggers.set(faceOf(element), triggers.get(faceOf(element)) ?? null);
  }
  return triggers;
}

/**
 * @param {Document | ShadowRoot} root
 * @param {string} selector such as `.nav li:hover > ul`
 * @returns {{ trigger: Element, menu: Element, entries: string }[]}
 */
function styledMenus(root, selector) {
  const hovered = selector.split(/(?<!\\):hover/)[0].replace(/^.*:is\((?![^(]*\))/, '');
  const siblings = /:hover\s*[+~]/.test(selector);
  try {
    return [...root.querySelectorAll(selector.replace(/(?<!\\):hover/g, ''))].flatMap((menu) => {
      if (isShown(menu)) return [];
      const trigger = siblings ? menu.parentElement?.querySelector(hovered) : menu.parentElement?.closest(hovered);
      const entries = menu.matches(MENU_ENTRIES) ? [menu] : [...menu.querySelectorAll(MENU_ENTRIES)];
      const names = entries.map((entry) => nameOf(entry) || oneLine(entry.textContent)).filter(Boolean);
      return trigger && names.length > 0 ? [{ trigger, menu, entries: shorten(maskSecrets(names.join(' | ')), 300) }] : [];
    });
  } catch {
    return []; // Without its `:hover` the text may not be a selector.
  }
}

/**
 * Nothing tells what a listener will do, so this goes by how such menus are usually built: a face, and beside it hidden entries.
 * @param {Element} element
 * @returns {boolean}
 */
function mayOpenByScript(element) {
  if (element.matches('[onmouseenter], [onmouseover], [onpointerenter], [aria-haspopup]:not([aria-haspopup=false], [aria-expanded=true])')) {
    return true;
  }
  const menu = element.lastElementChild;
  if (!menu || element.childElementCount > 3 || element.matches('body, details, html') || isShown(menu) || !isShown(element)) return false;
  return menu.querySelector(MENU_ENTRIES) !== null && !menu.matches('dialog, [role$=dialog], [role=tabpanel]');
}

/**
 * The part of a trigger that a snapshot lists anyway: its one visible control, or else itself.
 * @param {Element} trigger
 * @returns {Element}
 */
function faceOf(trigger) {
  const controls = [...trigger.querySelectorAll(MENU_ENTRIES)].filter(isShown);
  return controls.length === 1 && !trigger.matches(MENU_ENTRIES) ? controls[0] : trigger;
}
