// The page library's entry: the functions that the daemon may call, and the listeners that start with a document.
// It runs in a sandbox realm, which the page cannot see into. `npm run bundle` writes it to ../bundle.js.

import { aim, pointerHasArrived } from './act/aim.js';
import { arrival, hasSetOut, identifyWhenParsed, watchDepartures } from './act/arrival.js';
import { awaitTransitions, reportNextChange, stillFor } from './act/changes.js';
import { aimForSelect, guardSelect, requireChecked } from './act/choices.js';
import { answerClipboardCalls, confirmCopy, offerClipboard } from './act/clipboard.js';
import { elementStates, requireExpectation, showsText } from './act/conditions.js';
import { dragEnd, dragResult, endPlayedDrag, guardPickUp, guardPlayedDrop, guardRelease, linger } from './act/drag.js';
import { requireEntriesKept, watchEnteredFields } from './act/entered.js';
import { aimForFill, guardFill } from './act/fill.js';
import { awaitFirstPaint, awaitInputDelay } from './act/first-paint.js';
import { aimForKeys, guardFocus, watchFocus } from './act/focus.js';
import { aimThrough, boundsThrough, describeElement, elementAtPoint, elementInFocus, shownBounds } from './act/frames.js';
import { fence, liftFence, listenToInput, verdict } from './act/guard.js';
import { eventsAreHeard } from './act/heard.js';
import { refuseOnErrorPage, relayHeldCalls, settleHeldCall } from './act/held-calls.js';
import { guardKeys, readTyped } from './act/keys.js';
import { guardButtonDown, guardButtonUp, guardHeldMove, guardKeysUp, muteActivations } from './act/manual.js';
import { guardClick, guardHover } from './act/pointer.js';
import { openedByFocus } from './act/reaction.js';
import { hasScriptToRun, watchScripts } from './act/scripts.js';
import { guardSelection } from './act/selection.js';
import { standIn } from './act/stand-in.js';
import { guardUpload, stageBytes, stageFiles, uploadWay } from './act/upload.js';
import { guardWheel, scrollerSize } from './act/wheel.js';
import { connect, identify, leave, lifetime, Refusal, WithRemote } from './core.js';
import { hasUnsentEdits, watchEdits } from './dom/edits.js';
import { locate, select } from './dom/locators.js';
import { watchSecrets } from './dom/secrets.js';
import { listSecrets } from './dom/survey.js';
import { contradiction } from './flows/assertion.js';
import { hasRival } from './flows/targets.js';
import { discoverClosedRoots, startRecording, stopRecording, stopRecordingOnLeave } from './flows/recording.js';
import { noteProposed, requireAsProposed } from './meaning/allowed.js';
import { renamedByAction, requireMeaning } from './meaning/meaning.js';
import { clearHighlightsOnLeave, highlight, meetsCriteria } from './people/help.js';
import { catchClicks, listenToPicks, takePicks } from './people/pick.js';
import { hidePointerMark } from './people/pointer-mark.js';
import { listenToPerson } from './people/presence.js';
import { comparePoint, rememberLayout } from './people/sight.js';
import { retitle } from './people/title.js';
import { watchAnnouncements } from './see/announcements.js';
import { environment } from './see/environment.js';
import { extract } from './see/extract.js';
import { hoverTrigger } from './see/hover-actions.js';
import { html } from './see/html.js';
import { layout } from './see/layout.js';
import { markdown } from './see/markdown.js';
import { outline } from './see/outline.js';
import { hideFramesForPrint, maskForPrint, unmaskAfterPrint, unmaskOnLeave } from './see/print.js';
import { scrollThrough, stopScrollingThrough } from './see/scroll-through.js';
import { bringIntoPicture, loadScreenAt, noteScroll, restoreScroll } from './see/scrolling.js';
import { awaitLoad, fetchFile, showing, textOfFile } from './see/shown.js';
import { listTools, startTool, toolResult } from './site-tools.js';
import { guardGesture, resumeRoutine } from './widgets/routine.js';

/** @import * as Calls from './calls.js' */

