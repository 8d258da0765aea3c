// Script that stands in for input which a browser cannot send. It goes through a guard as real input does.

import { Refusal } from '../core.js';
import { requireCondition } from './conditions.js';
import { armGuard, guardWithId } from './guard.js';
import { nextTask } from './turns.js';

/** @import * as Calls from '../calls.js' */
/** @import { Condition } from './conditions.js' */
/** @import { Concluded, Watch } from './guard.js' */

/**
 * @typedef {object} StandIn
 * @property {() => unknown} check refuses, with nothing done, if the target is no longer fit
 * @property {() => unknown} act
 */

/**
 * @template Outcome
 * @param {StandIn & { conditions: Condition[], conclude?: () => Concluded<Outcome> }} script
 * @returns {Calls.GuardId<Outcome>}
 */
export function armScriptGuard({ conditions, conclude, ...standIn }) {
  /** @type {Watch<Outcome>} */
  const watch = { owns: () => false, judge() {}, conclude: (guard) => (guard.progress === 'done' ? conclude?.() : null) };
  const guard = armGuard(watch, conditions);
  guard.standIn = standIn;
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

/** @param {Calls.StandIn} args */
export async function standIn({ guard: id }) {
  const guard = guardWithId(id);
  const script = /** @type {StandIn} */ (guard.standIn);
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
