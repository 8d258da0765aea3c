// What the daemon may know of the browser's tabs. The manifest keeps private windows from the extension altogether.

import { api, tabById } from '../api.js';

/** A `data:` address can run to megabytes. */
const URL_LIMIT = 2048;

/** @param {chrome.tabs.Tab} tab */
function describe({ id, windowId, url = '', title = '' }) {
  return { id, window: windowId, url: url.slice(0, URL_LIMIT), title };
}

export async function listTabs() {
  return (await api.tabs.query({})).map(describe);
}

/**
 * Waits for the tab that the daemon has given this title. The title is a pattern, so it has no `*` or `?`.
 * @param {{ title: string }} params
 * @param {AbortSignal} withdrawn
 */
export async function findTab({ title }, withdrawn) {
  for (let pause = 2; !withdrawn.aborted; pause = Math.min(pause * 2, 200)) {
    const found = await api.tabs.query({ title });
    if (found.length === 1) return describe(found[0]);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  return null;
}

/**
 * Only in the Agent Window: which tab the person's own windows show is up to them.
 * @param {{ tab: number, window: number }} params
 */
export async function showTab({ tab, window }) {
  if ((await api.tabs.get(tab)).windowId === window) await api.tabs.update(tab, { active: true });
}

/** The daemon can open a window only in the profile that was used last. This one is in the extension's own. */
export async function openWindow() {
  return (await api.windows.create({ url: 'about:blank', focused: false }))?.tabs?.[0].id;
}

/** Firefox takes the focus from another application for any new window. The desktop gives it back once that is minimised. */
export async function openWindowIfAway() {
  if ((await api.windows.getLastFocused()).focused) return null;
  return (await api.windows.create({ url: 'about:blank', state: 'minimized' }))?.tabs?.[0].id;
}

/** @param {{ tab: number }} params */
export async function closeTab({ tab }) {
  if (await tabById(tab)) await api.tabs.remove(tab);
}
