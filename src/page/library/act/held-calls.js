// Passes the calls that `session/browser_ui/hook.js` holds to the daemon, and its verdicts back.

import { lifetime, notify, Refusal } from '../core.js';
import { isAgentInput, lastGuardedTime } from './guard.js';

/** @import * as Calls from '../calls.js' */

/** How long after the person's press what the page does is taken for their doing. */
const PERSONS_PRESS_COUNTS_MS = 5000;
const LONGEST_PRINT_COPY = 16 * 2 ** 20;
const HEARD_WITHIN_MS = 1000;

let personPressedAt = -Infinity;
/** The calls that the daemon has not answered yet, by id. @type {Map<number, PromiseWithResolvers<void>>} */
const unheard = new Map();
/** A browser refuses these in a window that lacks the focus. @type {Set<number>} */
const passkeyCalls = new Set();

function isPersonsDoing() {
  return personPressedAt > lastGuardedTime() && performance.now() - personPressedAt < PERSONS_PRESS_COUNTS_MS;
}

/** @param {Calls.SettleHeldCall} verdict */
export function settleHeldCall(verdict) {
  unheard.get(verdict.id)?.resolve();
  if (verdict.proceed === null) return;
  const settle = () => performance.dispatchEvent(new CustomEvent('tabvalet-ui-settle', { detail: JSON.stringify(verdict) }));
  const needsFocus = passkeyCalls.delete(verdict.id) && !document.hasFocus();
  if (!verdict.proceed) settle();
  else if (needsFocus) addEventListener('focus', settle, { once: true, signal: lifetime.signal });
  // The call may open a dialog that stops every script, and the reply must not wait for that.
  else setTimeout(settle);
}

/**
 * In Chrome a reply can overtake an event, and the command that caused a call must be the one to tell of it.
 * @returns {Promise<unknown> | undefined} nothing if the daemon has heard of every call
 */
export function heldCallsAreHeard() {
  return unheard.size > 0 ? Promise.all(Array.from(unheard.values(), ({ promise }) => promise)) : undefined;
}

/** @param {Event} event */
function relay(event) {
  event.preventDefault();
  const call = JSON.parse(/** @type {CustomEvent} */ (event).detail);
  if (['withdrawn', 'changed_after_print'].includes(call.kind)) return notify('held', call);
  if (isPersonsDoing()) return settleHeldCall({ id: call.id, proceed: true });
  if (call.kind === 'passkey') passkeyCalls.add(call.id);
  if (call.copy?.length > LONGEST_PRINT_COPY) delete call.copy;
  /** @type {PromiseWithResolvers<void>} */
  const heard = Promise.withResolvers();
  unheard.set(call.id, heard);
  void heard.promise.then(() => unheard.delete(call.id));
  setTimeout(heard.resolve, HEARD_WITHIN_MS);
  notify('held', call);
}

export function relayHeldCalls() {
  const options = { capture: true, signal: lifetime.signal };
  for (const type of ['pointerdown', 'keydown']) {
    addEventListener(type, (event) => event.isTrusted && !isAgentInput(event) && (personPressedAt = performance.now()), options);
  }
  performance.addEventListener('tabvalet-ui', relay, options);
  performance.addEventListener('tabvalet-ui-is-persons', (event) => isPersonsDoing() && event.preventDefault(), options);
  performance.dispatchEvent(new CustomEvent('tabvalet-ui-ready'));
}

/** The buttons of a browser's warning pass a certificate error or a report of malware, which is the person's to decide. */
export function refuseOnErrorPage() {
  if (window === top && /^(chrome-error|about):(?!blank|srcdoc)/.test(document.documentURI)) {
    throw new Refusal('person_required', "the tab shows the browser's own error or warning, which takes no input from an agent");
  }
}
