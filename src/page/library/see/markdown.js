// Writes a page's main content as Markdown.

import { nameOf, oneLine } from '../dom/names.js';
import { roleOf, wordSet } from '../dom/roles.js';
import { maskSecrets } from '../dom/secrets.js';
import { isShownFrame, survey } from '../dom/survey.js';
import { flatContains } from '../dom/tree.js';
import { shownValue } from './controls.js';
import { isLayoutTable } from './extract.js';
import { withoutSpacing } from './items.js';
import { headingLevel } from './outline.js';
import { noteUnreadParts } from './partial.js';
import { codeTextOf, drawnTextOf, isGutter, KEPT_BREAK, markKeptSpace, restoreKeptSpace } from './spacing.js';
import { layOutTable, rectangleOf, standInText, TABLE_ROLES } from './tables.js';
import { flowsInline, pageIdentity, scopeElement, walkRendered } from './walk.js';

/** @import * as Calls from '../calls.js' */
/** @import { Surveyed } from '../dom/survey.js' */
/** @import { Collected } from './collected.js' */
/** @import { Legibility } from './legibility.js' */
/** @import { Visitor } from './walk.js' */

/**
 * @typedef {object} Draft The Markdown of one element's content so far.
 * @property {Element} element
 * @property {Draft | null} outer
 * @property {boolean} visible
 * @property {CSSStyleDeclaration} style
 * @property {boolean} isBlock
 * @property {boolean} literal whether this is code, in which nothing is marked up
 * @property {string[]} blocks
 * @property {string} inline the paragraph being written
 */

const SURROUNDING_ROLES = wordSet('banner contentinfo navigation search');
/** What authors call the surroundings on a page that has no landmarks. */
const SURROUNDING_NAMES = /(^|\s)(site-|page-|main-|top-?)?(ads?|advert|cookie[\w-]*|footer|header|menu|nav|navbar|navigation|sidebar)(\s|$)/i;
const INLINE_MARKS = new Map(Object.entries({ b: '**', strong: '**', em: '*', i: '*', del: '~~', s: '~~' }));

/** @implements {Visitor<Draft>} */
class MarkdownWriter {
  /**
   * @param {(element: Element) => boolean} leavesOut
   * @param {Pick<Surveyed, 'frames' | 'legibility' | 'collected'>} page
   */
  constructor(leavesOut, { frames, legibility, collected }) {
    this.collected = collected;
    this.hasEditor = [...collected.values()].some(({ kind }) => kind === 'editor');
    this.legibility = legibility;
    this.leavesOut = leavesOut;
    this.frames = frames;
  }

  /**
   * @param {Element} root
   * @returns {string}
   */
  write(root) {
    /** @type {Draft} */
    const all = { element: root, outer: null, visible: true, style: getComputedStyle(root), isBlock: true, literal: false, blocks: [], inline: '' };
    walkRendered(root, all, this);
    return restoreKeptSpace(blocksOf(all).join('\n\n'));
  }

  /** @type {Visitor<Draft>['enter']} */
  enter(element, look, outer) {
    const { display, visible, style } = look;
    // An editor's line numbers are of only the lines in view.
    if (this.hasEditor && element.ariaHidden === 'true' && isGutter(element, look)) return null;
    if (outer.outer && this.leavesOut(element)) return null;
    const block = visible ? this.#wholeBlock(element, display) : null;
    if (block !== null) {
      blocksOf(outer).push(block);
      return null;
    }
    if (element.localName === 'br') outer.inline += '\n';
    else if (visible && element instanceof HTMLImageElement) outer.inline += imageMarkdown(element);
    else if (visible) outer.inline += standInText(element);
    const literal = outer.literal || element.matches('code, kbd, samp');
    return { element, outer, visible, style, isBlock: !flowsInline(display), literal, blocks: [], inline: '' };
  }

