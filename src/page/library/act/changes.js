// Waking the daemon when the page may have changed, so that it need not keep asking.

import { lifetime, notify } from '../core.js';
import { allElements, shadowRootOf } from '../dom/tree.js';
import { lastChangeTime } from '../see/announcements.js';
import { pauseFor } from './turns.js';

/** What changes a page's look or state without changing its tree. */
const CHANGE_EVENTS = ['animationend', 'transitionend', 'input', 'change', 'focusin', 'focusout', 'load', 'toggle', 'resize'];

/** A longer one is a progress bar or an ornament. */
const LONGEST_TRANSITION_MS = 1500;

/** Ends the current watch for changes. */
let changeWatch = new AbortController();

/**
 * @param {() => void} changed
 * @param {AbortSignal} until
 */
function onPageChange(changed, until) {
  const signal = AbortSignal.any([until, lifetime.signal]);
  const observer = new MutationObserver(changed);
  const roots = [document, ...allElements().flatMap((element) => shadowRootOf(element) ?? [])];
  for (const root of roots) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    for (const type of CHANGE_EVENTS) root.addEventListener(type, changed, { capture: true, passive: true, signal });
  }
  signal.addEventListener('abort', () => observer.disconnect());
}

/** Waits for the transitions and animations that will end soon, and says whether there were any. */
export async function awaitTransitions() {
  const endsSoon = (/** @type {Animation} */ { effect, playState }) => playState === 'running' && Number(effect?.getComputedTiming().endTime) <= LONGEST_TRANSITION_MS;
  const running = document.getAnimations().filter(endsSoon);
  await Promise.race([Promise.allSettled(running.map(({ finished }) => finished)), pauseFor(LONGEST_TRANSITION_MS)]);
  return running.length > 0;
}

/** Sends one `changed` message at the next change. */
export function reportNextChange() {
  changeWatch.abort();
  const watch = (changeWatch = new AbortController());
  onPageChange(() => {
    watch.abort();
    notify('changed');
  }, watch.signal);
}

/** @returns {number} the milliseconds since the document last changed or moved */
export function stillFor() {
  const isMoving = document.readyState !== 'complete' || document.getAnimations().some(({ playState }) => playState === 'running');
  return isMoving ? 0 : Math.min(Math.round(performance.now() - lastChangeTime()), 2 ** 31);
}
