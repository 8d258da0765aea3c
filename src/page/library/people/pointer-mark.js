// Shows the person where the agent acts. The mark is a rule in a style sheet of its own, so the page gets
// no node, mutation, event or animation from it, and it takes no room and no input.

import { lifetime } from '../core.js';
import { flatClosest } from '../dom/tree.js';
import { areaOf } from '../see/layout.js';

/** @import { Point } from '../dom/geometry.js' */

const SHOWN_FOR_MS = 900;
const KEPT_DURING_INPUT_MS = 3000;
const COLOUR = '#e60046';
/** Draws nothing, and tells an earlier mark from a pseudo-element of the page's. */
const OWN_CONTENT = '"\u2060"';
const [MARGIN, BORDER] = [4, 2];
/** What lies in the top layer would cover a mark of the root's. */
const TOP_LAYER = 'dialog:modal, [popover]:popover-open';

/** @type {CSSStyleSheet | undefined} */
let sheet;
let timer = 0;

/** Firefox lets a sandbox change this list only through the page's own view of it. @returns {CSSStyleSheet[]} */
function adoptedSheets() {
  return (Reflect.get(document, 'wrappedJSObject') ?? document).adoptedStyleSheets;
}

/**
 * @param {Element} element
 * @returns {{ selector: string, origin: Point } | undefined} a box that the page does not use, and where its 0,0 lies
 */
function findCanvas(element) {
  const layers = document.querySelectorAll(TOP_LAYER);
  const layer = layers.length === 1 ? flatClosest(element, (outer) => outer === layers[0]) : null;
  const host = layer ?? document.documentElement;
  const isFree = (/** @type {string} */ name) => ['none', OWN_CONTENT].includes(getComputedStyle(host, name).content);
  // Not a pseudo-element of the root, for which Firefox would rebuild every box of the page.
  const unused = layer ? ['::after', '::before'].find(isFree) : document.head && ' > head';
  if (!unused) return undefined;
  const { transform, translate, scale } = getComputedStyle(host);
  const holdsFixed = [transform, translate, scale].some((value) => value !== 'none');
  const { x, y } = host.getBoundingClientRect();
  const origin = holdsFixed ? { x: x + host.clientLeft - host.scrollLeft, y: y + host.clientTop - host.scrollTop } : { x: 0, y: 0 };
  return { selector: `${layer ? (layer.localName === 'dialog' ? 'dialog:modal' : '[popover]:popover-open') : 'html'}${unused}`, origin };
}

/**
 * @param {Element} element
 * @param {Point} pointer not a number for keys
 * @returns {string} the style rule that marks the element where it is now
 */
export function pointerMarkOf(element, pointer) {
  const canvas = findCanvas(element);
  if (!canvas) return '';
  const area = areaOf(element);
  const [left, top] = [Math.max(area.x - MARGIN, 0), Math.max(area.y - MARGIN, 0)];
  const [right, bottom] = [Math.min(area.x + area.width + MARGIN, innerWidth), Math.min(area.y + area.height + MARGIN, innerHeight)];
  const dot = `circle at ${pointer.x - left - BORDER}px ${pointer.y - top - BORDER}px, ${COLOUR} 5px, white 6px 7px, transparent 8px`;
  const declarations = [
    'all: initial',
    `content: ${OWN_CONTENT}`,
    'content-visibility: hidden',
    'position: fixed',
    'inset: 0 auto auto 0',
    'z-index: 2147483647',
    'pointer-events: none',
    'box-sizing: border-box',
    // A transform, so that two marks do not count as a layout shift of the page's.
    `translate: ${left - canvas.origin.x}px ${top - canvas.origin.y}px`,
    `width: ${right - left}px`,
    `height: ${bottom - top}px`,
    `border: ${BORDER}px solid ${COLOUR}`,
    'border-radius: 6px',
    `background: ${Number.isNaN(pointer.x) ? 'none' : `radial-gradient(${dot})`}`,
  ];
  return `${canvas.selector} { ${declarations.join(' !important; ')} !important }`;
}

/**
 * Call once the input is complete. Firefox rebuilds a dialog's boxes when a mark comes or goes in it, and between a press
 * and its release that would lose the click on a file input.
 * @param {string} rule
 */
export function showPointerMark(rule) {
  if (!sheet) lifetime.signal.addEventListener('abort', hidePointerMark);
  const own = (sheet ??= new CSSStyleSheet({ media: 'screen' }));
  clearTimeout(timer);
  timer = setTimeout(() => {
    own.replaceSync(rule);
    if (!adoptedSheets().includes(own)) adoptedSheets().push(own);
    timer = setTimeout(hidePointerMark, SHOWN_FOR_MS);
  });
}

/** Call before input, so that no mark comes or goes in the middle of it. */
export function holdPointerMark() {
  if (!timer) return;
  clearTimeout(timer);
  timer = setTimeout(hidePointerMark, KEPT_DURING_INPUT_MS);
}

export function hidePointerMark() {
  if (!sheet || !timer) return;
  clearTimeout(timer);
  timer = 0;
  // Emptied too, since the page may have copied the list.
  sheet.replaceSync('');
  const index = adoptedSheets().indexOf(sheet);
  if (index >= 0) adoptedSheets().splice(index, 1);
}
