// The guard: it judges the agent's input as the events arrive, ahead of the page's listeners, and stops what has gone astray.

import { documentId, lifetime, notify, Refusal } from '../core.js';
import { describe } from '../dom/names.js';
import { roleOf } from '../dom/roles.js';
import { closedRootOf, flatClosest, isElementNode } from '../dom/tree.js';
import { noteActionOn } from '../meaning/meaning.js';
import { holdPointerMark, pointerMarkOf, showPointerMark } from '../people/pointer-mark.js';
import { aimedElement, notePointerAt } from './aim.js';
import { hasSetOutSince } from './arrival.js';
import { listenToClipboard } from './clipboard.js';
import { requireCondition } from './conditions.js';
import { requireEntriesKept } from './entered.js';
import { announceFocus, yieldFocusTo } from './focus.js';
import { afterPageListeners, pauseFor } from './turns.js';

/** @import * as Calls from '../calls.js' */
/** @import { Point } from '../dom/geometry.js' */
/** @import { Condition } from './conditions.js' */
/** @import { StandIn } from './stand-in.js' */

/** @typedef {Calls.Progress} Progress */

/**
 * What one kind of input expects.
 * @template [Outcome=null]
 * @typedef {object} Watch
 * @property {(event: Event, guard: Guard) => boolean} owns whether the event is the agent's, and not the person's
 * @property {(event: Event, guard: Guard) => void} judge throws a `Refusal` to stop the event and all that follow
 * @property {(guard: Guard) => Concluded<Outcome>} [conclude] reads the result back; may throw a `Refusal`
 * @property {string[]} [alsoHears] events that would slow the page down if they were always listened to
 */

/**
 * @template Outcome
 * @typedef {Outcome | null | void | Promise<Outcome | null | void>} Concluded
 */

const GUARDED_EVENTS = `pointerover pointermove pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu
  dragstart drop keydown keypress keyup beforeinput textInput copy cut paste submit`.split(/\s+/);
/** A guard whose daemon has gone must not stand in the person's way for long. */
const GUARD_LAPSES_MS = 10_000;
const FENCE_LAPSES_MS = 3000;
/** How long after the browser's acknowledgement an event may still arrive. */
export const LATE_EVENT_MS = 1000;

/** @type {Guard | null} */
let latestGuard = null;
let guardsArmed = 0;
/** @type {WeakSet<Event>} */
const agentEvents = new WeakSet();

export class Guard {
  id = `${documentId}/${++guardsArmed}`;
  /** @type {Progress} */
  progress = 'none';
  /** Why the input was stopped. @type {Refusal | null} */
  stopped = null;
  /** Events that lead to another page or tab, unless the page cancels them. @type {Event[]} */
  departures = [];
  /** Whether a file picker was kept from opening. */
  picker = false;
  /** Whether the last press or key was the person's, so that what follows from it is theirs too. */
  interleaved = false;
  armedAt = performance.now();
  heardAt = this.armedAt;
  /** Where the last of the agent's events happened. */
  pointer = { x: NaN, y: NaN };
  /** What shows the person where the input went. */
  mark = '';
  relieved = new AbortController();
  /** @type {PromiseWithResolvers<void>} */
  decided = Promise.withResolvers();
  /** What to do by script, where the browser has no input for it. @type {StandIn | undefined} */
  standIn;

  /**
   * @param {Watch<unknown>} watch
   * @param {Condition[]} conditions checked once more as the first event arrives
   * @param {number} lapsesMs
   */
  constructor(watch, conditions, lapsesMs) {
    this.watch = watch;
    this.conditions = conditions;
    this.lapsesMs = lapsesMs;
  }

