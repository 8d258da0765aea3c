// Moves a tab away from its seat (its window, position, pin and group) and back. The page is never reloaded.

import { api, NO_GROUP, shareSplitView, tabById } from '../api.js';

const NEIGHBOURS = 8;

/** Chrome gives a tab a new id as it puts it to sleep. @type {Map<number, number>} */
const tabSuccessors = new Map();
api.tabs.onReplaced.addListener((added, removed) => tabSuccessors.set(removed, added));

/** A group that is made again has a new id, which its other lent tabs must find. @type {Map<number, number>} */
const groupSuccessors = new Map();

/**
 * @param {Map<number, number>} successors
 * @param {number} id
 * @returns {number}
 */
function lastSuccessor(successors, id) {
  const successor = successors.get(id);
  return successor === undefined ? id : lastSuccessor(successors, successor);
}

/** @param {number} id that a tab once had */
export function presentIdOf(id) {
  return lastSuccessor(tabSuccessors, id);
}

/**
 * @param {Seat} seat
 * @returns {Seat}
 */
function withPresentIds(seat) {
  return { ...seat, tab: presentIdOf(seat.tab), left: seat.left.map(presentIdOf), right: seat.right.map(presentIdOf) };
}

/**
 * Records where a tab sits. Tabs that are on loan count as neighbours, so that several can come back in any order.
 * @param {number} id
 * @param {Seat[]} lent the seats of the other loans, oldest first
 * @returns {Promise<Seat>}
 */
export async function seatOf(id, lent) {
  const tab = await api.tabs.get(id);
  const strip = (await api.tabs.query({ windowId: tab.windowId })).map((other) => Number(other.id));
  for (const seat of lent.map(withPresentIds).reverse()) {
    if (seat.window === tab.windowId && !strip.includes(seat.tab)) strip.splice(indexAmong(strip, seat), 0, seat.tab);
  }
  const index = strip.indexOf(id);
  const group = tab.groupId === NO_GROUP ? null : await api.tabGroups.get(tab.groupId);
  return {
    tab: id,
    window: tab.windowId,
    index,
    left: strip.slice(0, index).reverse().slice(0, NEIGHBOURS),
    right: strip.slice(index + 1, index + 1 + NEIGHBOURS),
    pinned: tab.pinned,
    group: group && { id: group.id, title: group.title ?? '', color: group.color, collapsed: group.collapsed },
  };
}

/**
 * Moves a tab to the end of another window. Pinned and grouped tabs move differently in each browser, plain ones alike.
 * @param {number} id
 * @param {number} windowId
 * @param {AbortSignal} [signal] aborted before the window is closed, since a move into a closing window crashes Chrome
 */
export async function moveToWindow(id, windowId, signal) {
  const tab = await api.tabs.get(id);
  if (tab.active) await showAwakeNeighbour(tab);
  if (tab.pinned) await api.tabs.update(id, { pinned: false });
  if (tab.groupId !== NO_GROUP) await api.tabs.ungroup(id);
  signal?.throwIfAborted();
  await api.tabs.move(id, { windowId, index: -1 });
}

/**
 * Selects the nearest loaded tab. The browser would select the next one, even if that is discarded or in a collapsed group.
 * @param {chrome.tabs.Tab} leaving
 */
async function showAwakeNeighbour({ windowId, index }) {
  const awake = await api.tabs.query({ windowId, active: false, discarded: false });
  const collapsed = (await api.tabGroups.query({ windowId, collapsed: true })).map(({ id }) => id);
  const inSight = awake.filter((tab) => !collapsed.includes(tab.groupId) && !Reflect.get(tab, 'hidden'));
  const [nearest] = inSight.sort((a, b) => Math.abs(a.index - index) - Math.abs(b.index - index));
  // It may be closing at this moment, which must not hold up the move.
  if (nearest) await api.tabs.update(Number(nearest.id), { active: true }).catch(() => {});
}

/**
 * @param {Loan} loan
 * @param {(number | null)[]} agentWindows where a tab whose own window has closed must not end up
 * @returns {Promise<Returned>}
 */
