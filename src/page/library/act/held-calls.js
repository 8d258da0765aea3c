// Passes the calls that `session/browser_ui/hook.js` holds to the daemon, and its verdicts back.

import { lifetime, notify, Refusal } from '../core.js';
import { isAgentInput, lastGuardedTime } from './guard.js';
import { holdRepliesFor, markHeard } from './heard.js';

/** @import * as Calls from '../calls.js' */

/** How long after the person's press what the page does is taken for their doing. */
const PERSONS_PRESS_COUNTS_MS = 5000;
const LONGEST_PRINT_COPY = 16 * 2 ** 20;

let personPressedAt = -Infinity;
/** A browser refuses these in a window that lacks the focus. @type {Set<number>} */
const passkeyCalls = new Set();

function isPersonsDoing() {
  return personPressedAt > lastGuardedTime() && performance.now() - personPressedAt < PERSONS_PRESS_COUNTS_MS;
}

/** @param {Calls.SettleHeldCall} verdict */
export function settleHeldCall(verdict) {
  markHeard(`call ${verdict.id}`);
  if (verdict.proceed === null) return;
  const settle = () => performance.dispatchEvent(new CustomEvent('tabvalet-ui-settle', { detail: JSON.stringify(verdict) }));
  const needsFocus = passkeyCalls.delete(verdict.id) && !document.hasFocus();
  if (!verdict.proceed) settle();
  else if (needsFocus) addEventListener('focus', settle, { once: true, signal: lifetime.signal });
  // The call may open a dialog that stops every script, and the reply must not wait for that.
  else setTimeout(settle);
}

/** @param {Event} event */
function relay(event) {
  event.preventDefault();
  const call = JSON.parse(/** @type {CustomEvent} */ (event).detail);
  if (['withdrawn', 'changed_after_print'].includes(call.kind)) return notify('held', call);
  if (isPersonsDoing()) return settleHeldCall({ id: call.id, proceed: true });
  if (call.kind === 'passkey') passkeyCalls.add(call.id);
  if (call.copy?.length > LONGEST_PRINT_COPY) delete call.copy;
  holdRepliesFor(`call ${call.id}`);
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
