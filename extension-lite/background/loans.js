// The tabs that are out on loan. They are kept here as well as in the daemon, so that they go back without it.

import { api, mustStay } from '../api.js';
import { moveToWindow, moveBack, seatOf } from './seats.js';

const WAKE_TIMEOUT_MS = 20_000;

/** @type {Map<number, Loan>} */
const loans = new Map();

/** Tabs that this extension is moving just now, as opposed to the person. @type {Set<number>} */
export const inTransit = new Set();

/** Moves run one at a time, since each changes the indexes that the next one counts on. */
let lastMove = api.storage.session.get({ loans: [] }).then((stored) => {
  for (const loan of /** @type {Loan[]} */ (stored.loans)) loans.set(loan.seat.tab, loan);
});

/**
 * @template T
 * @param {number} tab
 * @param {() => Promise<T>} move
 * @returns {Promise<T>}
 */
function queueMove(tab, move) {
  const moved = lastMove.then(async () => {
    inTransit.add(tab);
    try {
      return await move();
    } finally {
      inTransit.delete(tab);
    }
  });
  lastMove = moved.then(ignore, ignore);
  return moved;
}

function ignore() {}

function save() {
  return api.storage.session.set({ loans: [...loans.values()] });
}

/**
 * Wakes the tab if it sleeps, and says where it sits.
 * @param {{ tab: number }} params
 */
export async function prepareLoan({ tab: id }) {
  if ((await api.tabs.get(id)).discarded) await wake(id);
  return queueMove(id, async () => {
    const tab = await api.tabs.get(id);
    const lent = [...loans.values()].map(({ seat }) => seat);
    return { seat: await seatOf(id, lent), url: tab.url ?? '', must_stay: await mustStay(tab) };
  });
}

/** @param {number} id */
async function wake(id) {
  const { promise: loaded, resolve } = Promise.withResolvers();
  /** @type {Parameters<typeof api.tabs.onUpdated.addListener>[0]} */
  const listener = (updated, change, tab) => {
    if (updated === id && change.status === 'complete' && tab.url !== 'about:blank') resolve(null);
  };
  api.tabs.onUpdated.addListener(listener);
  setTimeout(resolve, WAKE_TIMEOUT_MS);
  await api.tabs.reload(id);
  await loaded;
  api.tabs.onUpdated.removeListener(listener);
}

/**
 * Makes a loan, or renews one.
 * @param {Loan} loan
 * @param {AbortSignal} signal
 */
export function lend(loan, signal) {
  const { tab } = loan.seat;
  return queueMove(tab, async () => {
    const renewal = loans.has(tab);
    loans.set(tab, loan);
    await save();
    if (loan.moved_to === null || renewal) return;
    await moveToWindow(tab, loan.moved_to, signal);
    await api.tabs.update(tab, { active: true });
  });
}

/**
 * @param {Loan} loan
 * @param {(number | null)[]} agentWindows
 */
export function giveBack(loan, agentWindows) {
  return queueMove(loan.seat.tab, async () => {
    // Overdue from here on, so that each heartbeat tries again if the move fails.
    loans.set(loan.seat.tab, { ...loan, until_ms: 0 });
    await save();
    const returned = await moveBack(loan, agentWindows);
    await forgetLoan(loan.seat.tab);
    return returned;
  });
}

/**
 * Moves a tab of the agent's own into its window, where Chrome cannot open one without taking the focus.
 * @param {{ tab: number, window: number }} params
 * @param {AbortSignal} signal
 */
export function moveToAgentWindow({ tab, window }, signal) {
  return queueMove(tab, () => moveToWindow(tab, window, signal));
}

/** @param {number} tab */
export async function forgetLoan(tab) {
  if (loans.delete(tab)) await save();
}

export async function currentLoans() {
  await lastMove;
  return [...loans.values()];
}
