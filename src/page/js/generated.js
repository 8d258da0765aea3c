// The text that CSS puts before and after elements.

/** Asking for a pseudo-element's style is slow. After this many elements, it pays to read the style sheets instead. */
const LOOKUPS_BEFORE_CENSUS = 200;

/** For the running script only. @type {{ lookups: number, decorated: Set<Element> | null } | null} */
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
  if (++census.lookups === LOOKUPS_BEFORE_CENSUS) census.decorated = elementsStyledBy(givesContent);
  if (!census.decorated || census.decorated.has(element)) return true;
  // A shadow root's own sheets reach what is in it, its host, and what is slotted into it.
  return element.getRootNode() !== document || shadowRootOf(element) !== null || shadowRootOf(element.parentElement ?? element) !== null;
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {string} selector
 * @returns {boolean}
 */
function givesContent(style, selector) {
  return /::(before|after)/.test(selector) && style.content !== '';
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
