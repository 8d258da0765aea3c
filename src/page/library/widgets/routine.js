// A routine works a widget that needs several gestures, such as a click to open it, text to search, and a click to choose.
// It looks at the page and decides; the daemon performs each gesture under a guard, as it does all input.

import { requireCondition, conditionsAfterFocus } from '../act/conditions.js';
import { rememberFollowUps } from '../act/entered.js';
import { takeFocus } from '../act/focus.js';
import { armGuard } from '../act/guard.js';
import { keysWatch, putCaretAtEnd } from '../act/keys.js';
import { armScriptGuard } from '../act/stand-in.js';
import { armTextGuard } from '../act/text.js';
import { nextFrame, nextTask, pauseFor } from '../act/turns.js';
import { isTextField } from '../act/values.js';
import { handleOf, Refusal } from '../core.js';
import { muteNarration } from '../see/announcements.js';

/** @import * as Calls from '../calls.js' */
/** @import { Condition } from '../act/conditions.js' */
/** @import { Point } from '../dom/geometry.js' */

/** @typedef {(conditions: Condition[], keys: string[]) => string | Promise<string>} Arm Arms a gesture's guard. */

/** A widget gets this long to answer a gesture, also when earlier ones have used up the command's timeout. */
const LEAST_PATIENCE_MS = 1000;
const POLL_MS = 25;
/** Refusals of a click that may pass while a popup opens or a list is redrawn. */
const PASSING_CODES = ['stale_ref', 'target_covered', 'target_disabled', 'target_hidden', 'target_moving'];

/** A gesture that the daemon could not complete. */
export class GestureFailure extends Refusal {
  /** @param {Calls.GestureFailure} failure */
  constructor({ code, message, details, delivered }) {
    super(code, message, details);
    this.delivered = delivered;
  }
}

/** @type {Routine | null} */
let running = null;

export class Routine {
  /** Set before the gesture that completes the work. If the page goes on after that, the command has not failed. */
  isFinishing = false;
  #deadline = 0;
  #work;
  /** @type {PromiseWithResolvers<Calls.RoutineStep>} */
  #step = Promise.withResolvers();
  /** The gesture that the daemon has been handed. @type {PromiseWithResolvers<void> & { arm?: Arm } | undefined} */
  #pending;

  /** @param {(routine: Routine) => Promise<Calls.RoutineOutcome>} work */
  constructor(work) {
    this.#work = work;
  }

  /**
   * @param {Calls.ResumeRoutine} args
   * @returns {Promise<Calls.RoutineStep>}
   */
  resume({ remainingMs, failure }) {
    this.#deadline = performance.now() + remainingMs;
    this.#step = Promise.withResolvers();
    if (!this.#pending) {
      muteNarration(true);
      this.#work(this).finally(() => nextTask().then(() => muteNarration(false))).then((outcome) => this.#step.resolve({ kind: 'done', outcome }), (thrown) => this.#step.reject(thrown));
    } else if (failure) this.#pending.reject(new GestureFailure(failure));
    else this.#pending.resolve();
    return this.#step.promise;
  }

