// Everything that the daemon and the extension's own pages may ask for, in two tables.

import { api, bringForward } from '../api.js';
import { changeSettings, onSettings, readSettings, restoreSettings } from '../settings.js';
import { failAllCaptures, openCapture, showCapture } from './capture.js';
import { closeSpareCovers, cover, uncoverSoon } from './cover.js';
import { keepBehindPerson, returnFocus } from './focus.js';
import { agentWindows, currentSessions, holderOf, showSessions, showStopped } from './sessions.js';
import { dial, isLinked, tell } from './link.js';
import { currentLoans, forgetLoan, moveToAgentWindow, giveBack, inTransit, lend, prepareLoan } from './loans.js';
import { answerQuestion, ask, openQuestions, questionById } from './questions.js';
import { presentIdOf } from './seats.js';
import { closeTab, findTab, listTabs, openWindow, openWindowIfAway, showTab } from './tabs.js';
import { closeAllMarkers, closeMarker, openMarker } from './marker.js';

/** Chrome ends a background script that has been quiet for 30 s, and its socket with it. */
const HEARTBEAT_MS = 5000;

/** What the daemon has the popup list besides its sessions. @type {Pick<Overview, 'servers' | 'activity'>} */
let lists = { servers: [], activity: [] };

/** @type {import('./link.js').Handlers} */
const FOR_THE_DAEMON = {
  async greet({ kept, verbs }) {
    const settings = await restoreSettings(kept);
    await Promise.all([api.storage.local.set({ verbs }), closeAllMarkers()]);
    return settings;
  },
  list_tabs: listTabs,
  find_tab: findTab,
  ask,
  prepare_loan: prepareLoan,
  lend,
  give_back: (loan) => giveBack(loan, agentWindows()),
  open_window: openWindow,
  open_window_if_away: openWindowIfAway,
  move_to_agent_window: moveToAgentWindow,
  show_tab: showTab,
  close_tab: closeTab,
  cover,
  uncover: (params) => uncoverSoon(params),
  keep_behind_person: keepBehindPerson,
  return_focus: returnFocus,
  open_marker: openMarker,
  close_marker: closeMarker,
  async show_sessions({ sessions }) {
    showSessions(sessions);
    await closeSpareCovers(agentWindows());
  },
  show_servers: ({ servers }) => void (lists.servers = servers),
  show_activity: ({ entries }) => void (lists.activity = entries),
  take_back: takeTabBack,
  stop_all: () => changeSettings({ stopped: true }),
  open_live_view: ({ url }) => api.tabs.create({ url }).then(() => null),
  show_capture: showCapture,
};

/** @type {Record<string, (params: any) => unknown>} */
const FOR_OUR_PAGES = {
  /** @returns {Overview} */
  overview: () => ({ linked: isLinked(), sessions: currentSessions(), asking: openQuestions(), ...lists }),
  question: questionById,
  answer: answerQuestion,
  pause: ({ session, paused }) => tell('paused', { session, paused }),
  disconnect: ({ server }) => tell('disconnect', { server }),
  take_back_site: ({ session, site }) => tell('site_taken_back', { session, site }),
  take_back: takeTabBack,
  watch: () => tell('watch'),
  open_capture: openCapture,
};

/** @param {{ tab: number }} params */
async function takeTabBack({ tab }) {
  tell('taken_back', { tab });
  await returnLoans(({ seat }) => seat.tab === tab);
  await bringForward(tab);
}

/**
 * @param {(loan: Loan) => boolean} isDue
 * @param {(loan: Loan) => void} [first] done for each before any tab moves
 */
async function returnLoans(isDue, first = () => {}) {
  const windows = agentWindows();
  const due = (await currentLoans()).filter(isDue).reverse();
  due.forEach(first);
  // A loan that cannot go back now, say during a drag, stays on the list for the next heartbeat.
  await Promise.allSettled(due.map((loan) => giveBack(loan, windows)));
}

/**
 * Tells the daemon to end the agent's access, and then moves the tabs back.
 * @param {(loan: Loan) => boolean} isDue
 */
function takeBack(isDue) {
  return returnLoans(isDue, ({ seat }) => tell('taken_back', { tab: seat.tab }));
}

async function onLinkLost() {
  const returned = returnLoans(() => true);
  // Nothing holds their requests any more, so their pages would reach every site with the person's cookies.
  const closed = Promise.allSettled(currentSessions().flatMap(({ tabs }) => tabs.filter((tab) => tab.is_disposable).map(closeTab)));
  showSessions([]);
  failAllCaptures();
  lists = { servers: [], activity: [] };
  await Promise.all([returned, closed, closeAllMarkers(), closeSpareCovers([])]);
}

async function heartbeat() {
  const linked = isLinked();
  if (linked) tell('alive');
  else dial(FOR_THE_DAEMON, onLinkLost);
  // The daemon ends a lease on time, unless it hangs or the machine has slept.
  await takeBack(({ until_ms }) => !linked || until_ms + HEARTBEAT_MS < Date.now());
}

api.runtime.onMessage.addListener(({ method, params }, sender, respond) => {
  if (!sender.url?.startsWith(api.runtime.getURL('ui/'))) return false;
  Promise.resolve(FOR_OUR_PAGES[method](params)).then(respond);
  return true;
});

// Dragging a tab out of the Agent Window takes it from the agent, and leaves it where the person dropped it.
api.tabs.onAttached.addListener((tab, { newWindowId }) => {
  const hold = holderOf(tab);
  if (!hold || inTransit.has(tab) || newWindowId === hold.session.window) return;
  tell('taken_back', { tab });
  forgetLoan(tab);
});
api.tabs.onRemoved.addListener((tab) => forgetLoan(tab));
// A page that the browser has put to sleep is gone for the agent.
api.tabs.onUpdated.addListener((tab, { discarded }) => {
  if (discarded) takeBack(({ seat }) => presentIdOf(seat.tab) === tab);
});

onSettings((settings) => {
  tell('settings', { settings });
  showStopped(settings.stopped);
});
readSettings().then(({ stopped }) => showStopped(stopped));

// With no daemon the script does go to sleep. The alarm wakes it to look for a new one.
api.alarms.create('dial', { periodInMinutes: 0.5 });
api.alarms.onAlarm.addListener(heartbeat);
setInterval(heartbeat, HEARTBEAT_MS);
heartbeat();