export async function moveBack(loan, agentWindows) {
  const seat = withPresentIds(loan.seat);
  const { moved_to } = loan;
  const tab = await tabById(seat.tab);
  if (!tab) return 'closed';
  // A tab in its own window may be halfway out or halfway back. In any third window, the person put it there.
  if (moved_to === null || ![moved_to, seat.window].includes(tab.windowId)) return 'in_place';

  const windows = await openWindows();
  const home = windows.includes(seat.window)
    ? seat.window
    : windows.findLast((id) => id !== moved_to && !agentWindows.includes(id));
  try {
    if (home === undefined) await api.windows.create({ tabId: seat.tab, focused: false });
    else if (home !== tab.windowId) await moveToWindow(seat.tab, home);
    if (seat.pinned) await api.tabs.update(seat.tab, { pinned: true });
    if (home === seat.window) await restorePosition(seat);
    else await regroup(seat);
  } catch (error) {
    // The person may close the tab or the chosen window at any step, and no API shows that a window is about to close.
    const homeHasClosed = home !== undefined && !(await openWindows()).includes(home);
    if (homeHasClosed || !(await tabById(seat.tab))) return moveBack(loan, agentWindows);
    throw error;
  }
  return home === seat.window ? 'to_seat' : 'to_other_window';
}

/** A window that is closing is still listed for a moment, without its tabs. */
async function openWindows() {
  const windows = await api.windows.getAll({ populate: true });
  return windows.filter(({ type, tabs }) => type === 'normal' && tabs?.length).map(({ id }) => Number(id));
}

/**
 * Joining or leaving a group moves a tab, and moving a tab can join or leave a group: hence a move on either side.
 * @param {Seat} seat
 */
async function restorePosition(seat) {
  await api.tabs.move(seat.tab, { index: await indexFor(seat) });
  await regroup(seat);
  await api.tabs.move(seat.tab, { index: await indexFor(seat) });
}

/**
 * Pinned tabs come first. Firefox ignores a move that would mix them with the others, and reports no error.
 * @param {Seat} seat
 */
async function indexFor(seat) {
  const others = (await api.tabs.query({ windowId: seat.window })).filter(({ id }) => id !== seat.tab);
  let wanted = indexAmong(others.map(({ id }) => Number(id)), seat);
  if (shareSplitView(others[wanted - 1], others[wanted])) wanted += 1;
  const pinned = others.filter((other) => other.pinned).length;
  return seat.pinned ? Math.min(wanted, pinned) : Math.max(wanted, pinned);
}

/**
 * Beside the nearest old neighbour that is still there, or else at the old index.
 * @param {number[]} strip
 * @param {Seat} seat
 */
function indexAmong(strip, seat) {
  for (let distance = 0; distance < NEIGHBOURS; distance++) {
    if (strip.includes(seat.left[distance])) return strip.indexOf(seat.left[distance]) + 1;
    if (strip.includes(seat.right[distance])) return strip.indexOf(seat.right[distance]);
  }
  return Math.min(seat.index, strip.length);
}

/**
 * A group closes when its last tab leaves, so it may have to be made again.
 * @param {Seat} seat
 */
async function regroup({ tab: id, group }) {
  const { windowId, groupId, active } = await api.tabs.get(id);
  if (!group) return groupId === NO_GROUP ? undefined : api.tabs.ungroup(id);
  const wanted = lastSuccessor(groupSuccessors, group.id);
  if (groupId === wanted) return;
  const groups = await api.tabGroups.query({ windowId });
  if (groups.some((other) => other.id === wanted)) return api.tabs.group({ tabIds: id, groupId: wanted });
  const remade = await api.tabs.group({ tabIds: id, createProperties: { windowId } });
  groupSuccessors.set(wanted, remade);
  // A group that holds the selected tab stays open, or the browser would select another tab or open a new one.
  return api.tabGroups.update(remade, { title: group.title, color: group.color, collapsed: group.collapsed && !active });
}
