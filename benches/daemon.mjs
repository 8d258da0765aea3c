// What tabvalet itself costs: a quick command, a session's start, and the daemon's memory.

import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

import { median, printTable, race } from './race.mjs';
import { tabvaletDaemon } from './tools.mjs';

/** A hundred tabs take a while to load. */
const LOADING_MS = 30_000;
const BETWEEN_STARTS_MS = 1500;

/**
 * @param {import('./stage.mjs').Stage} stage
 * @param {number} rounds
 */
export async function daemon(stage, rounds) {
  const { run, inSession } = tabvaletDaemon(stage);
  const start = async (/** @type {string} */ profile) => JSON.parse(await run('session', 'start', '--profile', profile, '--json')).session_id;
  const { pid } = JSON.parse(await run('status', '--json'));
  const megabytes = () => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  const form = stage.server.url('core/contact.html');
  const one = await stage.chromium([form]);

  await run('session', 'stop', await start(one.profile));
  const [version, status] = await race(rounds * 4, [() => run('--version'), () => run('status')]);
  const rows = [['`--version`, ms', version.ms], ['`status`, ms', status.ms], ['Daemon, connected and idle, MB', megabytes()]];

  for (let count = 0; count < 8; count++) {
    const session = inSession(await start(one.profile));
    for (const words of [['navigate', form], ['snapshot'], ['fill', '#first', '--value', 'Ada'], ['screenshot', '--out', 'page.png']]) await session(...words);
  }
  rows.push(['Daemon with 8 sessions at work, MB', megabytes()]);
  await run('session', 'stop', '--all');

  const hundred = await stage.chromium(Array.from({ length: 100 }, (_, index) => `${form}?${index}`));
  await sleep(LOADING_MS);
  const times = new Map([one, hundred].map(({ profile }) => [profile, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [profile, own] of times) {
      await sleep(BETWEEN_STARTS_MS);
      const began = performance.now();
      const id = await start(profile);
      if (round > 0) own.push(performance.now() - began);
      await run('session', 'stop', id);
    }
  }
  const [besideOne, besideHundred] = [...times.values()].map(median);
  printTable(['tabvalet', ''], [...rows, ['`session start` beside 1 tab, ms', besideOne], ['`session start` beside 100 tabs, ms', besideHundred]]);
}
