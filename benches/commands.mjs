// The everyday commands, on a small form.

import assert from 'node:assert';
import { join } from 'node:path';

import { printTable, race } from './race.mjs';

/** @typedef {import('./tools.mjs').Tool} Tool */

const FIELDS = ['first', 'last', 'email', 'phone', 'company', 'street', 'city', 'postcode', 'country', 'note'];

/**
 * @param {import('./stage.mjs').Stage} stage
 * @param {Tool[]} tools tabvalet first
 * @param {number} rounds
 */
export async function commands(stage, tools, rounds) {
  /** @type {(string | number)[][]} */
  const rows = [];
  /** @type {(title: string, command: (tool: Tool, round: number) => Promise<string>) => Promise<void>} */
  const measure = async (title, command) => {
    const times = (await race(rounds, tools.map((tool) => (round) => command(tool, round)))).map(({ ms }) => ms);
    rows.push([title, ...times, ...(tools.length > 1 ? [(times[0] / Math.min(...times.slice(1))).toFixed(2)] : [])]);
  };
  await measure('Navigate', (tool, round) => tool.navigate(stage.server.url(`core/contact.html?${round}`)));
  await measure('Snapshot', (tool) => tool.snapshot());

  const refs = new Map();
  for (const tool of tools) {
    const lines = (await tool.snapshot()).split('\n');
    const refOf = (/** @type {string} */ control) => tool.refIn(lines.find((line) => line.includes(control)) ?? '');
    refs.set(tool, { field: refOf('textbox "First name"'), buttons: [refOf('button "Save"'), refOf('button "Preview"')] });
  }
  await measure('Fill, 15 characters', (tool, round) => tool.act('fill', refs.get(tool).field, `Ada Lovelace ${round + 10}`));
  await measure('Fill, 10,000 characters', (tool, round) => tool.act('fill', refs.get(tool).field, `${round % 10}123456789`.repeat(1000)));
  // Two buttons in turn, so that the pointer has to move.
  await measure('Click', (tool, round) => tool.act('click', refs.get(tool).buttons[round % 2]));
  await measure('Screenshot', (tool) => tool.screenshot(join(stage.home, `${tool.name}.png`)));
  await measure('Ten fields in one command', (tool, round) => tool.fillAll(FIELDS.map((id) => [`#${id}`, `${id} ${round}`])));

  for (const tool of tools) await tool.act('click', '#send');
  const seen = `${rounds + 1} clicks; ${FIELDS.map((id) => `${id} ${rounds}`).join()}`;
  assert.deepEqual(stage.server.takeReports(), tools.map(() => seen), 'a tool was timed for work that the page did not see');
  printTable(['Milliseconds', ...tools.map(({ name }) => name), ...(tools.length > 1 ? ['To the faster peer'] : [])], rows);
}
