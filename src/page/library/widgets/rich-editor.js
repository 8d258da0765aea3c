// Rich-text and block editors. Text goes in as typed text does, except where only a paste makes paragraphs of its lines.

import { fireClipboardEvent } from '../act/clipboard.js';
import { keepEntry } from '../act/entered.js';
import { takeFocus } from '../act/focus.js';
import { putCaretAtEnd } from '../act/keys.js';
import { nextFrame } from '../act/turns.js';
import { editorLinesOf, editorShows, heldValueOf, offsetOfPassage, shownValueOf, successorOf, UNDRAWN, valueMismatch } from '../act/values.js';
import { ancestorsOf } from '../dom/faces.js';
import { isEditingHost } from '../dom/roles.js';
import { flatClosest, flatContains } from '../dom/tree.js';

/** @import * as Calls from '../calls.js' */
/** @import { Routine } from './routine.js' */

/** How long an editor with a model of its own may take to draw a change. */
const REDRAW_MS = 500;
/** The marks of editors that mangle typed line breaks, and give no other sign of it. */
const NEEDS_PASTE = { 'Draft.js': '[data-contents=true]' };

/**
 * The part of an editor that was named, unless it holds all of the editor's text anyway.
 * @param {Element} element
 * @param {HTMLElement} host
 * @returns {Element}
 */
export function partToFill(element, host) {
  return flatContains(host, element) && editorLinesOf(host, { part: element, text: '' }) !== '' ? element : host;
}

/**
 * @param {Routine} routine
 * @param {HTMLElement} host
 * @param {Element} part the host, or one block in it
 * @param {string} value
 * @param {Calls.Place} place
 * @returns {Promise<Calls.Filled | null>}
 */
export async function fillRichEditor(routine, host, part, value, place) {
  const isEmpty = editorLinesOf(host) === '';
  // Backspace in an empty block would remove the block.
  if (isEmpty && value === '' && place.kind === 'whole') return { value: '' };
  const range = place.kind === 'passage' ? passageIn(part, place.text) : place.kind === 'caret' ? caretIn(host) : null;
  const isWhole = place.kind === 'whole' || isEmpty;
  // The editor's own key also selects what it has not drawn, and blocks that hold no text. In one block, it might
  // select the other blocks too.
  const selectsAll = isWhole && part === host && !isEmpty && !isOneBlock(host);
  if (selectsAll) await routine.press(host, ['Mod+a'], { harmless: true });
  const select = () => {
    const selection = getSelection();
    if (isWhole && (!selectsAll || selection?.isCollapsed || !host.contains(selection?.anchorNode ?? null))) selection?.selectAllChildren(part);
    else if (range && !isWhole) selection?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
    else if (!isWhole) putCaretAtEnd(/** @type {HTMLElement} */ (part));
  };
  const wanted = isWhole ? editorLinesOf(host, { part, text: value }) : textWith(host, range ?? endOf(part), value);
  const blocks = new SiblingBlocks(host);
  routine.isFinishing = true;
  const wasPasted = value.includes('\n') && (await offerAsPaste(routine, host, value, select));
  if (!wasPasted) await routine.enter(host, value, select);
  await nextFrame();

  const shows = (/** @type {string} */ shown) => (isWhole ? editorShows(shown, wanted) : squeeze(shown) === squeeze(wanted));
  const read = (/** @type {Element} */ editor) => (isWhole ? editorLinesOf(editor) : editor.textContent);
  const holdsIt = () => shows(read(successorOf(host) ?? host));
  const isSpread = () => wasPasted && shows(blocks.inPlaceOfHost().map(read).filter(Boolean).join('\n'));
  let isHeld = await routine.waitFor(() => holdsIt() || isSpread(), wasPasted ? 2 * REDRAW_MS : REDRAW_MS);
  if (!isHeld && !wasPasted && isWhole && part === host && host.isConnected && value.includes('\n')) {
    // The editor has joined the typed lines.
    await routine.press(host, ['Mod+a'], { harmless: true });
    isHeld = (await offerAsPaste(routine, host, value, () => {}, true)) && (await routine.waitFor(holdsIt, REDRAW_MS));
  }
  const editor = successorOf(host);
  if (isHeld && !holdsIt()) return { value: shownValueOf(host, value) };
  if (!editor) return null;
  if (!isHeld) throw valueMismatch(editor, wanted);
  keepEntry(host);
  return { value: shownValueOf(editor, heldValueOf(editor)), partial: editorLinesOf(editor).includes(UNDRAWN) };
}

