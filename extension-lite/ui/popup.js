// The toolbar popup: who holds what, and the means to stop them.

import { api, tabById } from '../api.js';
import { changeSettings, readSettings } from '../settings.js';
import { drawDenials } from './denials.js';
import { drawRows, duration, fill, find } from './dom.js';
import { background, bindSettings } from './page.js';

const REFRESH_MS = 500;

const TERMS_OF_SITE = {
  full: 'Signed in as you',
  confirm: 'Signed in as you · asks before each action',
  look: 'Signed in as you · look only',
};

/**
 * @param {HTMLElement} row
 * @param {HeldTab} held
 */
async function drawTab(row, { tab: id, since_ms, loan }) {
  find('button', HTMLElement, row).onclick = () => background('take_back', { tab: id });
  const terms = loan
    ? `${loan.read_only ? 'Lent to read' : 'Lent'} · ${duration(loan.until_ms - Date.now())} left`
    : `Opened ${duration(Date.now() - since_ms)} ago`;
  fill(row, { terms, title: (await tabById(id))?.title || 'Untitled' });
}

/**
 * @param {HTMLElement} row
 * @param {SessionView} view
 * @param {number | undefined} questionWindow
 */
function drawSession(row, { session, name, since_ms, paused, trouble, tabs, sites }, questionWindow) {
  fill(row, {
    name: name ? `“${name}”` : 'Unnamed agent',
    state: `Session ${session} · ${paused ? 'paused' : `running for ${duration(Date.now() - since_ms)}`}`,
    pause: paused ? 'Resume' : 'Pause',
    trouble: trouble ?? '',
    question: questionWindow === undefined ? '' : 'It is waiting for you: show its request',
  });
  find('[data-text=pause]', HTMLElement, row).onclick = () => background('pause', { session, paused: !paused });
  find('[data-text=question]', HTMLElement, row).onclick = () =>
    api.windows.update(Number(questionWindow), { focused: true });
  drawRows(find('.tabs', Element, row), 'tab', new Map(tabs.map((held) => [String(held.tab), held])), drawTab);
  drawRows(find('.sites', Element, row), 'site', new Map(sites.map((lent) => [lent.site, lent])), (line, { site, access }) => {
    fill(line, { site, terms: TERMS_OF_SITE[access] });
    const onclick = () => background('take_back_site', { session, site });
    Object.assign(find('button', HTMLElement, line), { onclick, ariaLabel: `Take back ${site}` });
  });
}

/**
 * @param {HTMLElement} row
 * @param {ServerView} server
 */
function drawServer(row, { id, address, connected }) {
  fill(row, { address, state: connected ? 'Its agents can work here' : 'Reconnecting' });
  find('button', HTMLElement, row).onclick = () => background('disconnect', { server: id });
}

/** @param {Activity[]} activity oldest first */
function drawActivity(activity) {
  const entries = new Map(activity.toReversed().map((entry, position) => [String(position), entry]));
  drawRows(find('#activity ol', Element), 'entry', entries, (row, { at_ms, session, verb, outcome }) => {
    fill(row, { when: new Date(at_ms).toLocaleTimeString(), verb, outcome: `${outcome} · ${session}` });
  });
}

/**
 * @param {Overview} overview
 * @param {boolean} stopped
 */
function statusOf({ linked, sessions }, stopped) {
  if (stopped) return 'Stopped: no agent can start';
  if (!linked) return 'No agent is connected';
  return ['No agent is at work', '1 agent at work'][sessions.length] ?? `${sessions.length} agents at work`;
}

async function refresh() {
  /** @type {[Overview, import('../settings.js').Settings]} */
  const [overview, settings] = await Promise.all([background('overview'), readSettings()]);
  const { stopped, activity } = settings;
  fill(document, { status: statusOf(overview, stopped), stop: stopped ? 'Resume' : 'Stop all' });
  fill(document, { unlinked: overview.linked ? '' : 'These need tabvalet to be connected: run “tabvalet setup”.' });
  for (const id of ['#watch', '#capture']) find(id, HTMLButtonElement).disabled = !overview.linked;
  const stop = find('#stop', HTMLElement);
  stop.className = stopped ? 'primary' : 'danger';
  stop.onclick = () => changeSettings({ stopped: !stopped });

  const sessions = new Map(overview.sessions.map((view) => [view.session, view]));
  drawRows(find('#sessions', Element), 'session', sessions, (row, view) => {
    drawSession(row, view, overview.asking.find(({ session }) => session === view.session)?.window);
  });
  drawDenials(settings);
  drawRows(find('#servers', Element), 'server', new Map(overview.servers.map((view) => [view.id, view])), drawServer);
  find('#activity', HTMLElement).hidden = !activity;
  drawActivity(overview.activity);
  document.title = `tabvalet: ${statusOf(overview, stopped)}`;
}

find('#options', HTMLElement).onclick = () => api.runtime.openOptionsPage().then(close);
find('#watch', HTMLElement).onclick = () => background('watch').then(close);
find('#capture', HTMLElement).onclick = async () => {
  const [tab] = await api.tabs.query({ active: true, currentWindow: true });
  await background('open_capture', { tab: tab.id });
  close();
};
bindSettings(refresh);
setInterval(refresh, REFRESH_MS);
