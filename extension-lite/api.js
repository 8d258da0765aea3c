/** The WebExtension API, with promises, in either browser. @type {typeof chrome} */
export const api = Reflect.get(globalThis, 'browser') ?? chrome;

/** The toolbar button, which Manifest V2 knows by another name. @type {typeof chrome.action} */
export const toolbar = api.action ?? Reflect.get(api, 'browserAction');

/** Of the consent window. */
export const QUESTION_SIZE = { width: 480, height: 490 };

/**
 * The tab, or nothing if it has been closed.
 * @param {number} id
 */
export function tabById(id) {
  return api.tabs.get(id).catch(() => undefined);
}

/**
 * Shows a tab and gives its window the focus.
 * @param {number} id
 */
export async function bringForward(id) {
  const tab = await api.tabs.update(id, { active: true });
  if (tab) await api.windows.update(tab.windowId, { focused: true });
}

/**
 * Whether a tab is its window's only one, or in a window without a tab strip. Moving it would close that window.
 * @param {chrome.tabs.Tab} tab
 */
export async function mustStay(tab) {
  const { type, tabs = [] } = await api.windows.get(tab.windowId, { populate: true });
  return type !== 'normal' || tabs.length === 1;
}

/** @param {string | undefined} url */
export function originOf(url) {
  return URL.canParse(url ?? '') ? new URL(url ?? '').origin : 'null';
}
