// Selecting a passage of text. A script sets the selection, since a pointer cannot be aimed at a character exactly.

import { elementOf, Refusal } from '../core.js';
import { describe } from '../dom/names.js';
import { isEditingHost } from '../dom/roles.js';
import { isSecret } from '../dom/secrets.js';
import { flatClosest } from '../dom/tree.js';
import { takeFocus } from './focus.js';
import { armScriptGuard } from './stand-in.js';
import { nextFrame } from './turns.js';
import { isTextField } from './values.js';

/** @import * as Calls from '../calls.js' */

/** @typedef {{ select(): void, holds(): boolean }} Passage */

/**
 * Any run of spaces or line breaks matches any other.
 * @param {Element} within
 * @param {string} text all that it shows
 * @param {Pick<Calls.GuardSelection, 'passage' | 'nth'>} sought
 * @returns {[number, number]} where the passage starts and ends in the text
 */
function findIn(within, text, { passage, nth }) {
  const words = passage.trim().split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const found = [...text.matchAll(new RegExp(words.join('\\s+'), 'g'))];
  if (found.length > 1 && nth === null) {
    throw new Refusal('target_ambiguous', `${describe(within)} has the passage ${found.length} times: choose one with --nth`);
  }
  const match = found[(nth ?? 1) - 1];
  if (!match) throw new Refusal('target_not_found', `${describe(within)} has the passage ${found.length} times`);
  return [match.index, match.index + match[0].length];
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {Calls.GuardSelection} sought
 * @returns {Passage}
 */
function passageOfField(field, sought) {
  // Whether a passage is found would tell what a secret field holds.
  if (isSecret(field) || field.selectionStart === null) throw new Refusal('wrong_target', `no part of ${describe(field)} can be selected`);
  if (!field.checkVisibility({ visibilityProperty: true })) throw new Refusal('target_hidden', `${describe(field)} is not visible`);
  const [start, end] = findIn(field, field.value, sought);
  return {
    select() {
      field.scrollIntoView({ block: 'nearest', behavior: 'instant' });
      takeFocus(field);
      field.setSelectionRange(start, end);
    },
    holds: () => field.selectionStart === start && field.selectionEnd === end,
  };
}

/**
 * @param {Element} within
 * @returns {{ text: string, runs: { node: Text, parent: Element, start: number }[] }} with a line break between blocks
 */
function shownTextOf(within) {
  const walker = document.createTreeWalker(within, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  const runs = [];
  let text = '';
  let lastBlock = null;
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const parent = node.parentElement;
    if (node instanceof HTMLBRElement) text += '\n';
    if (!(node instanceof Text) || !parent?.checkVisibility({ visibilityProperty: true }) || parent.localName === 'textarea') continue;
    const block = flatClosest(parent, (outer) => !getComputedStyle(outer).display.startsWith('inline'));
    if (block !== lastBlock) text += '\n';
    lastBlock = block;
    runs.push({ node, parent, start: text.length });
    text += node.data;
  }
  return { text, runs };
}

/**
 * @param {Element} within
 * @param {Calls.GuardSelection} sought
 * @returns {Passage}
 */
function passageOfPage(within, sought) {
  const { text, runs } = shownTextOf(within);
  const [start, end] = findIn(within, text, sought);
  const [first, last] = [start, end - 1].map((at) => runs[runs.findLastIndex((run) => run.start <= at)]);
  const editor = /** @type {HTMLElement | null} */ (flatClosest(first.parent, isEditingHost));
  // Code editors and terminals forbid it too, and draw a selection of their own.
  if (!editor && forbidsSelecting(first.parent)) {
    throw new Refusal('wrong_target', 'the page does not let this text be selected: try `drag`, or Shift with the arrow keys');
  }
  const range = new Range();
  range.setStart(first.node, start - first.start);
  range.setEnd(last.node, end - last.start);
  const wanted = range.toString();
  return {
    select() {
      first.parent.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
      takeFocus(editor ?? document.body);
      getSelection()?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
      // Toolbars that act on a selection wait for the button to come up.
      const { right: clientX, bottom: clientY } = range.getBoundingClientRect();
      const release = { clientX, clientY, bubbles: true, composed: true };
      last.parent.dispatchEvent(new PointerEvent('pointerup', release));
      last.parent.dispatchEvent(new MouseEvent('mouseup', release));
    },
    holds: () => Boolean(getSelection()?.rangeCount) && getSelection()?.getRangeAt(0).toString() === wanted,
  };
}

/**
 * `user-select` is not inherited, but `auto` stands for the value of the element around it.
 * @param {Element} element
 * @returns {boolean}
 */
function forbidsSelecting(element) {
  const deciding = flatClosest(element, (outer) => getComputedStyle(outer).userSelect !== 'auto');
  return deciding !== null && getComputedStyle(deciding).userSelect === 'none';
}

/** @param {Calls.GuardSelection} args */
export function guardSelection(args) {
  const within = elementOf(args.handle);
  const find = () => (isTextField(within) ? passageOfField(within, args) : passageOfPage(elementOf(args.handle), args));
  let passage = find();
  return armScriptGuard({
    conditions: args.conditions,
    check: () => (passage = find()),
    act: () => passage.select(),
    async conclude() {
      await nextFrame();
      if (!passage.holds()) throw new Refusal('state_mismatch', 'the page changed the selection');
    },
  });
}
