// Keeps white space where the page keeps it, as in code.

import { oneLine } from '../dom/names.js';
import { maskSecrets } from '../dom/secrets.js';
import { flatChildren, flatParent } from '../dom/tree.js';
import { isWrittenText } from './extract.js';
import { flowsInline, walkRendered } from './walk.js';

/** @import { Look } from '../dom/look.js' */
/** @import { Legibility } from './legibility.js' */

/** Private-use characters that carry kept white space through the collapsing of the rest. */
const KEPT_SPACE = '\u{10fff0}';
const KEPT_TAB = '\u{10fff1}';
export const KEPT_BREAK = '\u{10fff2}';
const ANY_KEPT = /[\u{10fff0}-\u{10fff2}]/u;
/** Text without any of this reads the same whatever its style. */
const NOTABLE_SPACE = /^ | {2}|[^\S ]/;

/**
 * @param {string} text
 * @param {CSSStyleDeclaration} style of the element that it is in
 * @returns {string} the text, with the white space that the page keeps turned into marks
 */
export function markKeptSpace(text, style) {
  if (!NOTABLE_SPACE.test(text)) return text;
  const collapse = style.getPropertyValue('white-space-collapse');
  if (collapse === 'collapse') {
    // Editors indent with no-break spaces. Elsewhere a single one only glues two words.
    return text.includes('\xa0') ? text.replace(isMonospace(style) ? /\xa0+/g : /\xa0{2,}/g, (run) => KEPT_SPACE.repeat(run.length)) : text;
  }
  const broken = text.replaceAll('\n', KEPT_BREAK);
  if (collapse === 'preserve-breaks') return broken;
  // A single space between words needs no mark.
  return broken.replaceAll('\t', KEPT_TAB).replace(/[ \xa0]{2,}|(?<![!-~])[ \xa0]/g, (run) => KEPT_SPACE.repeat(run.length));
}

/**
 * @param {CSSStyleDeclaration} style
 * @returns {boolean}
 */
export function isMonospace(style) {
  return /mono|courier|consolas|menlo/i.test(style.fontFamily);
}

/**
 * @param {string} marked
 * @returns {string} with the marks as white space again
 */
export function restoreKeptSpace(marked) {
  return marked.replaceAll(KEPT_SPACE, ' ').replaceAll(KEPT_TAB, '\t').replaceAll(KEPT_BREAK, '\n');
}

/**
 * @param {string} marked
 * @returns {string[]} its lines, with the white space that is not kept collapsed, and no blank line first or last
 */
export function keptLinesOf(marked) {
  if (!ANY_KEPT.test(marked)) return [oneLine(marked)];
  const lines = marked.split(KEPT_BREAK).map((line) => restoreKeptSpace(oneLine(line)).trimEnd());
  return lines.slice(Math.max(lines.findIndex(Boolean), 0), lines.findLastIndex(Boolean) + 1);
}

/**
 * An element's text as it is drawn: a line for each block, with its indentation and its blank lines.
 * @param {Element} root
 * @param {Legibility} legibility
 * @param {(text: string, style: CSSStyleDeclaration) => boolean} [accepts] each text must pass this test
 * @returns {string | null} null if one does not
 */
export function drawnTextOf(root, legibility, accepts = () => true) {
  let marked = '';
  let isAccepted = true;
  /** @typedef {{ element: Element, look: Look | null, isBlock: boolean }} TextScope */
  const endLine = () => void (marked = marked.trimEnd().endsWith(KEPT_BREAK) ? marked : marked + KEPT_BREAK);
  walkRendered(root, /** @type {TextScope} */ ({ element: root, look: null, isBlock: false }), {
    enter(element, look) {
      if (!isAccepted || (element !== root && isGutter(element, look))) return null;
      const isBlock = !flowsInline(look.display) && look.display !== 'table-cell';
      if (isBlock) endLine();
      // An editor's empty line is a box that holds only a line break, or nothing.
      const isEmptyLine = isBlock && element !== root && element.textContent === '' && !element.querySelector('br, div') && isLineHigh(element, look);
      if (element.localName === 'br' || isEmptyLine) marked += KEPT_BREAK;
      return { element, look, isBlock };
    },
    text(text, { element, look }) {
      if (!look?.visible) return;
      if (/\S/.test(text)) isAccepted &&= accepts(text, look.style);
      if (isAccepted) marked += markKeptSpace(legibility.inRunningText(text, element, look.style), look.style);
    },
    leave: ({ isBlock }) => void (isBlock && endLine()),
  });
  return isAccepted ? maskSecrets(keptLinesOf(marked).join('\n').replace(/[\u200b\ufeff]/g, '')) : null;
}

/**
 * @param {Element} element
 * @param {Look} look
 * @returns {boolean}
 */
function isLineHigh(element, { style }) {
  const lines = element.getBoundingClientRect().height / parseFloat(style.fontSize);
  const isOneOfLines = [element.previousElementSibling, element.nextElementSibling].some((other) => other?.className === element.className);
  return lines >= 1 && lines < 2.5 && isOneOfLines;
}

/**
 * Whether the element only numbers the lines beside it.
 * @param {Element} element
 * @param {Look} look
 * @returns {boolean}
 */
export function isGutter(element, { style, display }) {
  // An editor that draws its own selection makes all of its text unselectable, numbers included.
  const isUnselectable = style.userSelect === 'none' && getComputedStyle(flatParent(element) ?? element).userSelect !== 'none';
  const isApart = element.ariaHidden === 'true' || isUnselectable || (display === 'table-cell' && !element.previousElementSibling);
  return isApart && !/\p{L}/u.test(element.textContent) && /\d/.test(element.textContent);
}

/**
 * @param {Element} element a block
 * @param {Legibility} legibility
 * @returns {string | null} its text, if all of that is code: an editor, a file's view, a terminal
 */
export function codeTextOf(element, legibility) {
  // A wrapper is skipped, since the walk comes to its child next.
  if (element.childElementCount === 1 && !flatChildren(element).some(isWrittenText) && element.localName !== 'table') return null;
  const code = drawnTextOf(element, legibility, (_, style) => {
    const wraps = style.getPropertyValue('text-wrap-mode') !== 'nowrap';
    const keeps = style.getPropertyValue('white-space-collapse') !== 'collapse';
    return (keeps && !wraps) || ((keeps || !wraps) && isMonospace(style));
  });
  if (!code || !/\n|^\s/.test(code) || element.querySelector('th')) return null;
  // A `<pre>` of several lines is a code block of its own.
  return [...element.querySelectorAll('pre')].some((pre) => pre.textContent.trim().includes('\n')) ? null : code;
}
