// The text that CSS puts before and after elements.

/** Asking for a pseudo-element's style is slow. After this many elements, it pays to read the style sheets instead. */
const LOOKUPS_BEFORE_CENSUS = 200;

/** For the running script only. @type {{ lookups: number, decorated: string | null } | null} */
let census = null;

/**
 * @param {Element} element
 * @param {string} content what its children read as
 * @returns {string}
 */
function withGeneratedText(element, content) {
  return mayBeDecorated(element) ? generatedText(element, '::before') + content + generatedText(element, '::after') : content;
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function mayBeDecorated(element) {
  if (!census) {
    census = { lookups: 0, decorated: null };
    Promise.resolve().then(() => (census = null));
  }
  if (++census.lookups === LOOKUPS_BEFORE_CENSUS) census.decorated = selectorOfDecorated();
  if (!census.decorated || element.matches(census.decorated)) return true;
  // A shadow root's own sheets reach what is in it, its host, and what is slotted into it.
  return element.getRootNode() !== document || shadowRootOf(element) !== null || shadowRootOf(element.parentElement ?? element) !== null;
}

/** @returns {string | null} matches all that the document's sheets may give content, unless they cannot be read */
function selectorOfDecorated() {
  try {
    const selectors = [...document.styleSheets, ...Array.from(document.adoptedStyleSheets)].flatMap((sheet) => decoratingSelectors(sheet, false));
    const selector = selectors.join() || ':not(*)';
    document.documentElement.matches(selector);
    return selector;
  } catch {
    return null; // A sheet of another origin, or a selector that stands only as a style rule.
  }
}

/**
 * @param {CSSStyleSheet | CSSRule} parent
 * @param {boolean} relative whether its selectors depend on one around them
 * @returns {string[]}
 */
function decoratingSelectors(parent, relative) {
  return [...(/** @type {Partial<CSSGroupingRule>} */ (parent).cssRules ?? [])].flatMap((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? decoratingSelectors(rule.styleSheet, relative) : [];
    if (!(rule instanceof CSSStyleRule)) return decoratingSelectors(rule, relative || 'start' in rule);
    if (!/::(before|after)/.test(rule.selectorText)) return decoratingSelectors(rule, true);
    if (!rule.style.content && rule.cssRules.length === 0) return [];
    return relative ? ['*'] : [rule.selectorText.replace(/::(before|after)/g, ':is(*)')];
  });
}

/**
 * @param {Element} element
 * @param {'::before' | '::after'} pseudo
 * @returns {string}
 */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const content = style.content;
  if (content === 'none' || content === 'normal' || content === '""' || style.display === 'none') return '';
  let text = '';
  for (const [token, quoted, attribute] of content.matchAll(/"((?:[^"\\]|\\.)*)"|attr\(([\w-]+)\)|[\w-]+\((?:"[^"]*"|[^)])*\)|\//g)) {
    // What follows a slash is the alternative text of what precedes it.
    if (token === '/') text = '';
    else if (attribute) text += element.getAttribute(attribute) ?? '';
    else if (quoted) text += unescapeCss(quoted);
  }
  return style.display === 'inline' ? text : ` ${text} `;
}

/**
 * @param {string} text the inside of a CSS string
 * @returns {string}
 */
function unescapeCss(text) {
  return text.replace(/\\(?:([0-9a-f]{1,6}) ?|(.))/gi, (_, hex, plain) => plain ?? String.fromCodePoint(parseInt(hex, 16)));
}
