// Finds a hint at the purpose of a control that has no name, in what its author called it or its icon.

import { contentTextOf, oneLine, shorten } from '../dom/names.js';
import { wordSet } from '../dom/roles.js';
import { maskSecrets } from '../dom/secrets.js';
import { OPERABLE } from './affordances.js';

const LONGEST_HINT = 40;
/** Ids and classes that a tool has made up. */
const GENERATED = /\d{4,}|^[:«_].*[:»_]$|^(css|sc|svelte|jsx|ember|mui|radix|react)-|^(?=.*\d)[a-z\d_]{6,}$/i;
/** Classes that only style an element, as those of Tailwind and Bootstrap do. */
const UTILITY_CLASS = /[:[/]|^-?([mp][trblxyse]?|[whz]|size|gap|text|bg|border|rounded|fill|stroke|flex|items|justify|shrink|opacity|cursor|d|top|left|right)-|^(flex|block|inline|inline-\w+|relative|absolute|rounded|border|group|transition)$/;
/** Words that say what kind of thing it is, and not what it is for. */
const EMPTY_WORDS = wordSet(`active anticon bi btn button default fa fab far fas fw ghost glyphicon i ico icon icons large lg light link
  lucide material md mdi medium mui octicon outline outlined primary regular root secondary size sm small solid svg symbols xs`);

/**
 * @param {Element} element
 * @returns {string}
 */
export function hintFor(element) {
  const cell = element.closest('td');
  const header = cell?.closest('table')?.rows[0]?.cells[cell.cellIndex];
  const column = header?.localName === 'th' ? contentTextOf(header) : '';
  // A column's heading says what a field is for. It does not tell two icons in one cell apart.
  const isField = element.matches('input, select, textarea');
  const holdsMore = element.querySelector(OPERABLE) !== null || (/\p{L}/u.test(element.textContent) && !element.querySelector('svg title'));
  const icon = isField || holdsMore ? '' : iconNameOf(element);
  const own = [identifierOf(element) || tellingClassesOf(element).slice(0, icon ? 1 : 2).join(' '), icon];
  const marks = [...new Set(own.filter(Boolean))].join(' ');
  const hint = (isField ? column || marks : marks || column) || shapeOf(element) || element.getAttribute('class');
  return shorten(maskSecrets(oneLine(hint ?? '')), LONGEST_HINT);
}

/**
 * @param {Element} element
 * @returns {string}
 */
function identifierOf(element) {
  const values = ['name', 'id', 'data-testid', 'data-action', 'data-tooltip'].map((attribute) => element.getAttribute(attribute));
  return values.find((value) => value && !GENERATED.test(value)) ?? element.getAttribute('href')?.replace(/^(#|javascript:.*)$/, '') ?? '';
}

/**
 * @param {Element} element
 * @returns {string[]}
 */
function tellingClassesOf(element) {
  const saysSomething = (/** @type {string} */ name) => name.split(/[-_]+|(?<=[a-z])(?=[A-Z])/).some((word) => /\p{L}{2}/u.test(word) && !EMPTY_WORDS.has(word.toLowerCase()));
  return [...element.classList].filter((name) => !GENERATED.test(name) && !UTILITY_CLASS.test(name) && saysSomething(name));
}

/**
 * @param {Element} element
 * @returns {string} what the picture in it is called. The classes of a drawing's own shapes only colour them
 */
function iconNameOf(element) {
  const inner = [...element.querySelectorAll(':not(svg *), use')].slice(0, 6);
  for (const part of [element, ...inner]) {
    const declared = part.getAttribute('data-icon') ?? part.getAttribute('icon') ?? (part === element ? null : (part.getAttribute('title') ?? part.getAttribute('data-testid')));
    const address = part.matches('img, use') ? (part.getAttribute('src') ?? part.getAttribute('href') ?? part.getAttribute('xlink:href')) : null;
    const name = declared || (part.localName === 'svg' && part.querySelector(':scope > title')?.textContent) || fileNameOf(address ?? '');
    if (name) return name;
  }
  const marked = inner.map((part) => tellingClassesOf(part).at(-1)).findLast(Boolean);
  return marked ?? [element, ...inner].map(backgroundFileOf).find(Boolean) ?? '';
}

/**
 * @param {Element} element
 * @returns {string}
 */
function backgroundFileOf(element) {
  const { backgroundImage, maskImage, content } = getComputedStyle(element);
  return fileNameOf(/url\("([^"]*)"/.exec(`${backgroundImage} ${maskImage} ${content}`)?.[1] ?? '');
}

/**
 * @param {string} address
 * @returns {string} its fragment, which names one icon of a sprite, or else its file's name without the extension
 */
function fileNameOf(address) {
  if (/^(data|blob):/.test(address)) return '';
  const [path, fragment] = address.split('#');
  return fragment ?? path.split('?')[0].replace(/^.*\/|\.\w+$/g, '');
}

/**
 * @param {Element} element
 * @returns {string} such as `red circle`, for a shape of a drawing
 */
function shapeOf(element) {
  return element instanceof SVGGeometryElement ? `${element.getAttribute('fill') ?? ''} ${element.localName}` : '';
}