  /** @type {Visitor<Draft>['text']} */
  text(text, draft) {
    if (!draft.visible) return;
    const collapsed = markKeptSpace(this.legibility.inRunningText(maskSecrets(text), draft.element, draft.style), draft.style).replace(/\s+/g, ' ');
    draft.inline += draft.literal ? collapsed : collapsed.replace(/[\\*`[\]]|<(?=[a-z/])|\b_|_\b/gi, '\\$&');
  }

  /** @type {Visitor<Draft>['leave']} */
  leave(draft) {
    const outer = /** @type {Draft} */ (draft.outer);
    if (!draft.isBlock && draft.blocks.length === 0) outer.inline += inlineMarkdown(draft, outer.literal);
    else for (const block of blockMarkdown(draft)) blocksOf(outer).push(block);
  }

  /**
   * The Markdown of an element that is written in one piece, not from its children.
   * @param {Element} element
   * @param {string} display
   * @returns {string | null}
   */
  #wholeBlock(element, display) {
    if (element.localName === 'hr') return '---';
    const list = this.collected.get(element);
    if (list) return collectedMarkdown(element, list);
    if (this.collected.size > 0 && [...this.collected.keys()].some((inner) => flatContains(element, inner))) return null;
    if (element instanceof HTMLPreElement) return codeBlock(element, drawnTextOf(element, this.legibility) ?? '');
    const value = element instanceof HTMLTextAreaElement ? shownValue(element, 'textbox') : '';
    const code = /\n|^\s/.test(value) ? value : display === 'inline' ? null : codeTextOf(element, this.legibility);
    if (code) return codeBlock(element, code);
    // The daemon puts the frame's own Markdown in the place of this mark.
    if (isShownFrame(element)) return `\0${this.frames.push(element) - 1}\0`;
    if (!TABLE_ROLES.has(roleOf(element)) || isLayoutTable(element)) return null;
    return tableMarkdown(element, layOutTable(element, (cell) => asCell(this.write(cell))));
  }
}

/**
 * @param {Element} element a row of a virtual list, whose frames are left out
 * @param {Legibility} legibility
 * @returns {string}
 */
export function markdownOf(element, legibility) {
  return new MarkdownWriter(isShownFrame, { frames: [], legibility, collected: new Map() }).write(element);
}

/**
 * @param {Element} cell
 * @param {Legibility} legibility
 * @returns {string}
 */
export function markdownCellOf(cell, legibility) {
  return asCell(markdownOf(cell, legibility));
}

/** @param {string} markdown */
function asCell(markdown) {
  return oneLine(markdown).replaceAll('|', '\\|');
}

/**
 * @param {Element} table
 * @param {{ headers: string[], rows: string[][] }} texts
 * @returns {string}
 */
function tableMarkdown(table, { headers, rows }) {
  const lines = [headers, headers.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  const caption = nameOf(table);
  return (caption && `${caption}\n\n`) + lines.join('\n');
}

/**
 * @param {Element} list
 * @param {Collected} collected
 * @returns {string}
 */
function collectedMarkdown(list, { kind, headerRows, rows }) {
  if (kind === 'grid') return tableMarkdown(list, rectangleOf(headerRows, rows.map(({ cells }) => cells)));
  const texts = rows.map(({ cells }) => cells[0]);
  if (kind === 'editor') return codeBlock(list, texts.join('\n').trimEnd());
  return texts.filter(Boolean).join(texts.every((text) => text.startsWith('- ')) ? '\n' : '\n\n');
}

/**
 * Ends the draft's paragraph.
 * @param {Draft} draft
 * @returns {string[]} its blocks
 */
function blocksOf(draft) {
  const paragraph = draft.inline.replaceAll(KEPT_BREAK, '\n').replace(/ {2,}/g, ' ').trim().replace(/ ?\n ?/g, '  \n');
  if (withoutSpacing(paragraph)) draft.blocks.push(paragraph.replace(/^(#+ |> )/gm, '\\$1'));
  draft.inline = '';
  return draft.blocks;
}

/**
 * @param {Draft} draft
 * @param {boolean} inCode
 * @returns {string}
 */
function inlineMarkdown({ element, inline, literal }, inCode) {
  const text = inline.trim();
  if (!text || inCode) return inline;
  const around = (/** @type {string} */ marked) => inline.replace(text, () => marked);
  if (literal) return around(text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``);
  const mark = INLINE_MARKS.get(element.localName) ?? '';
  return around(linked(element, mark + text + mark));
}

/**
 * @param {Element} element
 * @param {string} text
 * @returns {string}
 */
function linked(element, text) {
  if (!(element instanceof HTMLAnchorElement) || !/^(https?|mailto|tel):/.test(element.href)) return text;
  // A link within the page leads nowhere in Markdown, and a bare "#" or "§" is only a heading's anchor.
  if (element.getAttribute('href')?.startsWith('#')) return /[\p{L}\p{N}]/u.test(text) ? text : '';
  return `[${text}](${markdownUrl(element.href)})`;
}

/**
 * @param {string} url
 * @returns {string}
 */
function markdownUrl(url) {
  return maskSecrets(url).replaceAll('(', '%28').replaceAll(')', '%29');
}

/**
 * @param {HTMLImageElement} image
 * @returns {string}
 */
function imageMarkdown(image) {
  const alt = oneLine(image.alt).replace(/[[\]]/g, '\\$&');
  return alt && `![${alt}](${/^https?:/.test(image.src) ? markdownUrl(image.src) : ''})`;
}

/**
 * @param {Draft} draft
 * @returns {string[]}
 */
function blockMarkdown(draft) {
  const { element } = draft;
  const blocks = blocksOf(draft);
  if (blocks.length === 0) return blocks;
  switch (roleOf(element)) {
    case 'heading':
      return [`${'#'.repeat(Math.min(headingLevel(element), 6))} ${oneLine(blocks.join(' '))}`];
    case 'blockquote':
      return [blocks.join('\n\n').replace(/^/gm, '> ').replace(/^> $/gm, '>')];
    case 'list':
      return [blocks.join('\n')];
    case 'listitem': {
      const marker = listMarker(element);
      return [marker + blocks.join('\n').replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`)];
    }
    case 'link':
      return [blocks[0].replace(/^(#+ )?(.*)/, (_, heading = '', text) => heading + linked(element, text)), ...blocks.slice(1)];
    default:
      return blocks;
  }
}

/**
 * @param {Element} item
 * @returns {string}
 */
function listMarker(item) {
  const list = item.parentElement;
  return list instanceof HTMLOListElement ? `${list.start + [...list.children].indexOf(item)}. ` : '- ';
}

/**
 * @param {Element} block
 * @param {string} code
 * @returns {string}
 */
function codeBlock(block, code) {
  const language = /\blang(?:uage)?-([\w+#-]+)/.exec(`${block.className} ${block.querySelector('code')?.className}`)?.[1] ?? '';
  const fence = '`'.repeat((code.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

/**
 * @param {Element[]} elements
 * @returns {Element | undefined}
 */
function findMainContent(elements) {
  const shown = (/** @type {string} */ selector) => elements.filter((element) => element.matches(selector) && element.checkVisibility());
  const articles = shown('article:not(article *)');
  return shown('main, [role=main]')[0] ?? (articles.length === 1 ? articles[0] : undefined);
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function looksLikeSurroundings(element) {
  const named = SURROUNDING_NAMES.test(`${element.getAttribute('id') ?? ''} ${element.getAttribute('class') ?? ''}`);
  return element.localName === 'aside' || (named && !element.querySelector('h1'));
}

export const markdown = survey((/** @type {Calls.Markdown} */ { scope }, page) => {
  const { elements } = page;
  const main = scope ? scopeElement(scope) : findMainContent(elements);
  noteUnreadParts(main ?? scopeElement(null), page);
  const leavesOut = (/** @type {Element} */ element) =>
    !scope && ((SURROUNDING_ROLES.has(roleOf(element)) && !element.querySelector('h1')) || (!main && looksLikeSurroundings(element)));
  return { ...pageIdentity(), markdown: new MarkdownWriter(leavesOut, page).write(main ?? scopeElement(null)) };
});
