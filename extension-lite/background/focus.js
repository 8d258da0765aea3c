// A popup or a new window takes the focus as it opens, and no browser can be told not to give it. So it is handed straight back.

import { api } from '../api.js';
import { lastQuestionAt } from './questions.js';

/** How far apart a popup's opening, its taking the focus and the daemon's word of it may be. */
const WITHIN_MS = 1500;
/** On its way between two windows the focus is briefly in none. For longer, it is in another application. */
const IN_PASSING_MS = 300;

/** The window that has the focus; none while the person is in another application. @type {number | undefined} */
let focused;
let leaving = 0;
/** @type {{ from: number, to: number, at: number } | undefined} */
let lastMove;
/** @type {{ window: number, at: number } | undefined} */
let lastTab;
/** @type {{ agentWindow: number | null, at: number } | undefined} */
let lastPopup;

/** @param {{ window: number | null }} params the Agent Window, one of whose tabs has just opened a popup */
export function returnFocus({ window: agentWindow }) {
  lastPopup = { agentWindow, at: Date.now() };
  return handBack();
}

/**
 * Raises the person's window. Firefox gives it the focus back itself, but sometimes before the new window has taken it.
 * @param {{ window: number | null }} params a new Agent Window
 */
export async function keepBehindPerson({ window: agentWindow }) {
  const { id, focused: hasFocus } = await api.windows.getLastFocused();
  const takenFrom = lastMove?.to === agentWindow ? lastMove.from : undefined;
  const persons = id === agentWindow ? takenFrom : id;
  if (hasFocus && persons !== undefined) await api.windows.update(persons, { focused: true });
}

async function handBack() {
  const areRecent = [lastMove, lastTab, lastPopup].every((event) => event && Date.now() - event.at < WITHIN_MS);
  if (!areRecent || !lastMove || lastMove.to !== lastTab?.window || lastMove.from === lastPopup?.agentWindow) return;
  // A question's window opens as a popup does, and must not be covered.
  if (lastQuestionAt() > lastMove.at - WITHIN_MS) return;
  const { from } = lastMove;
  lastMove = undefined;
  await api.windows.update(from, { focused: true });
}

/** @param {number} window */
function noteFocus(window) {
  clearTimeout(leaving);
  if (window === api.windows.WINDOW_ID_NONE) return void (leaving = setTimeout(checkIfLeft, IN_PASSING_MS));
  if (focused !== undefined && focused !== window) lastMove = { from: focused, to: window, at: Date.now() };
  focused = window;
  void handBack();
}

/** Chrome can report the old window's loss of the focus after the new one's gain, so the event alone proves nothing. */
async function checkIfLeft() {
  const window = await api.windows.getLastFocused().catch(() => undefined);
  if (!window?.focused) focused = undefined;
}

api.windows.onFocusChanged.addListener(noteFocus);
api.tabs.onCreated.addListener(({ windowId }) => {
  lastTab = { window: windowId, at: Date.now() };
  void handBack();
});
void api.windows.getLastFocused().then(({ id, focused: has }) => has && !focused && noteFocus(Number(id)), () => {});
