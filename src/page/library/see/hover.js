// Finding the menus that open on hover, without hovering.

import { nameOf, oneLine, shorten } from '../dom/names.js';
import { maskSecrets } from '../dom/secrets.js';
import { allElements, shadowRootOf } from '../dom/tree.js';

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
    for (const sheet of [...root.styleSheets, ...Array.from(root.adoptedStyleSheets)]) {
      for (const { trigger, menu, entries } of revealingSelectors(sheet, '').flatMap((selector) => styledMenus(root, selector))) {
        triggers.set(faceOf(trigger), entries);
        explained.add(menu);
      }
    }
  }
  for (const element of elements) {
    if (explained.has(element.lastElementChild) || !mayOpenByScript(element)) continue;
    triggers.set(faceOf(element), triggers.get(faceOf(element)) ?? null);
  }
  return triggers;
}

/**
 * The selectors that show something while something else is hovered.
 * @param {CSSStyleSheet | CSSRule} parent
 * @param {string} outer the selector that `&` stands for
 * @returns {string[]}
 */
function revealingSelectors(parent, outer) {
  return readableRules(parent).flatMap((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? revealingSelectors(rule.styleSheet, '') : [];
    if (rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches) return [];
    const own = rule instanceof CSSStyleRule ? rule.selectorText.replaceAll('&', outer) : outer;
    const style = /** @type {Partial<CSSStyleRule>} */ (rule).style;
    const reveals = style && ((style.display && style.display !== 'none') || style.visibility === 'visible' || style.opacity === '1');
    const selectors = reveals ? own.split(/,(?![^(]*\))/).filter((selector) => /(?<!\\):hover/.test(selector)) : [];
    return [...selectors, ...revealingSelectors(rule, own.includes(',') ? `:is(${own})` : own)];
  });
}

/**
 * @param {CSSStyleSheet | CSSRule} parent
 * @returns {CSSRule[]}
 */
function readableRules(parent) {
  try {
    return [...(/** @type {Partial<CSSGroupingRule>} */ (parent).cssRules ?? [])];
  } catch {
    return []; // A style sheet of another origin.
  }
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
      if (isSeen(menu)) return [];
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
 * @param {Element} element
 * @returns {boolean}
 */
function isSeen(element) {
  return element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

/**
 * Listeners cannot be seen, so this goes by how such menus are usually built: a face, and beside it hidden entries.
 * @param {Element} element
 * @returns {boolean}
 */
function mayOpenByScript(element) {
  if (element.matches('[onmouseenter], [onmouseover], [onpointerenter], [aria-haspopup]:not([aria-haspopup=false], [aria-expanded=true])')) {
    return true;
  }
  const menu = element.lastElementChild;
  if (!menu || element.childElementCount > 3 || element.matches('body, details, html') || isSeen(menu) || !isSeen(element)) return false;
  return menu.querySelector(MENU_ENTRIES) !== null && !menu.matches('dialog, [role$=dialog], [role=tabpanel]');
}

/**
 * The part of a trigger that a snapshot lists anyway: its one visible control, or else itself.
 * @param {Element} trigger
 * @returns {Element}
 */
function faceOf(trigger) {
  const controls = [...trigger.querySelectorAll(MENU_ENTRIES)].filter(isSeen);
  return controls.length === 1 && !trigger.matches(MENU_ENTRIES) ? controls[0] : trigger;
}
