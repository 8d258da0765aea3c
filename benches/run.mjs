// Benchmarks whole commands of tabvalet and its peers; scripts/bench runs it. docs/performance.md has the method.

import { parseArgs } from 'node:util';

import { commands } from './commands.mjs';
import { daemon } from './daemon.mjs';
import { pages, scaling } from './pages.mjs';
import { Stage } from './stage.mjs';
import { tasks } from './tasks/run.mjs';
import { startPeers, startTabvalet } from './tools.mjs';
import { traps } from './traps.mjs';
import { unseen } from './unseen.mjs';

const PARTS = ['tasks', 'commands', 'pages', 'traps', 'scaling', 'firefox', 'unseen', 'daemon'];
const QUICK_ROUNDS = 15;
const SLOW_ROUNDS = 9;

const { values, positionals } = parseArgs({ options: { 'no-peers': { type: 'boolean' } }, allowPositionals: true });
if (positionals.some((part) => !PARTS.includes(part))) {
  console.error(`Usage: scripts/bench [--no-peers] [${PARTS.join('|')}]...`);
  process.exit(1);
}
const wants = (/** @type {string[]} */ ...parts) => positionals.length === 0 || parts.some((part) => positionals.includes(part));

if (wants('tasks', 'commands', 'pages', 'traps')) {
  await Stage.with(async (stage) => {
    const chromium = await stage.chromium();
    // In this order, because agent-browser goes over to any tab that opens after it has connected.
    const tools = [await startTabvalet(stage, chromium), ...(values['no-peers'] ? [] : await startPeers(stage, chromium))];
    if (wants('tasks')) await tasks(stage, tools);
    if (wants('commands')) await commands(stage, tools, QUICK_ROUNDS);
    if (wants('pages')) await pages(stage, tools, SLOW_ROUNDS);
    if (wants('traps')) await traps(stage, tools);
  });
}
if (wants('tasks')) {
  console.log('\nIn Firefox:');
  await Stage.with(async (stage) => tasks(stage, [await startTabvalet(stage, await stage.firefox())]));
}
if (wants('scaling')) {
  await Stage.with(async (stage) => scaling(stage, [await startTabvalet(stage, await stage.chromium())], SLOW_ROUNDS));
}
if (wants('firefox')) {
  await Stage.with(async (stage) => {
    const tools = [{ ...(await startTabvalet(stage, await stage.firefox())), name: 'tabvalet in Firefox' }];
    await commands(stage, tools, QUICK_ROUNDS);
    await pages(stage, tools, SLOW_ROUNDS);
    await traps(stage, tools);
  });
}
for (const browser of wants('unseen') ? ['chromium', 'firefox'] : []) {
  await Stage.with(async (stage) => unseen(stage, { ...(await startTabvalet(stage, await stage[browser]())), name: browser }, QUICK_ROUNDS));
}
if (wants('daemon')) await Stage.with((stage) => daemon(stage, QUICK_ROUNDS));
