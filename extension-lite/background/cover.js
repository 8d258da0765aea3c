// When its selected tab is pressed, Chrome asks for the focus for a window, also from another application. So while the
// person works elsewhere, a cover tab is selected in the Agent Window for the moment of each press.

import { api, tabById } from '../api.js';

/** How long the cover stays after a command, so that it does not flicker between two commands. */
const LINGER_MS = 2000;
/** The cover is lifted after this long, even if the daemon never says that the command has ended. */
const LONGEST_MS = 60_000;

const ADDRESS = api.runtime.getURL('ui/cover.html');

/** @typedef {{ tab: Promise<number>, covered?: number, timer?: number, lifted?: Promise<unknown> }} Cover */

/** A cover stays open between presses: each one closed would join the person's recently closed tabs. */
const covers = /** @type {Map<number, Cover>} */ (new Map());

/** Those that this script had before the browser ended it would keep their windows open for good. */
const earlierCoversClosed = api.tabs.query({ pinned: true }).then((tabs) => {
  const earlier = tabs.filter((tab) => (tab.pendingUrl ?? tab.url) === ADDRESS);
  return Promise.allSettled(earlier.map(({ id }) => api.tabs.remove(Number(id))));
});

/** @param {{ window: number, launched: boolean }} params an Agent Window */
export async function cover({ window: windowId, launched }) {
  // The last command's cover must not be lifted during this press.
  uncoverSoon({ window: windowId }, LONGEST_MS);
  const [focused] = await Promise.all([api.windows.getLastFocused(), covers.get(windowId)?.lifted]);
  if (focused.focused ? focused.id === windowId : launched) return;
  const entry = covers.get(windowId) ?? { tab: openCover(windowId) };
  covers.set(windowId, entry);
  uncoverSoon({ window: windowId }, LONGEST_MS);

  const [tab, [selected]] = await Promise.all([entry.tab, api.tabs.query({ windowId, active: true })]);
  if (selected.id === tab) return;
  entry.covered = selected.id;
  await api.tabs.update(tab, { active: true });
}

/** @param {{ window: number }} params */
export function uncoverSoon({ window: windowId }, delay = LINGER_MS) {
  const entry = covers.get(windowId);
  if (!entry) return;
  clearTimeout(entry.timer);
  entry.timer = setTimeout(() => uncover(windowId), delay);
}

/** @param {number} windowId */
async function openCover(windowId) {
  await earlierCoversClosed;
  return Number((await api.tabs.create({ windowId, url: ADDRESS, pinned: true, active: false })).id);
}

/** @param {number} windowId */
function uncover(windowId) {
  const entry = covers.get(windowId);
  if (entry) entry.lifted = Promise.allSettled([entry.lifted, selectCovered(entry, windowId)]);
}

/**
 * @param {Cover} entry
 * @param {number} windowId
 */
async function selectCovered(entry, windowId) {
  if (entry.covered === undefined) return;
  const [own, covered] = await Promise.all([tabById(await entry.tab), tabById(entry.covered)]);
  if (own?.active && covered?.windowId === windowId) await api.tabs.update(entry.covered, { active: true });
}

/** @param {(number | null)[]} agentWindows those that still need theirs */
export async function closeSpareCovers(agentWindows) {
  for (const [windowId, { tab }] of covers) {
    const alone = (await api.tabs.query({ windowId })).length === 1;
    if ((alone || !agentWindows.includes(windowId)) && covers.delete(windowId)) await api.tabs.remove(await tab);
  }
}

api.windows.onFocusChanged.addListener(uncover);
api.tabs.onRemoved.addListener(async (id, { windowId }) => {
  if ((await covers.get(windowId)?.tab) === id) covers.delete(windowId);
  else if (covers.has(windowId)) await closeSpareCovers([...covers.keys()]);
});