  /** @param {Calls.GuardGesture} args */
  async arm({ conditions, keys }) {
    conditions.forEach(requireCondition);
    const arm = /** @type {Arm} */ (this.#pending?.arm);
    return arm(conditionsAfterFocus(conditions), keys);
  }

  /** @returns {number} how long to wait for something that must happen */
  get patienceMs() {
    return Math.max(this.#deadline - performance.now(), LEAST_PATIENCE_MS);
  }

  /**
   * @template T
   * @param {() => T} probe
   * @param {number} [mostMs]
   * @returns {Promise<T>} its first truthy result, or else its last
   */
  async waitFor(probe, mostMs = this.patienceMs) {
    const end = performance.now() + mostMs;
    let found = probe();
    for (let looks = 0; !found && performance.now() < end; looks++) {
      await (looks === 0 ? this.nextFrame() : pauseFor(POLL_MS));
      found = probe();
    }
    return found;
  }

  /** Lets the page draw. A routine that another has replaced meanwhile ends here. */
  async nextFrame() {
    await nextFrame();
    if (running !== this) throw new Refusal('cancelled', 'another action has begun');
  }

  /**
   * @param {Element | (() => Element | null | undefined)} target a function finds it anew for each attempt
   * @param {{ count?: number, offset?: Point, patienceMs?: number }} [how]
   */
  async click(target, { count = 1, offset, patienceMs = this.patienceMs } = {}) {
    const end = performance.now() + patienceMs;
    const find = typeof target === 'function' ? target : () => target;
    for (;;) {
      const element = await this.waitFor(find, end - performance.now());
      if (!element) throw new Refusal('target_hidden', 'the page took away what was to be clicked');
      try {
        return await this.#perform({ kind: 'click', count, offset: offset ?? null }, element);
      } catch (thrown) {
        const mayPass = thrown instanceof GestureFailure && !thrown.delivered && PASSING_CODES.includes(thrown.code);
        if (!mayPass || performance.now() >= end) throw thrown;
        await pauseFor(POLL_MS);
      }
    }
  }

  /**
   * @param {HTMLElement} element takes the focus first
   * @param {string[]} keys as `press` names them
   * @param {{ prepare?: () => unknown, harmless?: boolean }} [how] `harmless` keys only select text or move the caret
   */
  press(element, keys, { prepare, harmless = false } = {}) {
    return this.#perform({ kind: 'keys', keys, harmless }, element, async (conditions, names) => {
      takeFocus(element);
      // In a background window, Firefox gives an editor the focus without the caret.
      if (element.isContentEditable && !element.contains(getSelection()?.anchorNode ?? null)) putCaretAtEnd(element);
      await prepare?.();
      return armGuard(keysWatch(element, names, false), conditions).id;
    });
  }

  /**
   * Types over a text field's value, or over what `select` selects.
   * @param {HTMLElement} field
   * @param {string} text
   * @param {() => unknown} [select]
   */
  async enter(field, text, select = () => isTextField(field) && field.select()) {
    const prepare = async () => {
      select();
      // An editor learns of the selection from an event.
      if (!isTextField(field)) await nextFrame();
    };
    // In an empty search box, Backspace would remove the tag before it.
    if (text === '') await this.press(field, [isTextField(field) ? 'Delete' : 'Backspace'], { prepare });
    else {
      await this.#perform({ kind: 'text', text }, field, async (conditions) => {
        takeFocus(field);
        await prepare();
        return armTextGuard(field, text, { conditions, reselect: isTextField(field) ? select : undefined });
      });
    }
  }

  /**
   * Does what no trusted input can, such as a paste that leaves the system's clipboard alone.
   * @template T
   * @param {Element} element
   * @param {() => T} act
   * @param {() => unknown} [prepare]
   * @returns {Promise<T>}
   */
  async byScript(element, act, prepare) {
    let result;
    await this.#perform({ kind: 'script' }, element, async (conditions) => {
      await prepare?.();
      return armScriptGuard({ conditions, check() {}, act: () => (result = act()) });
    });
    return /** @type {T} */ (result);
  }

  /**
   * @param {Calls.Gesture} gesture
   * @param {Element} element
   * @param {Arm} [arm]
   */
  async #perform(gesture, element, arm) {
    // The agent has pressed no button of its own accord, so values that it entered elsewhere must still stay.
    const restoreFollowUps = rememberFollowUps();
    this.#pending = { ...Promise.withResolvers(), arm };
    this.#step.resolve({ kind: 'gesture', gesture, handle: handleOf(element), finishing: this.isFinishing });
    await this.#pending.promise.finally(restoreFollowUps);
  }
}

/**
 * Readies the work, which begins at the daemon's first `resumeRoutine`.
 * @param {ConstructorParameters<typeof Routine>[0]} work
 */
export function prepareRoutine(work) {
  running = new Routine(work);
}

/** @returns {Routine} */
function runningRoutine() {
  if (!running) throw new Refusal('frame_gone', 'the page was replaced');
  return running;
}

/** @param {Calls.ResumeRoutine} args */
export function resumeRoutine(args) {
  return runningRoutine().resume(args);
}

/** @param {Calls.GuardGesture} args */
export function guardGesture(args) {
  return runningRoutine().arm(args);
}
