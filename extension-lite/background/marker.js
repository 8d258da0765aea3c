// The extension and BiDi share no id for a tab. So a blank tab with a one-time address, the marker, is opened right
// beside the approved tab, and the daemon looks up that address's neighbour. The answer counts only if no
// tab of that window came, went or moved meanwhile.

import { api, shareSplitView, tabById } from '../api.js';

/** Released versions use this address too, so the marker tabs that they left behind are closed as well. */
const ADDRESS = 'about:blank#tabvalet-witness-';

/** @type {Map<number, { tab: number, window: number, offset: number, disturbed: boolean }>} */
const markers = new Map();

/** @param {number} windowId */
function disturb(windowId) {
  for (const marker of markers.values()) marker.disturbed ||= marker.window === windowId;
}

api.tabs.onCreated.addListener((tab) => disturb(tab.windowId));
api.tabs.onRemoved.addListener((_, { windowId }) => disturb(windowId));
api.tabs.onMoved.addListener((_, { windowId }) => disturb(windowId));
api.tabs.onAttached.addListener((_, { newWindowId }) => disturb(newWindowId));
api.tabs.onDetached.addListener((_, { oldWindowId }) => disturb(oldWindowId));

/**
 * @param {{ tab: number, url: string }} params
 * @param {AbortSignal} signal
 * @returns {Promise<{ marker: number, tab_is: 'before' | 'after' }>}
 */
export async function openMarker({ tab: id, url }, signal) {
  const tab = await api.tabs.get(id);
  const { windowId, pinned } = tab;
  const [next] = await api.tabs.query({ windowId, index: tab.index + 1 });
  // Nothing can stand between the halves of a split view.
  const leads = shareSplitView(tab, next);
  const index = leads ? tab.index : tab.index + 1;
  const marker = Number((await api.tabs.create({ url, windowId, index, pinned, active: false })).id);
  // Chrome reports the new tab's own arrival a little after it answers.
  await api.tabs.get(marker);
  markers.set(marker, { tab: id, window: windowId, offset: leads ? -1 : 1, disturbed: false });
  // The daemon may have died meanwhile, and this one was not yet there to be closed with the others.
  if (signal.aborted) await closeMarker({ marker });
  return { marker, tab_is: leads ? 'after' : 'before' };
}

/**
 * @param {{ marker: number }} params
 * @returns {Promise<boolean>} whether it stood right beside its tab the whole time
 */
export async function closeMarker({ marker: id }) {
  const marker = markers.get(id);
  if (!marker) return false;
  const [tab, blank] = await Promise.all([tabById(marker.tab), tabById(id)]);
  markers.delete(id);
  if (blank) await api.tabs.remove(id);
  if (!tab || !blank || marker.disturbed) return false;
  return !tab.discarded && tab.windowId === blank.windowId && tab.index + marker.offset === blank.index;
}

/** Closes every marker tab, also those that this script has forgotten because it was reloaded. */
export async function closeAllMarkers() {
  await Promise.allSettled([...markers.keys()].map((marker) => closeMarker({ marker })));
  const strays = (await api.tabs.query({})).filter((tab) => (tab.pendingUrl ?? tab.url)?.startsWith(ADDRESS));
  await Promise.allSettled(strays.map((tab) => api.tabs.remove(Number(tab.id))));
}
