// What the daemon says that its sessions hold, and the toolbar badge that marks those tabs.

import { api, toolbar } from '../api.js';

const BADGES = {
  owned: { text: 'AI', color: '#3b5bdb', title: 'An agent holds this tab' },
  lent: { text: 'lent', color: '#b4530a', title: 'You have lent this tab to an agent' },
  paused: { text: 'II', color: '#5c6370', title: 'The agent that holds this tab is paused' },
};

/** @type {SessionView[]} */
let sessions = [];

export function currentSessions() {
  return sessions;
}

export function agentWindows() {
  return sessions.map(({ window }) => window);
}

/** @param {number} id */
export function holderOf(id) {
  for (const session of sessions) {
    const held = session.tabs.find(({ tab }) => tab === id);
    if (held) return { session, held };
  }
  return undefined;
}

/** @param {SessionView[]} latest */
export function showSessions(latest) {
  const tabs = new Set([...sessions, ...latest].flatMap((session) => session.tabs.map(({ tab }) => tab)));
  sessions = latest;
  tabs.forEach(paintBadge);
}

/** @param {number} tabId */
async function paintBadge(tabId) {
  const hold = holderOf(tabId);
  const badge = hold && BADGES[hold.session.paused ? 'paused' : hold.held.loan ? 'lent' : 'owned'];
  // Any of these fails if the tab has closed, and its badge with it.
  await Promise.allSettled([
    // Null, unlike '', lets the badge of the whole browser show.
    toolbar.setBadgeText({ tabId, text: badge?.text ?? /** @type {never} */ (null) }),
    toolbar.setTitle({ tabId, title: badge?.title ?? 'tabvalet' }),
    badge && toolbar.setBadgeBackgroundColor({ tabId, color: badge.color }),
  ]);
}

/** @param {boolean} stopped */
export async function showStopped(stopped) {
  await toolbar.setBadgeBackgroundColor({ color: '#c92a2a' });
  await toolbar.setBadgeText({ text: stopped ? 'off' : '' });
}

// A navigation clears the tab's badge.
api.tabs.onUpdated.addListener((id, { status }) => {
  if (status && holderOf(id)) paintBadge(id);
});