// Each `function!` in the Rust code gives one of these its name and its types.
/** @type {Calls.Reads} */
const reads = {
  arrival,
  awaitFirstPaint,
  awaitInputDelay,
  awaitLoad,
  awaitTransitions,
  bringIntoPicture,
  comparePoint,
  contradiction,
  describeElement,
  discoverClosedRoots,
  dragEnd,
  dragResult,
  elementAtPoint,
  elementInFocus,
  elementStates,
  environment,
  extract,
  fetchFile,
  hasRival,
  hasScriptToRun,
  hasSetOut,
  hideFramesForPrint,
  hidePointerMark,
  highlight,
  hoverTrigger,
  html,
  identify,
  identifyWhenParsed,
  layout,
  linger,
  listSecrets,
  listTools,
  loadScreenAt,
  locate,
  markdown,
  maskForPrint,
  meetsCriteria,
  noteProposed,
  noteScroll,
  openedByFocus,
  outline,
  pointerHasArrived,
  readTyped,
  rememberLayout,
  renamedByAction,
  reportNextChange,
  requireAsProposed,
  requireChecked,
  requireEntriesKept,
  requireExpectation,
  requireMeaning,
  restoreScroll,
  scrollerSize,
  scrollThrough,
  select,
  showing,
  showsText,
  startRecording,
  stillFor,
  stopRecording,
  stopScrollingThrough,
  takePicks,
  textOfFile,
  toolResult,
  unmaskAfterPrint,
  verdict,
};
/** @type {Calls.Acts} */
const acts = {
  aim,
  aimForFill,
  aimForKeys,
  aimForSelect,
  aimThrough,
  boundsThrough,
  endPlayedDrag,
  fence,
  guardButtonDown,
  guardButtonUp,
  guardClick,
  guardFill,
  guardFocus,
  guardHeldMove,
  guardGesture,
  guardHover,
  guardKeys,
  guardKeysUp,
  guardPickUp,
  guardPlayedDrop,
  guardRelease,
  guardSelect,
  guardSelection,
  guardUpload,
  guardWheel,
  liftFence,
  offerClipboard,
  resumeRoutine,
  shownBounds,
  stageBytes,
  stageFiles,
  standIn,
  startTool,
  uploadWay,
};
/** @type {Calls.Upkeep} */
const upkeep = { catchClicks, confirmCopy, hasUnsentEdits, leave, muteActivations, retitle, settleHeldCall };

/** @type {Record<string, (args: any, ...remote: any[]) => unknown>} */
const functions = { ...reads, ...acts, ...upkeep };

/**
 * Runs one call of the daemon's. The reply is JSON text, which crosses BiDi far faster than a serialized object.
 * @param {string} name
 * @param {string} json
 * @param {unknown[]} remote
 * @returns {Promise<string | unknown[]>}
 */
async function dispatch(name, json, remote) {
  try {
    if (name in acts) refuseOnErrorPage();
    const result = await functions[name](JSON.parse(json), ...remote);
    if (!(name in upkeep)) await eventsAreHeard();
    if (result instanceof WithRemote) return [JSON.stringify({ value: result.value ?? null }), ...result.remote];
    return JSON.stringify({ value: result ?? null });
  } catch (thrown) {
    if (thrown instanceof Refusal) return JSON.stringify({ refusal: thrown });
    throw thrown;
  }
}

/**
 * The channel does not outlast the back-forward cache. So the library hides, until the daemon brings a new one.
 * @param {PageTransitionEvent} event
 */
function awaitNewChannel({ isTrusted, persisted }) {
  if (!isTrusted || !persisted) return;
  Reflect.deleteProperty(globalThis, Symbol.for('tabvalet'));
  Reflect.set(globalThis, Symbol.for('tabvalet.resume'), (/** @type {(message: string) => void} */ channel) => {
    connect(channel);
    return lifetime.signal.aborted ? undefined : dispatch;
  });
}

/** @param {(message: string) => void} channel */
export function start(channel) {
  connect(channel);
  addEventListener('pagehide', awaitNewChannel, { capture: true, signal: lifetime.signal });
  // Listeners to one event run in this order.
  listenToPicks();
  watchEdits();
  watchSecrets();
  watchAnnouncements();
  unmaskOnLeave();
  watchDepartures();
  watchScripts();
  answerClipboardCalls();
  watchEnteredFields();
  watchFocus();
  listenToInput();
  listenToPerson();
  relayHeldCalls();
  clearHighlightsOnLeave();
  stopRecordingOnLeave();
  return dispatch;
}
