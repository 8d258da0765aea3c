// Tells the daemon that the person is at work in this page. It says only that, never what they pressed or typed.

import { forgetEntries } from '../act/entered.js';
import { isAgentInput } from '../act/guard.js';
import { lifetime, notify } from '../core.js';
import { deepActiveElement } from '../dom/tree.js';

const PRESENCE_INTERVAL_MS = 200;
const IDLE_KEYS = new Set(['Alt', 'AltGraph', 'CapsLock', 'Control', 'Meta', 'Shift']);
const SCROLLING_KEYS = new Set([' ', 'ArrowDown', 'ArrowLeft', 'ArrowRight', 'ArrowUp', 'End', 'Home', 'PageDown', 'PageUp']);
const TAKES_KEYS = 'button, input, select, summary, textarea, [role]:not([role=main], [role=region], [role=document])';

let presenceToldAt = -Infinity;

/**
 * For a recording, which reports the person's input itself.
 * @param {AbortSignal} until
 */
export function mutePresence(until) {
  presenceToldAt = Infinity;
  until.addEventListener('abort', () => (presenceToldAt = -Infinity));
}

/**
 * Keys that scroll, and the browser's own shortcuts. A shortcut that edits also causes `beforeinput` or `paste`.
 * @param {KeyboardEvent} event
 */
function leavesPageAlone(event) {
  if (IDLE_KEYS.has(event.key)) return true;
  if (event.ctrlKey || event.metaKey || event.altKey) return event.key !== 'Enter';
  const focused = deepActiveElement();
  const takesKeys = focused instanceof HTMLElement && (focused.isContentEditable || focused.matches(TAKES_KEYS));
  return SCROLLING_KEYS.has(event.key) && !takesKeys;
}

/**
 * A finger that comes down may only be about to scroll; if not, a `click` follows.
 * @param {PointerEvent} event
 */
export function startsScrolling(event) {
  const target = event.composedPath()[0];
  if (event.pointerType === 'touch' || !(target instanceof Element)) return true;
  if (target === document.documentElement) {
    return event.clientX >= (visualViewport?.width ?? Infinity) || event.clientY >= (visualViewport?.height ?? Infinity);
  }
  const onVerticalBar = target.scrollHeight > target.clientHeight && event.offsetX >= target.clientWidth;
  const onHorizontalBar = target.scrollWidth > target.clientWidth && event.offsetY >= target.clientHeight;
  return target.clientWidth > 0 && (onVerticalBar || onHorizontalBar);
}

/** @param {Event} event */
export function isWork(event) {
  if (event instanceof KeyboardEvent) return !leavesPageAlone(event);
  if (!(event instanceof PointerEvent)) return true;
  return event.type === 'click' ? event.pointerType === 'touch' : !startsScrolling(event);
}

/** @param {Event} event */
function notePresence(event) {
  if (!event.isTrusted || isAgentInput(event) || !isWork(event)) return;
  // The person may change the form as they like, so the agent's entries are no longer watched.
  forgetEntries();
  if (event.timeStamp - presenceToldAt < PRESENCE_INTERVAL_MS) return;
  presenceToldAt = event.timeStamp;
  notify('person');
}

/** Not to `input` or `change`: a script can cause trusted ones. Runs again at each snapshot, since `document.open` removes all listeners. */
export function listenToPerson() {
  for (const type of ['pointerdown', 'click', 'keydown', 'beforeinput', 'paste', 'drop']) {
    addEventListener(type, notePresence, { capture: true, passive: true, signal: lifetime.signal });
  }
}