/**
 * An editor that handles input itself would keep typed line breaks inside one paragraph.
 * @param {Routine} routine
 * @param {HTMLElement} host
 * @param {string} text
 * @param {() => void} select
 * @param {boolean} [insists] offers it also to an editor that leaves typing to the browser
 * @returns {Promise<boolean>} whether the editor took the text
 */
function offerAsPaste(routine, host, text, select, insists = false) {
  /** @type {(init: InputEventInit) => boolean} */
  const takesInput = (init) => !host.dispatchEvent(new InputEvent('beforeinput', { ...init, bubbles: true, cancelable: true, composed: true }));
  const paste = () => {
    // Such an editor cancels every input, also one of no known type.
    const handlesInput = takesInput({});
    if (!handlesInput && !isOneBlock(host) && !insists && !host.querySelector(Object.values(NEEDS_PASTE).join())) return false;
    // A block editor adds the pasted blocks, and leaves the selected text where it is.
    if (!handlesInput && isOneBlock(host) && !getSelection()?.isCollapsed) document.execCommand('delete');
    if (fireClipboardEvent('paste', { 'text/plain': text }, host)) return true;
    const dataTransfer = new DataTransfer();
    dataTransfer.setData('text/plain', text);
    return handlesInput && takesInput({ inputType: 'insertFromPaste', dataTransfer });
  };
  return routine.byScript(host, paste, async () => {
    takeFocus(host);
    select();
    await nextFrame();
  });
}

/**
 * @param {Element} host
 * @returns {boolean} whether it holds its text directly, as each block of a block editor does
 */
function isOneBlock(host) {
  return host.localName !== 'body' && [...host.children].every((child) => getComputedStyle(child).display.startsWith('inline'));
}

/** In a block editor each paragraph is an editing host, so pasted lines end up in new hosts. */
class SiblingBlocks {
  #scope;
  #others;

  /** @param {HTMLElement} host */
  constructor(host) {
    this.#scope = ancestorsOf(host, 6).at(-1) ?? document.body;
    this.#others = new Set(this.#hosts().filter((other) => other !== host));
  }

  /** @returns {Element[]} */
  #hosts() {
    return [...this.#scope.querySelectorAll('[contenteditable]')].filter(isEditingHost);
  }

  /** @returns {Element[]} the host if it is still there, and those that have been added */
  inPlaceOfHost() {
    return this.#hosts().filter((block) => !this.#others.has(block));
  }
}

/**
 * @param {string} text
 * @returns {string} without the spacing in which editors differ
 */
function squeeze(text) {
  return text.replace(/[\s\u200b\ufeff]/g, '');
}

/**
 * @param {Element} host
 * @param {Range} range
 * @param {string} text
 * @returns {string} the host's text, if this text stood in place of the range
 */
function textWith(host, range, text) {
  const [before, after] = [endOf(host), endOf(host)];
  before.setStart(host, 0);
  before.setEnd(range.startContainer, range.startOffset);
  after.setStart(range.endContainer, range.endOffset);
  return `${before}${text}${after}`;
}

/**
 * @param {Element} element
 * @returns {Range}
 */
function endOf(element) {
  const range = document.createRange();
  range.selectNodeContents(element);
  range.collapse(false);
  return range;
}

/**
 * @param {Element} host
 * @returns {Range | null} the selection, if it is in there
 */
function caretIn(host) {
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : null;
  return range && host.contains(range.commonAncestorContainer) ? range : null;
}

/**
 * @param {Element} part
 * @param {string} passage has a line break between paragraphs
 * @returns {Range}
 */
function passageIn(part, passage) {
  /** Where each text node begins in the text. @type {{ node: Text, start: number }[]} */
  const starts = [];
  let [text, block] = ['', /** @type {Element | null} */ (null)];
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.nodeName === 'BR') block = null;
    if (!(node instanceof Text)) continue;
    const own = flatClosest(node.parentElement, (outer) => !getComputedStyle(outer).display.startsWith('inline'));
    if (own !== block && !/\S/.test(node.data)) continue;
    if (own !== block && text !== '') text += '\n';
    block = own;
    starts.push({ node, start: text.length });
    text += node.data.replaceAll('\u00a0', ' ');
  }
  const sought = passage.replace(/\n+/g, '\n').replace(/^\n|\n$/g, '') || passage;
  const from = offsetOfPassage(part, text, sought);
  const to = from + sought.length;
  const [first, last] = [starts.findLast(({ start }) => start <= from), starts.findLast(({ start }) => start < to)];
  const range = document.createRange();
  if (first) range.setStart(first.node, Math.min(from - first.start, first.node.length));
  if (last) range.setEnd(last.node, Math.min(to - last.start, last.node.length));
  return range;
}