  /**
   * Tells the daemon at once, because the page's listeners may open a dialog or leave the page.
   * @param {Progress} progress
   */
  advance(progress) {
    if (this.progress === progress || this.progress === 'done') return;
    if (this.progress === 'none') {
      this.conditions.forEach(requireCondition);
      const target = aimedElement();
      if (target) noteActionOn(target);
      if (target) this.mark = pointerMarkOf(target, this.pointer);
    }
    this.progress = progress;
    notify('input', { guard: this.id, progress });
    if (progress !== 'done') return;
    showPointerMark(this.mark);
    this.decided.resolve();
  }

  /** A press takes the focus from a field, which may then drop its value. The click is stopped before it is one. */
  requireEntriesSurvivePress() {
    if (this.progress !== 'begun' || !this.conditions.some(({ field }) => field === 'entries')) return;
    this.progress = 'none';
    requireEntriesKept();
    this.progress = 'begun';
  }

  /** @param {Event} event one of the agent's */
  inspect(event) {
    this.heardAt = performance.now();
    this.pointer = pointOf(event);
    try {
      if (!this.stopped) this.watch.judge(event, this);
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      this.stop(thrown);
    }
    if (this.stopped) swallow(event);
  }

  /** @param {Refusal} reason */
  stop(reason) {
    this.stopped ??= reason;
    this.decided.resolve();
  }
}

/**
 * Takes over from any earlier guard.
 * @template Outcome
 * @param {Watch<Outcome>} watch
 * @param {Condition[]} conditions
 * @param {number} [lapsesMs]
 * @returns {Guard & { id: Calls.GuardId<Outcome> }}
 */
export function armGuard(watch, conditions, lapsesMs = GUARD_LAPSES_MS) {
  conditions.forEach(requireCondition);
  latestGuard?.relieved.abort();
  holdPointerMark();
  const guard = (latestGuard = new Guard(watch, conditions, lapsesMs));
  const signal = AbortSignal.any([guard.relieved.signal, lifetime.signal]);
  listenToInput();
  for (const type of watch.alsoHears ?? []) addEventListener(type, onInputEvent, { capture: true, passive: false, signal });
  return guard;
}

/**
 * @param {string} id
 * @returns {Guard}
 */
export function guardWithId(id) {
  if (latestGuard?.id !== id) throw new Refusal('frame_gone', 'the page was replaced');
  return latestGuard;
}

/** @returns {number} when a guard was last armed, or last saw the agent's input */
export function lastGuardedTime() {
  return latestGuard?.heardAt ?? -Infinity;
}

/** @returns {Guard | null} */
function guardOnDuty() {
  const guard = latestGuard;
  return guard && !guard.relieved.signal.aborted && performance.now() - guard.heardAt < guard.lapsesMs ? guard : null;
}

/** Runs at document start, to come before the page's listeners; and before input, since `document.open` drops them all. */
export function listenToInput() {
  for (const type of GUARDED_EVENTS) addEventListener(type, onInputEvent, { capture: true, signal: lifetime.signal });
  listenToClipboard();
}

/** @param {Event} event */
function onInputEvent(event) {
  if (event.isTrusted && event.type === 'pointermove') notePointerAt(pointOf(event));
  const guard = guardOnDuty();
  if (!guard) return;
  const owned = event.isTrusted && guard.watch.owns(event, guard);
  if (event.isTrusted && ['pointerdown', 'keydown'].includes(event.type)) guard.interleaved = !owned;
  if (owned) {
    agentEvents.add(event);
    guard.inspect(event);
  }
  if (guard.interleaved || guard.stopped) return;
  if (leadsAway(event)) guard.departures.push(event);
  keepNativePopupShut(event, guard);
}

/**
 * Whether the event belongs to input that the agent is sending right now, or follows from it.
 * @param {Event} event
 * @returns {boolean}
 */
export function isAgentInput(event) {
  const guard = guardOnDuty();
  if (agentEvents.has(event)) return true;
  if (!guard || ['pointerdown', 'keydown'].includes(event.type)) return false;
  return !guard.interleaved;
}

/**
 * Keeps the event from the page, and the browser from acting on it.
 * @param {Event} event
 */
