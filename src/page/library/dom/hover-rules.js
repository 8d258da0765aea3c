// Finds the style rules that show an element while the pointer is over it or over another.

/**
 * @typedef {'display' | 'visibility' | 'opacity'} HidingProperty
 * @typedef {object} HoverRule
 * @property {string} selector such as `.row:hover .actions`
 * @property {HidingProperty} property by which it shows the element
 */

const HOVER = /(?<!\\):hover/g;
/** @type {Record<HidingProperty, RegExp>} */
const HIDING_VALUES = { display: /^none$/, visibility: /^(hidden|collapse)$/, opacity: /^0%?$/ };
const PROPERTIES = /** @type {HidingProperty[]} */ (Object.keys(HIDING_VALUES));

/** A large site has tens of thousands of rules. @type {WeakMap<CSSStyleSheet, { version: string, rules: HoverRule[] }>} */
const rulesBySheet = new WeakMap();

/**
 * @param {Document | ShadowRoot} root
 * @returns {{ rules: HoverRule[], isComplete: boolean }} incomplete if a sheet is of another origin, and so cannot be read
 */
export function hoverRulesOf(root) {
  const sheets = [...root.styleSheets, ...Array.from(root.adoptedStyleSheets)].filter((sheet) => !sheet.disabled);
  const rules = sheets.flatMap((sheet) => {
    const version = `${ownRulesOf(sheet)?.length} ${innerWidth}`;
    let known = rulesBySheet.get(sheet);
    if (known?.version !== version) rulesBySheet.set(sheet, (known = { version, rules: hoverRulesIn(sheet, '') }));
    return known.rules;
  });
  return { rules, isComplete: sheets.every((sheet) => ownRulesOf(sheet) !== null) };
}

/**
 * @param {string} selector
 * @returns {string} a selector of the same elements, wherever the pointer is
 */
export function withoutHover(selector) {
  return selector.replace(HOVER, ':is(*)');
}

/**
 * @param {CSSStyleSheet | CSSRule} parent
 * @param {string} outer the selector that `&` stands for
 * @returns {HoverRule[]}
 */
function hoverRulesIn(parent, outer) {
  return Array.from(ownRulesOf(parent) ?? []).flatMap((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? hoverRulesIn(rule.styleSheet, '') : [];
    if (rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches) return [];
    const own = rule instanceof CSSStyleRule ? rule.selectorText.replaceAll('&', outer) : outer;
    const style = own.includes(':hover') && /** @type {Partial<CSSStyleRule>} */ (rule).style;
    const selectors = style ? selectorsIn(own).filter((selector) => selector.search(HOVER) >= 0) : [];
    const rules = style ? selectors.flatMap((selector) => rulesOf(selector, style)) : [];
    return [...rules, ...hoverRulesIn(rule, own.includes(',') ? `:is(${own})` : own)];
  });
}

/**
 * @param {string} list
 * @returns {string[]} split at the commas that lie outside all parentheses, strings and escapes
 */
function selectorsIn(list) {
  const selectors = [''];
  let depth = 0;
  for (const token of list.match(/\\.|"(?:\\.|[^"\\])*"|./gs) ?? []) {
    depth += token === '(' ? 1 : token === ')' ? -1 : 0;
    if (token === ',' && depth === 0) selectors.push('');
    else selectors[selectors.length - 1] += token;
  }
  return selectors;
}

/**
 * @param {string} written
 * @param {CSSStyleDeclaration} style
 * @returns {HoverRule[]}
 */
function rulesOf(written, style) {
  // To hide an element unless the pointer is there comes to the same as to show it when it is.
  const selector = written.replaceAll(':not(:hover)', ':hover');
  const mustHide = selector !== written;
  const shows = (/** @type {HidingProperty} */ property) => style[property] !== '' && HIDING_VALUES[property].test(style[property]) === mustHide;
  // Only a transparent element can itself come under the pointer while it is hidden.
  const hoversAnother = /:hover.*[\s>+~]/.test(selector.trim());
  return PROPERTIES.filter((property) => shows(property) && (hoversAnother || property === 'opacity')).map((property) => ({ selector, property }));
}

/**
 * @param {CSSStyleSheet | CSSRule} parent
 * @returns {ArrayLike<CSSRule> | null} null for a style sheet of another origin
 */
function ownRulesOf(parent) {
  try {
    return /** @type {Partial<CSSGroupingRule>} */ (parent).cssRules ?? [];
  } catch {
    return null;
  }
}
