// The consent window: a loan of a tab or a sign-in, a request for help, one action, or a plain yes or no.

import { api, DENIAL_MS, mustStay, originOf, QUESTION_SIZE as SIZE, tabById } from '../api.js';
import { duration, fill, find, stamp } from './dom.js';
import { background } from './page.js';

/** How long the window must have had the focus, with no stray key or click, before its buttons work. */
const SETTLE_MS = 800;
/** The page's address stays in sight above a request for help. */
const TOOLBAR_HEIGHT = 120;
const KEYS_THAT_NAVIGATE = ['Tab', 'Shift', 'ArrowUp', 'ArrowDown'];
/** The verbs whose names would tell a person little. @type {Record<string, string>} */
const DEEDS = {
  evaluate: 'run this script',
  navigate: 'open this address',
  'navigate-back': 'go back a page',
  'navigate-forward': 'go forward a page',
  reload: 'reload the page',
  'dialog accept': 'answer OK to',
  'dialog dismiss': 'answer Cancel to',
  type: 'type into',
  press: 'press a key on',
  select: 'choose in',
  upload: 'upload files to',
  download: 'download from',
  wheel: 'scroll',
  'scroll-to': 'scroll to',
  snapshot: 'point at',
  observe: 'point at',
  'tools call': 'use this tool of the site',
};
const POINTING = {
  title: 'Show an agent what you mean',
  warning: '',
  terms: 'Click one or more things in the page, and then Done. A second click takes one away. The page gets none of these clicks.',
  yes: 'Done',
};

const id = location.hash.slice(1);
const buttons = [...document.querySelectorAll('button')];
const readOnly = find('#read-only', HTMLInputElement);
const inPlace = find('#in-place', HTMLInputElement);
const note = find('#note', HTMLTextAreaElement);

let armed = false;
let arming = 0;
/** Where the person picks the tab. @type {number | undefined} */
let picked;

/** @param {HTMLButtonElement} button */
function works(button) {
  const lacksTab = button.value === 'yes' && picked === undefined && document.querySelector('#tabs');
  return armed && !lacksTab;
}

/** @param {boolean} on */
function arm(on) {
  armed = on;
  for (const button of buttons) button.ariaDisabled = String(!works(button));
}

function startOver() {
  arm(false);
  clearTimeout(arming);
  arming = setTimeout(() => arm(document.hasFocus()), SETTLE_MS);
}

/** The window can appear while the person types or clicks, so input that was meant for something else must decide nothing. */
function ignoreStrayInput() {
  addEventListener('focus', startOver);
  addEventListener('blur', startOver);
  addEventListener('pointerdown', () => armed || startOver());
  addEventListener('keydown', (event) => {
    const operatesControl = [' ', 'Enter'].includes(event.key) && document.activeElement?.matches('button, input');
    if (armed && !event.repeat && (operatesControl || KEYS_THAT_NAVIGATE.includes(event.key))) return;
    if (operatesControl) event.preventDefault();
    startOver();
  });
  startOver();
}

/**
 * @param {LoanQuestion} question
 * @param {string} whatAllowDoes
 */
function wordingOfLoan({ reason, sites }, whatAllowDoes) {
  const where = sites.length > 1 ? 'these sites' : sites[0];
  const whatDenyDoes = where ? ` Deny keeps every agent off ${where} for ${duration(DENIAL_MS)}.` : '';
  const terms = `${whatAllowDoes} You can take it back at any time.${whatDenyDoes}`;
  return { label: reason && 'Its reason', words: reason, terms, no: 'Deny', yes: 'Allow' };
}

/**
 * @param {Question} question
 * @param {chrome.tabs.Tab | undefined} tab
 * @returns {Record<string, string>}
 */
