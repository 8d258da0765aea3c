// Reading the style sheets, where asking each element for its style would be slow.

import { shadowRootOf } from './tree.js';

/** An icon font has thousands of rules, and searching for each would be slower still. */
const MOST_SELECTORS_SOUGHT = 200;

/**
 * Selectors for every element to which one of the document's own sheets may apply a rule that passes the test.
 * @param {(style: CSSStyleDeclaration, selector: string) => boolean} test
 * @returns {string[] | null} null if the sheets cannot tell
 */
export function selectorsStyledBy(test) {
  try {
    const sheets = [...document.styleSheets, ...Array.from(document.adoptedStyleSheets)];
    const selectors = sheets.flatMap((sheet) => selectorsIn(sheet, test, '', false));
    if (selectors.length > MOST_SELECTORS_SOUGHT) return null;
    for (const selector of selectors) document.documentElement.matches(selector);
    return selectors;
  } catch {
    return null; // A sheet of another origin, or a selector that stands only as a style rule.
  }
}

/**
 * Every element that a rule which passes the test may apply to, or that has styles from elsewhere.
 * @param {(style: CSSStyleDeclaration) => boolean} test
 * @param {ParentNode[]} roots the document, then its shadow roots
 * @returns {Element[] | null} null if the sheets cannot tell
 */
export function elementsStyledBy(test, [, ...shadowRoots]) {
  const selectors = selectorsStyledBy(test);
  if (!selectors) return null;
  const reachedBy = (/** @type {ShadowRoot} */ root) => [root.host, ...root.host.children, ...root.querySelectorAll('*')];
  // One by one, because a browser has quick ways to search for a single selector.
  const ruled = [...new Set(selectors), '[style]', '[popover]'].flatMap((selector) => [...document.querySelectorAll(selector)]);
  const animated = document.getAnimations().flatMap(({ effect }) => (effect instanceof KeyframeEffect && effect.target) || []);
  return [...ruled, ...animated, .../** @type {ShadowRoot[]} */ (shadowRoots).flatMap(reachedBy)];
}

/** @returns {number} how many rules the document's sheets have at their top level; infinite if one cannot be read */
export function countRules() {
  try {
    return [...document.styleSheets].reduce((count, sheet) => count + sheet.cssRules.length, 0);
  } catch {
    return Infinity;
  }
}

/**
 * A shadow root's own sheets reach what is in it, its host, and what is slotted into it.
 * @param {Element} element
 * @returns {boolean}
 */
export function isReachedByShadowSheets(element) {
  return element.getRootNode() !== document || shadowRootOf(element) !== null || shadowRootOf(element.parentElement ?? element) !== null;
}

/**
 * @param {CSSStyleSheet | CSSRule} parent
 * @param {(style: CSSStyleDeclaration, selector: string) => boolean} test
 * @param {string} around the selector of the style rule that it is nested in
 * @param {boolean} relative whether its selectors depend on one around them
 * @returns {string[]} a pseudo-element stands for its element
 */
function selectorsIn(parent, test, around, relative) {
  return [...(/** @type {Partial<CSSGroupingRule>} */ (parent).cssRules ?? [])].flatMap((rule) => {
    // Keyframes have no selector. The elements that they apply to are known by their animations.
    if (rule instanceof CSSKeyframesRule) return [];
    if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorsIn(rule.styleSheet, test, around, relative) : [];
    const isStyleRule = rule instanceof CSSStyleRule;
    const selector = isStyleRule ? `${around} ${rule.selectorText}` : around;
    const { style } = /** @type {Partial<CSSStyleRule>} */ (rule);
    if (!style || !test(style, selector)) return selectorsIn(rule, test, selector, relative || isStyleRule || 'start' in rule);
    const mayReachOthers = relative || !isStyleRule || rule.cssRules.length > 0;
    return [mayReachOthers ? '*' : selector.replace(/::(before|after)/g, ':is(*)')];
  });
}
