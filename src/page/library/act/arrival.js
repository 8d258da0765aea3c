// Telling when the page has set out for another, and when a new one is ready.

import { lifetime } from '../core.js';
import { pageIdentity } from '../see/walk.js';
import { nextTask, pauseFor } from './turns.js';

/** @import * as Calls from '../calls.js' */

/** The page's last attempt to navigate. @type {Event | null} */
let lastDeparture = null;

export function watchDepartures() {
  /** @type {{ navigation?: EventTarget }} */
  (window).navigation?.addEventListener(
    'navigate',
    (event) => (lastDeparture = event),
    { signal: lifetime.signal },
  );
}

/**
 * Whether the page has begun to navigate or to close since that time on its own clock.
 * @param {number} time
 * @returns {boolean}
 */
export function hasSetOutSince(time) {
  return window.closed || (lastDeparture !== null && lastDeparture.timeStamp >= time - 1 && !lastDeparture.defaultPrevented);
}

/** @param {Calls.HasSetOut} args */
export async function hasSetOut({ ms }) {
  const since = performance.now() - ms;
  // A form is submitted in a task of its own. Firefox runs us behind a dialog that it has not yet announced, but
  // holds timers back.
  await (document.hidden ? nextTask() : pauseFor(0));
  return hasSetOutSince(since);
}

export async function identifyWhenParsed() {
  if (document.readyState === 'loading') {
    await new Promise((parsed) => addEventListener('DOMContentLoaded', parsed, { capture: true, once: true }));
  }
  return pageIdentity();
}

export function arrival() {
  return { ...pageIdentity(), ageMs: performance.now(), loaded: document.readyState === 'complete' };
}
