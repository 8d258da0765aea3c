// Script that stands in for input which a browser cannot send. It goes through a guard as real input does.

import { Refusal } from '../core.js';
import { requireCondition } from './conditions.js';
import { latestGuard, armGuard } from './guard.js';
import { nextTask } from './turns.js';

/** @import { Condition } from './conditions.js' */
/** @import { Guard, Watch } from './guard.js' */

/**
 * @typedef {object} StandIn
 * @property {() => unknown} check refuses, with nothing done, if the target is no longer fit
 * @property {() => unknown} act
 */

/** What `standIn` runs for the guard on duty. @type {WeakMap<Guard, StandIn>} */
export const standIns = new WeakMap();

/**
 * @param {StandIn & { conditions: Condition[], conclude?: () => unknown }} script
 * @returns {string} the guard's id
 */
export function postScriptGuard({ conditions, conclude, ...standIn }) {
  /** @type {Watch} */
  const watch = { owns: () => false, judge() {}, conclude: (guard) => (guard.progress === 'done' ? conclude?.() : null) };
  const guard = armGuard(watch, conditions);
  standIns.set(guard, standIn);
  return guard.id;
}

/**
 * Sends the events with which a browser announces a value that was picked and not typed.
 * @param {Element} field
 */
export function announcePicked(field) {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** @param {{ guard: string }} args */
export async function standIn({ guard: id }) {
  const guard = latestGuard;
  const script = guard?.id === id ? standIns.get(guard) : undefined;
  if (!guard || !script) throw new Refusal('frame_gone', 'the page was replaced');
  const check = () => {
    script.check();
    guard.conditions.forEach(requireCondition);
  };
  try {
    check();
    // The daemon must have word before a listener can block the page with a dialog, and word leaves between tasks.
    guard.advance('begun');
    await nextTask();
    guard.progress = 'none';
    check();
    guard.progress = 'begun';
    try {
      await script.act();
    } finally {
      guard.advance('done');
    }
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    guard.stop(thrown);
  }
  return guard.progress;
}
