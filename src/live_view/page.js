// The live view's page. It asks the daemon how things stand, draws that, and asks again.

import { drawRows, fill, find } from '../../extension-lite/ui/dom.js';

/**
 * `verbs/watch.rs` says what these mean.
 * @typedef {{ subject: string, failure: string | null, effect: string | null }} Ending
 * @typedef {{ number: number, at_ms: number, verb: string, ending: Ending | null }} Command
 * @typedef {{ tab: number, is_current: boolean, is_borrowed: boolean, can_be_taken_back: boolean, url: string,
 *   remark: string, digest: string | null, png: string | null }} WatchedTab
 * @typedef {{ session: string, name: string | null, browser: string, paused: boolean, can_be_paused: boolean,
 *   tabs: WatchedTab[], sites: string[], commands: Command[] }} Watched
 * @typedef {{ sessions?: Watched[], is_person?: boolean, stopped?: boolean, trouble?: string, ended?: string }} Overview
 */

const POLL_EVERY_MS = 250;
const RETRY_AFTER_MS = 2000;
const TROUBLE_SHOWN_FOR_MS = 4000;

// The secret leaves the address bar, where a shared screen would show it, and still outlasts a reload.
if (location.hash) sessionStorage.setItem('secret', location.hash.slice(1));
history.replaceState(null, '', location.pathname);
addEventListener('hashchange', () => location.reload());

/** The buttons that were pressed since the last request. @type {object[]} */
const presses = [];
/** The pictures on the page, as URLs, by digest. @type {Map<string, string>} */
let pictures = new Map();
let troubledAt = 0;
let wake = () => {};

/**
 * @param {HTMLElement} button
 * @param {object} press
 */
function bind(button, press) {
  button.onclick = () => {
    presses.push(press);
    wake();
  };
}

/**
 * @param {HTMLElement} row
 * @param {WatchedTab} watched
 * @param {string} session
 */
function drawTab(row, { tab, is_current, is_borrowed, can_be_taken_back, url, remark, digest }, session) {
  row.classList.toggle('current', is_current);
  const terms = [is_borrowed ? 'Lent by the person' : 'The agent’s own', is_current && 'current tab'].filter(Boolean).join(' · ');
  fill(row, { url: url || `Tab ${tab}`, terms, remark });
  const [image, picture] = [find('img', HTMLImageElement, row), pictures.get(digest ?? '')];
  image.hidden = digest === null;
  if (digest === null) image.removeAttribute('src');
  else if (picture && image.dataset.digest !== digest) image.src = picture;
  image.dataset.digest = picture ? String(digest) : '';
  const button = find('button', HTMLElement, row);
  button.hidden = !can_be_taken_back;
  bind(button, { button: 'take_back_tab', session, tab });
}

/**
 * @param {HTMLElement} row
 * @param {Command} command
 */
function drawCommand(row, { number, at_ms, verb, ending }) {
  const ended = ending?.effect === 'unknown' ? 'effect unknown' : (ending?.failure ?? 'done').replaceAll('_', ' ');
  fill(row, { when: new Date(at_ms).toLocaleTimeString(), verb, subject: ending?.subject ?? '', outcome: ending ? ended : 'running' });
  find('.outcome', Element, row).classList.toggle('failed', Boolean(ending?.failure));
  row.style.order = String(-number);
}

/**
 * @param {HTMLElement} row
 * @param {Watched} watched
 * @param {boolean} isPerson
 */
function drawSession(row, { session, name, browser, paused, can_be_paused, tabs, sites, commands }, isPerson) {
  const pausedState = isPerson ? 'paused' : 'paused until the person resumes it in their browser';
  fill(row, {
    name: name ? `“${name}”` : 'Unnamed agent',
    state: `Session ${session} · ${browser} · ${paused ? pausedState : 'running'}`,
    pause: !can_be_paused || (paused && !isPerson) ? '' : paused ? 'Resume' : 'Pause',
  });
  bind(find('[data-text=pause]', HTMLElement, row), { button: paused ? 'resume' : 'pause', session });
  drawRows(find('.tabs', Element, row), 'tab', new Map(tabs.map((tab) => [String(tab.tab), tab])), (line, tab) => drawTab(line, tab, session));
  drawRows(find('.sites', Element, row), 'site', new Map(sites.map((site) => [site, site])), (line, site) => {
    fill(line, { site });
    bind(find('button', HTMLElement, line), { button: 'take_back_site', session, site });
  });
  drawRows(find('ol', Element, row), 'command', new Map(commands.map((command) => [String(command.number), command])), drawCommand);
}

/** @param {Watched[]} sessions */
function keepPictures(sessions) {
  const earlier = pictures;
  pictures = new Map();
  for (const { digest, png } of sessions.flatMap(({ tabs }) => tabs)) {
    const picture = png ? `data:image/png;base64,${png.replaceAll('-', '+').replaceAll('_', '/')}` : earlier.get(digest ?? '');
    if (digest && picture) pictures.set(digest, picture);
  }
}

/** @param {Overview} overview */
function statusOf({ sessions, stopped, ended }) {
  if (ended) return ended;
  if (!sessions) return 'Trying again';
  if (stopped) return 'Stopped: no agent can start until you press Resume in the toolbar popup';
  return ['No agent is at work', '1 agent at work'][sessions.length] ?? `${sessions.length} agents at work`;
}

/** @param {Overview} overview */
function draw(overview) {
  const { sessions = [], is_person = false, stopped, trouble } = overview;
  if (trouble) troubledAt = Date.now();
  if (trouble || Date.now() - troubledAt > TROUBLE_SHOWN_FOR_MS) fill(document, { trouble: trouble ?? '' });
  fill(document, { status: statusOf(overview), stop: !overview.sessions || stopped ? '' : is_person ? 'Stop all' : 'Stop' });
  keepPictures(sessions);
  drawRows(find('#sessions', Element), 'session', new Map(sessions.map((watched) => [watched.session, watched])), (row, watched) =>
    drawSession(row, watched, is_person),
  );
  document.title = `Live view: ${statusOf(overview)} – tabvalet`;
}

/** @returns {Promise<Overview>} */
async function poll() {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem('secret')}` };
  const body = JSON.stringify({ known: [...pictures.keys()], press: presses.shift() });
  try {
    return await (await fetch(location.pathname, { method: 'POST', headers, body })).json();
  } catch {
    return { trouble: 'tabvalet does not answer. If it has been restarted, this link no longer works.' };
  }
}

/** A tab that an agent holds has tabvalet's hooks, one of which answers this event. A redirect can bring it here. */
function isInAgentsTab() {
  return !performance.dispatchEvent(new CustomEvent('tabvalet-elements-hooked', { cancelable: true }));
}

async function run() {
  bind(find('[data-text=stop]', HTMLElement), { button: 'stop_all' });
  addEventListener('visibilitychange', () => wake());
  for (;;) {
    // A page that no one sees asks for no pictures.
    const overview = isInAgentsTab() ? { ended: 'An agent’s tab cannot show the live view.' } : document.hidden ? null : await poll();
    if (overview) draw(overview);
    if (overview?.ended) return;
    if (presses.length > 0 && overview) continue;
    await new Promise((resolve) => {
      wake = () => resolve(null);
      setTimeout(resolve, overview?.sessions ? POLL_EVERY_MS : RETRY_AFTER_MS);
    });
  }
}

run();
