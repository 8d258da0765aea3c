// The options page: the person's policies.

import { api } from '../api.js';
import { changeSettings, readSettings } from '../settings.js';
import { bindSettings, fill, find, stamp } from './page.js';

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
  await bindSettings(({ disabled_verbs }) => {
    for (const { verb, box } of boxes) box.checked = !disabled_verbs.includes(verb);
  });
  document.title = 'tabvalet settings';
}

start();
