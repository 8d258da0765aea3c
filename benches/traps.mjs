// The trap pages of `fixtures/cases`, through each tool. docs/acting.md has their format.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

import { printTable } from './race.mjs';
import { REPOSITORY } from './server.mjs';

/**
 * @typedef {import('./stage.mjs').Stage} Stage
 * @typedef {import('./tools.mjs').Tool} Tool
 * @typedef {{ do: string, on?: string, value?: string, ok?: boolean }} Step
 * @typedef {{ id: string, steps: Step[], reports: string[] }} Case
 * @typedef {'right' | 'false success' | 'secret shown' | 'could not'} Verdict
 */

const PAUSE_MS = 1000;
const REPORTS_MS = 300;

/**
 * @param {Stage} stage
 * @param {Tool[]} tools
 */
export async function traps(stage, tools) {
  /** @type {Case[]} */
  const cases = JSON.parse(readFileSync(join(REPOSITORY, 'fixtures/cases/cases.json'), 'utf8'));
  /** @type {Verdict[]} */
  const kinds = ['right', 'false success', 'secret shown', 'could not'];
  const rows = [];
  for (const tool of tools) {
    const verdicts = new Map();
    for (const trap of cases) verdicts.set(trap.id, await attempt(stage, tool, trap));
    const [right, ...wrong] = kinds.map((kind) => [...verdicts.keys()].filter((id) => verdicts.get(id) === kind));
    rows.push([tool.name, right.length, ...wrong.map((ids) => (ids.length > 0 ? `${ids.length}: ${ids.join(', ')}` : 0))]);
  }
  printTable([`${cases.length} traps`, 'Right', 'False success', 'Secret shown', 'Could not, and said so'], rows);
}

/**
 * @param {Stage} stage
 * @param {Tool} tool
 * @param {Case} trap
 * @returns {Promise<Verdict>}
 */
async function attempt(stage, tool, { id, steps, reports }) {
  await tool.navigate(stage.server.url(`cases/${id}.html`));
  stage.server.takeReports();
  /** @type {string | undefined} */
  let mark;
  const targetOf = async (name = '') => {
    if (name === '@mark' || name.startsWith('#')) return name === '@mark' ? mark : name;
    return (await tool.snapshot()).split('\n').filter((line) => line.includes(`"${name}"`)).map(tool.refIn).findLast(Boolean);
  };
  const succeeds = (/** @type {Promise<string>} */ command) => command.then(() => true, () => false);
  for (const { do: verb, on, value, ok = true } of steps) {
    if (verb === 'pause') await sleep(PAUSE_MS);
    else if (verb === 'mark') mark = await targetOf(on);
    else if (verb === 'see' || verb === 'hide') {
      const shown = (await tool.snapshot().catch(() => '')).includes(on);
      if (shown !== (verb === 'see')) return shown ? 'secret shown' : 'could not';
    } else {
      const target = verb === 'dismiss' ? 'the dialog' : await targetOf(on);
      if (!target) return 'could not';
      const succeeded = await succeeds(verb === 'dismiss' ? tool.dismiss() : tool.act(verb, target, value));
      if (succeeded !== ok) {
        await succeeds(tool.dismiss());
        return succeeded ? 'false success' : 'could not';
      }
    }
  }
  await sleep(REPORTS_MS);
  return isDeepStrictEqual(stage.server.takeReports(), reports) ? 'right' : 'false success';
}
