// The text that CSS puts before and after elements.

import { isReachedByShadowSheets, selectorsStyledBy } from './sheets.js';

/** Asking for a pseudo-element's style is slow. After this many elements, it pays to read the style sheets instead. */
const LOOKUPS_BEFORE_CENSUS = 200;

/**
 * What the running script has learnt: the texts around each element so far, and selectors for all that can have any.
 * @type {{ around: Map<Element, string[] | null>, decorated: string | null } | null}
 */
let census = null;

/**
 * @param {Element} element
 * @param {string} content what its children read as
 * @returns {string}
 */
export function withGeneratedText(element, content) {
  if (!census) {
    census = { around: new Map(), decorated: null };
    Promise.resolve().then(() => (census = null));
  }
  let around = census.around.get(element);
  if (around === undefined) {
    if (census.around.size === LOOKUPS_BEFORE_CENSUS) census.decorated = selectorsStyledBy(givesText)?.join() ?? null;
    around = mayBeDecorated(element, census.decorated) ? [generatedText(element, '::before'), generatedText(element, '::after')] : null;
    census.around.set(element, around);
  }
  return around ? around[0] + content + around[1] : content;
}

/**
 * @param {Element} element
 * @param {string | null} decorated
 * @returns {boolean}
 */
function mayBeDecorated(element, decorated) {
  return decorated === null || (decorated !== '' && element.matches(decorated)) || isReachedByShadowSheets(element);
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {string} selector
 * @returns {boolean}
 */
function givesText(style, selector) {
  // Most such rules only draw a box or a picture.
  return /::(before|after)/.test(selector) && !/^(|""|none|normal|url\("(?:[^"\\]|\\.)*"\))$/.test(style.content);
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
  // A tab often keeps room for its label in bold with a hidden copy of it.
  if (style.visibility !== 'visible' && element.checkVisibility({ visibilityProperty: true })) return '';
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
