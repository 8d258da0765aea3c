// Reading the style sheets, where asking each element for its style would be slow.

/** An icon font has thousands of rules, and searching for each would be slower still. */
const MOST_SELECTORS_SOUGHT = 200;

/**
 * Every element to which one of the document's own sheets may apply a rule that passes the test.
 * @param {(style: CSSStyleDeclaration, selector: string) => boolean} test
 * @returns {Set<Element> | null} null if the sheets cannot tell
 */
function elementsStyledBy(test) {
  try {
    const sheets = [...document.styleSheets, ...Array.from(document.adoptedStyleSheets)];
    const selectors = sheets.flatMap((sheet) => selectorsIn(sheet, test, '', false));
    if (selectors.length > MOST_SELECTORS_SOUGHT) return null;
    // One by one, because a browser has quick ways to search for a single selector.
    return new Set(selectors.flatMap((selector) => [...document.querySelectorAll(selector)]));
  } catch {
    return null; // A sheet of another origin, or a selector that stands only as a style rule.
  }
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
    if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorsIn(rule.styleSheet, test, around, relative) : [];
    const isStyleRule = rule instanceof CSSStyleRule;
    const selector = isStyleRule ? `${around} ${rule.selectorText}` : around;
    const { style } = /** @type {Partial<CSSStyleRule>} */ (rule);
    if (!style || !test(style, selector)) return selectorsIn(rule, test, selector, relative || isStyleRule || 'start' in rule);
    const mayReachOthers = relative || !isStyleRule || rule.cssRules.length > 0;
    return [mayReachOthers ? '*' : selector.replace(/::(before|after)/g, ':is(*)')];
  });
}