export function swallow(event) {
  event.stopImmediatePropagation();
  // Cancelling a pointerdown would hide the mousedown from us, and still move the focus.
  if (event.type !== 'pointerdown') event.preventDefault();
}

/**
 * @param {Event} event
 * @returns {Point}
 */
export function pointOf(event) {
  return event instanceof MouseEvent ? { x: event.clientX, y: event.clientY } : { x: NaN, y: NaN };
}

/**
 * The innermost element of the event, inside the closed shadow roots that are known too.
 * @param {Event} event
 * @returns {Element}
 */
export function originOf(event) {
  let origin = /** @type {Element} */ (event.composedPath().find((node) => isElementNode(/** @type {Node} */ (node))));
  for (let root = closedRootOf(origin); root; root = closedRootOf(origin)) {
    const pointed = event instanceof MouseEvent && (event.detail > 0 || event.type !== 'click');
    const inner = pointed ? root.elementFromPoint(event.clientX, event.clientY) : root.activeElement;
    if (!inner || !root.contains(inner)) break;
    origin = inner;
  }
  return origin ?? document.documentElement;
}

/**
 * @param {Event} event
 * @returns {boolean}
 */
function leadsAway(event) {
  const origin = originOf(event);
  if (event.type === 'submit') return origin.getAttribute('method') !== 'dialog';
  if (event.type !== 'click' && event.type !== 'auxclick') return false;
  return flatClosest(origin, (outer) => outer.matches(':any-link:not([href^="javascript:" i])')) !== null;
}

/**
 * The browser's own menus and pickers would take the person's keyboard, and an agent cannot operate them.
 * @param {Event} event
 * @param {Guard} guard
 */
function keepNativePopupShut(event, guard) {
  const origin = originOf(event);
  const input = event.type === 'click' && origin instanceof HTMLInputElement ? origin : null;
  const list = event.type === 'mousedown' && origin instanceof HTMLSelectElement && roleOf(origin) === 'combobox' ? origin : null;
  if (event.type !== 'contextmenu' && !list && !['file', 'color'].includes(input?.type ?? '')) return;
  afterPageListeners(event, () => {
    if (event.defaultPrevented) return;
    event.preventDefault();
    list?.focus();
    guard.picker ||= input?.type === 'file';
  });
}

/**
 * Stops input that was meant for another frame, should it come here.
 * @param {Calls.Fence} args
 * @param {HTMLElement} [owner] the frame on the way to the target, if it is in this document
 */
export function fence({ stops, target, yieldsFocus }, owner) {
  if (yieldsFocus) yieldFocusTo(owner);
  const code = ['keydown', 'beforeinput'].includes(stops) ? 'focus_lost' : 'target_covered';
  /** @type {Watch} */
  const watch = {
    owns: (event, guard) => event.type === stops || guard.stopped !== null,
    judge(event) {
      throw new Refusal(code, `the input for ${target} went to ${describe(originOf(event))} in another frame`);
    },
    alsoHears: stops === 'wheel' ? [stops] : [],
  };
  armGuard(watch, [], FENCE_LAPSES_MS);
}

/** Ends a fence, and says what it stopped. */
export function liftFence() {
  latestGuard?.relieved.abort();
  return latestGuard?.stopped;
}

/**
 * Ends the guard, and says what it saw.
 * @param {Calls.EndGuard} args
 */
export async function verdict({ guard: id }) {
  const guard = guardWithId(id);
  await Promise.race([guard.decided.promise, pauseFor(LATE_EVENT_MS)]);
  let outcome = null;
  let fault = null;
  try {
    if (guard.progress !== 'none') announceFocus();
    outcome = await guard.watch.conclude?.(guard);
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    fault = thrown;
  } finally {
    guard.relieved.abort();
  }
  const leaving = hasSetOutSince(guard.armedAt) || guard.departures.some((event) => !event.defaultPrevented);
  return { progress: guard.progress, stopped: guard.stopped, outcome, fault, leaving, picker: guard.picker };
}