function wording(question, tab) {
  const site = { subject: originOf(tab?.url), tab: tab?.title ?? '', warning: '' };
  switch (question.kind) {
    case 'borrow':
      return {
        ...site,
        ...wordingOfLoan(question, `For up to ${duration(question.lease_ms)} it can use this tab, signed in as you.`),
        title: question.renewal ? 'Lend this tab for longer?' : 'Lend this tab to an agent?',
      };
    case 'pick':
      return {
        ...site,
        ...wordingOfLoan(question, `For up to ${duration(question.lease_ms)} it can use that tab, signed in as you.`),
        title: 'Pick a tab to lend to an agent',
      };
    case 'sign_in':
      return {
        ...wordingOfLoan(question, 'Allow lets it read and act there as you until its session ends.'),
        title: question.sites.length > 1 ? 'Let an agent use your sign-ins?' : 'Let an agent use your sign-in?',
        subject: question.sites.join(', '),
        tab: question.from && `On its way there from ${question.from}`,
        warning: '',
      };
    case 'help':
      return {
        ...site,
        subject: originOf(tab?.url ?? question.url),
        title: 'An agent needs your help',
        warning: question.scripted
          ? 'The agent has run its own script on this site. That script could see what you type: enter no secrets here.'
          : '',
        label: 'Its request',
        words: question.prompt,
        terms: 'The agent cannot read the tab until you answer.',
        no: 'Cancel',
        yes: 'Continue',
        ...(question.pointing && POINTING),
      };
    case 'action': {
      const [subject = 'A blank page', ...around] = new Set(question.addresses.map(originOf));
      return {
        title: 'Allow this action?',
        subject,
        tab: around.length > 0 ? `In a frame of ${around.at(-1)}` : '',
        verb: DEEDS[question.verb] ?? question.verb,
        target: question.target,
        input: question.input,
        warning: '',
        label: question.words && 'In the agent’s own words',
        words: question.words,
        terms: 'Allow is for this one action.',
        no: 'Deny',
        yes: 'Allow',
      };
    }
    case 'confirm': {
      const { title, subject, detail: terms } = question;
      return { title, subject, terms, tab: '', warning: '', label: '', words: '', no: 'Deny', yes: 'Allow' };
    }
  }
}

/**
 * A request for help must stay in sight while the person works in the page: beside its window if there is room.
 * @param {chrome.tabs.Tab | undefined} tab absent in a private window, whose place is not known
 */
async function placeBesideWindow(tab) {
  const [page, own] = await Promise.all([tab && api.windows.get(tab.windowId), api.windows.getCurrent()]);
  const { left = 0, top = 0, width = screen.availWidth } = page ?? {};
  const beside = left >= SIZE.width ? left - SIZE.width : Math.min(left + width, screen.availWidth - SIZE.width);
  await api.windows.update(Number(own.id), { ...SIZE, left: beside, top: top + TOOLBAR_HEIGHT });
}

/**
 * @param {HTMLInputElement} box
 * @param {boolean} locked
 */
function lockOn(box, locked) {
  box.checked = box.disabled = locked;
}

/**
 * Lists the tabs to pick from, the one that the person used last first.
 * @param {number[]} ids
 */
async function offerTabs(ids) {
  const tabs = (await Promise.all(ids.map(tabById))).filter((tab) => tab !== undefined);
  for (const tab of tabs.sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0))) {
    const row = find('#tabs', Element).appendChild(stamp('tab'));
    fill(row, { origin: originOf(tab.url), name: tab.title ?? '' });
    const radio = find('input', HTMLInputElement, row);
    radio.addEventListener('change', () => {
      picked = tab.id;
      arm(armed);
    });
    if (tabs.length === 1) radio.click();
  }
}

/** @param {Question} question */
async function show(question) {
  const tab = 'tab' in question && question.tab !== undefined ? await api.tabs.get(question.tab) : undefined;
  const { session, name } = question.asker;
  const texts = wording(question, tab);
  const who = session ? `Session ${session}` : 'A command on this computer';
  fill(document, { ...texts, asker: name ? `${who}, “${name}” (self-declared)` : who });
  for (const part of document.querySelectorAll('[data-kinds]')) {
    if (!part.getAttribute('data-kinds')?.split(' ').includes(question.kind)) part.remove();
  }
  if (question.kind === 'action' && question.picture) {
    Object.assign(find('.deed img', HTMLImageElement), { src: `data:image/png;base64,${question.picture}`, hidden: false });
  }
  if (question.kind === 'pick') {
    lockOn(readOnly, question.read_only);
    await offerTabs(question.tabs);
  }
  if (tab && question.kind === 'borrow') {
    lockOn(readOnly, question.read_only);
    lockOn(inPlace, question.renewal || (await mustStay(tab)));
  }
  const countDown = () => fill(document, { countdown: `Expires in ${duration(question.until_ms - Date.now())}` });
  countDown();
  setInterval(countDown, 1000);

  for (const button of buttons) {
    button.addEventListener('click', () => {
      const terms = { tab: picked, read_only: readOnly.checked, in_place: inPlace.checked, note: note.value };
      const reply = { answer: button.value, choice: button.dataset.choice, ...terms };
      if (works(button)) background('answer', { id, reply });
    });
  }
  if (question.kind === 'help') arm(true);
  else ignoreStrayInput();
  document.body.hidden = false;
  find('main', HTMLElement).focus();
  // Some window managers place windows themselves and refuse.
  if (question.kind === 'help') await placeBesideWindow(tab).catch(() => {});
  document.title = `${texts.title} – tabvalet`;
}

background('question', { id }).then((question) => (question ? show(question) : close()));
