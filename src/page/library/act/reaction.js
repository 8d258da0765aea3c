// Watching how the page reacts to one piece of input: what it changes, what moves, and what opens.

import { drawnBoxesOf } from '../dom/geometry.js';
import { describe } from '../dom/names.js';
import { roleOf } from '../dom/roles.js';
import { flatContains, isElementNode } from '../dom/tree.js';
import { LAYER_ROLES } from '../see/layers.js';
import { isOutOfFlow } from '../see/outline.js';
import { holdsFocus } from './focus.js';
import { nextFrame } from './turns.js';

/** Whatever began to watch stops by itself after this long. */
const LONGEST_REACTION_MS = 15_000;

export class Reaction {
  /** @type {MutationRecord[]} */
  #records = [];
  #observer = new MutationObserver((records) => this.#records.push(...records.slice(0, 200)));

  /** @param {Element} element what gets the input */
  constructor(element) {
    for (const root of new Set([document, element.getRootNode()])) {
      this.#observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    }
    setTimeout(() => this.#observer.disconnect(), LONGEST_REACTION_MS);
  }

  /** @returns {Element[]} the elements that the page has added or changed since the last call */
  takeChanged() {
    const records = [...this.#records.splice(0), ...this.#observer.takeRecords()];
    const nodes = records.flatMap(({ target, addedNodes }) => [target, ...addedNodes]);
    return [...new Set(nodes.flatMap((node) => (isElementNode(node) ? node : (node.parentElement ?? []))))];
  }

  /** @returns {Element[]} the same, and it stops watching */
  end() {
    const changed = this.takeChanged();
    this.#observer.disconnect();
    return changed;
  }
}

/** The reaction to the focus that a `fill` has given. @type {{ field: Element, reaction: Reaction } | null} */
let focusReaction = null;

/** @param {Element} field */
export function watchFocusOf(field) {
  if (holdsFocus(field)) return;
  stopWatchingFocus();
  focusReaction = { field, reaction: new Reaction(field) };
}

export function stopWatchingFocus() {
  focusReaction?.reaction.end();
  focusReaction = null;
}

/** What has opened over the page since `fill` gave its field the focus. */
export async function openedByFocus() {
  if (!focusReaction) return null;
  const { field, reaction } = focusReaction;
  focusReaction = null;
  await nextFrame();
  const isOverlay = (/** @type {Element} */ element) => isOutOfFlow(getComputedStyle(element)) || LAYER_ROLES.has(roleOf(element));
  // A floating label moves as its field gets the focus, and is no popup.
  const shown = reaction.end().filter((element) => !element.matches('label') && !flatContains(element, field) && drawnBoxesOf(element).length > 0);
  const popup = shown.find((element) => isOverlay(element) && element.textContent.trim() !== '');
  return popup ? describe(popup) : null;
}
