// The same input in a tab that shows, in a hidden tab and in a minimised window.

import { printTable, race } from './race.mjs';

/**
 * @param {import('./stage.mjs').Stage} stage
 * @param {import('./tools.mjs').Tool} tabvalet
 * @param {number} rounds
 */
export async function unseen(stage, tabvalet, rounds) {
  const tab = String(JSON.parse(await tabvalet.run('tab', 'list', '--json')).tabs[0].tab_id);
  const run = (/** @type {string[]} */ ...words) => tabvalet.run(...words, '--tab-id', tab);
  const form = stage.server.url('core/contact.html');
  /** @type {(string | number)[][]} */
  const rows = [];
  const measure = async (/** @type {string} */ title) => {
    const [arrive] = await race(rounds, [() => run('batch', `navigate ${form}`, 'click text=Save')]);
    const acts = await race(rounds, [(round) => run('fill', '#first', '--value', `Ada ${round}`), () => run('click', 'text=Save')]);
    rows.push([title, ...[...acts, arrive].map(({ ms }) => ms)]);
  };
  await measure('Shown');
  await tabvalet.run('tab', 'create', stage.server.url('core/form.html?in-front'));
  await measure('Hidden tab');
  await tabvalet.run('tab', 'select', tab);
  await stage.minimise('Contact');
  await measure('Minimised window');
  printTable([`${tabvalet.name}, milliseconds`, 'Fill', 'Click', 'Navigate and click'], rows);
}
