// The options page: the person's policies.

import { api } from '../api.js';
import { changeSettings, readSettings } from '../settings.js';
import { drawDenials } from './denials.js';
import { drawRows, fill, find, stamp } from './dom.js';
import { bindSettings } from './page.js';

/** @typedef {'allowed_domains' | 'denied_domains' | 'upload_folders'} ListName */

/** @type {{ name: ListName, parse: (line: string) => string | null, expected: string }[]} */
const LISTS = [
  { name: 'allowed_domains', parse: parseDomain, expected: 'a domain' },
  { name: 'denied_domains', parse: parseDomain, expected: 'a domain' },
  { name: 'upload_folders', parse: parseFolder, expected: 'a full path' },
];

/**
 * Takes a domain as people write one: bare, with `*.` in front, or as a whole address.
 * @param {string} line
 */
function parseDomain(line) {
  const address = line.includes('://') ? line : `http://${line.replace(/^\*?\./, '')}`;
  const host = URL.canParse(address) ? new URL(address).hostname.replace(/\.$/, '') : '';
  return /^([\w-]+(\.[\w-]+)*|\[.+\])$/.test(host) ? host : null;
}

/** @param {string} line */
function parseFolder(line) {
  return /^(\/|\\\\|[a-z]:[\\/])/i.test(line) ? line : null;
}

/**
 * A list with a faulty line is not saved: leaving the line out could empty an allow list, which allows everything.
 * @param {(typeof LISTS)[number]} list
 */
function saveList({ name, parse, expected }) {
  const lines = find(`#${name}`, HTMLTextAreaElement).value.split('\n').map((line) => line.trim()).filter(Boolean);
  const faulty = lines.find((line) => parse(line) === null);
  fill(document, { [name]: faulty ? `Not saved: “${faulty}” is not ${expected}.` : '' });
  if (!faulty) changeSettings({ [name]: [...new Set(lines.map(parse))] });
}

/**
 * @param {string} verb
 * @param {boolean} allowed
 */
async function allowVerb(verb, allowed) {
  const others = (await readSettings()).disabled_verbs.filter((other) => other !== verb);
  await changeSettings({ disabled_verbs: allowed ? others : [...others, verb] });
}

/**
 * @param {string} site
 * @param {string} [answer] none to forget the site
 */
async function rememberAnswer(site, answer) {
  const { sign_ins } = await readSettings();
  if (answer) Reflect.set(sign_ins, site, answer);
  else delete sign_ins[site];
  await changeSettings({ sign_ins });
}

/** @param {import('../settings.js').Settings} settings */
function drawAnswers({ sign_ins }) {
  const answers = new Map(Object.entries(sign_ins).sort().map(([site, answer]) => [site, { site, answer }]));
  fill(document, { sign_ins: answers.size ? 'Remembered answers' : 'Sites that you answer Always or Never for are listed here.' });
  drawRows(find('#sign-ins', Element), 'sign-in', answers, (row, { site, answer }) => {
    fill(row, { site });
    const list = find('select', HTMLSelectElement, row);
    Object.assign(list, { value: answer, ariaLabel: site, onchange: () => rememberAnswer(site, list.value) });
    Object.assign(find('button', HTMLElement, row), { ariaLabel: `Forget ${site}`, onclick: () => rememberAnswer(site) });
  });
}

async function start() {
  const { verbs } = /** @type {{ verbs: string[] }} */ (await api.storage.local.get({ verbs: [] }));
  const boxes = verbs.map((verb) => {
    const row = find('#verbs', Element).appendChild(stamp('verb'));
    fill(row, { verb });
    const box = find('input', HTMLInputElement, row);
    box.addEventListener('change', () => allowVerb(verb, box.checked));
    return { verb, box };
  });
  const settings = await readSettings();
  for (const list of LISTS) {
    const field = find(`#${list.name}`, HTMLTextAreaElement);
    field.value = settings[list.name].join('\n');
    field.addEventListener('input', () => saveList(list));
  }
  await bindSettings((latest) => {
    for (const { verb, box } of boxes) box.checked = !latest.disabled_verbs.includes(verb);
    drawAnswers(latest);
    drawDenials(latest);
  });
  document.title = 'tabvalet settings';
}

start();
