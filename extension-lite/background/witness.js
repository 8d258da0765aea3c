// The extension and BiDi share no id for a tab. So a blank tab with a one-time address, the witness, is opened right
// beside the approved tab, and the daemon looks up that address's neighbour. The answer counts only if no
// tab of that window came, went or moved meanwhile.

import { api, shareSplitView, tabById } from '../api.js';

const ADDRESS = 'about:blank#tabvalet-witness-';

/** @type {Map<number, { tab: number, window: number, offset: number, disturbed: boolean }>} */
const witnesses = new Map();

/** @param {number} windowId */
function disturb(windowId) {
  for (const witness of witnesses.values()) witness.disturbed ||= witness.window === windowId;
}

api.tabs.onCreated.addListener((tab) => disturb(tab.windowId));
api.tabs.onRemoved.addListener((_, { windowId }) => disturb(windowId));
api.tabs.onMoved.addListener((_, { windowId }) => disturb(windowId));
api.tabs.onAttached.addListener((_, { newWindowId }) => disturb(newWindowId));
api.tabs.onDetached.addListener((_, { oldWindowId }) => disturb(oldWindowId));

/**
 * @param {{ tab: number, url: string }} params
 * @param {AbortSignal} signal
 * @returns {Promise<{ witness: number, tab_is: 'before' | 'after' }>}
 */
export async function openWitness({ tab: id, url }, signal) {
  const tab = await api.tabs.get(id);
  const { windowId, pinned } = tab;
  const [next] = await api.tabs.query({ windowId, index: tab.index + 1 });
  // Nothing can stand between the halves of a split view.
  const leads = shareSplitView(tab, next);
  const index = leads ? tab.index : tab.index + 1;
  const witness = Number((await api.tabs.create({ url, windowId, index, pinned, active: false })).id);
  // Chrome reports the new tab's own arrival a little after it answers.
  await api.tabs.get(witness);
  witnesses.set(witness, { tab: id, window: windowId, offset: leads ? -1 : 1, disturbed: false });
  // The daemon may have died meanwhile, and this one was not yet there to be closed with the others.
  if (signal.aborted) await closeWitness({ witness });
  return { witness, tab_is: leads ? 'after' : 'before' };
}

/**
 * @param {{ witness: number }} params
 * @returns {Promise<boolean>} whether it stood right beside its tab the whole time
 */
export async function closeWitness({ witness: id }) {
  const witness = witnesses.get(id);
  if (!witness) return false;
  const [tab, blank] = await Promise.all([tabById(witness.tab), tabById(id)]);
  witnesses.delete(id);
  if (blank) await api.tabs.remove(id);
  if (!tab || !blank || witness.disturbed) return false;
  return !tab.discarded && tab.windowId === blank.windowId && tab.index + witness.offset === blank.index;
}

/** Also those that this script has forgotten, because it was reloaded. */
export async function closeAllWitnesses() {
  await Promise.allSettled([...witnesses.keys()].map((witness) => closeWitness({ witness })));
  const strays = (await api.tabs.query({})).filter((tab) => (tab.pendingUrl ?? tab.url)?.startsWith(ADDRESS));
  await Promise.allSettled(strays.map((tab) => api.tabs.remove(Number(tab.id))));
}
