/** The WebExtension API, with promises, in either browser. @type {typeof chrome} */
export const api = Reflect.get(globalThis, 'browser') ?? chrome;

/** The toolbar button, which Manifest V2 knows by another name. @type {typeof chrome.action} */
export const toolbar = api.action ?? Reflect.get(api, 'browserAction');

export const NO_GROUP = -1;
const NO_SPLIT_VIEW = -1;

/** The size of the consent window. */
export const QUESTION_SIZE = { width: 480, height: 490 };

/** How long a Deny binds every agent, unless the person lifts it. */
export const DENIAL_MS = 30 * 60_000;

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
 * Whether moving a tab would upset more than itself: close its window, break up a split view (Firefox would move the
 * other half along), or close it for everyone who shares its group.
 * @param {chrome.tabs.Tab} tab
 */
export async function mustStay(tab) {
  const { type, tabs = [] } = await api.windows.get(tab.windowId, { populate: true });
  if (type !== 'normal' || tabs.length === 1 || isInSplitView(tab)) return true;
  return tab.groupId !== NO_GROUP && Boolean((await api.tabGroups.get(tab.groupId)).shared);
}

/** @param {chrome.tabs.Tab | undefined} tab */
function isInSplitView(tab) {
  return (tab?.splitViewId ?? NO_SPLIT_VIEW) !== NO_SPLIT_VIEW;
}

/**
 * @param {chrome.tabs.Tab | undefined} one
 * @param {chrome.tabs.Tab | undefined} other
 */
export function shareSplitView(one, other) {
  return isInSplitView(one) && one?.splitViewId === other?.splitViewId;
}

/** @param {string | undefined} url */
export function originOf(url) {
  return URL.canParse(url ?? '') ? new URL(url ?? '').origin : 'null';
}
