// Timing whole commands against each other.

import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Runs the commands in alternation, after one round that is not counted. Each round starts with another of them.
 * @param {number} rounds
 * @param {((round: number) => Promise<string>)[]} commands
 * @param {number} restMs lets what one command left running finish outside the next one's time
 * @returns {Promise<{ ms: number, output: string }[]>} each one's median time and last output
 */
export async function race(rounds, commands, restMs = 100) {
  const runs = commands.map((command) => ({ command, times: /** @type {number[]} */ ([]), output: '' }));
  for (let round = 0; round <= rounds; round++) {
    const first = round % runs.length;
    for (const run of [...runs.slice(first), ...runs.slice(0, first)]) {
      await sleep(restMs);
      const start = performance.now();
      run.output = await run.command(round);
      if (round > 0) run.times.push(performance.now() - start);
    }
  }
  return runs.map(({ times, output }) => ({ ms: median(times), output }));
}

/**
 * @param {number[]} values
 * @returns {number}
 */
export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/**
 * Prints a Markdown table, as docs/performance.md has them.
 * @param {string[]} header
 * @param {(string | number)[][]} rows
 */
export function printTable(header, rows) {
  const shown = (/** @type {string | number} */ cell) =>
    typeof cell === 'number' ? cell.toLocaleString('en', { maximumFractionDigits: cell < 20 ? 1 : 0 }) : cell;
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.map(shown).join(' | ')} |`);
  console.log(`\n${lines.join('\n')}`);
}
