// Times whole `snapshot` commands of tabvalet and its peers on large pages. docs/performance.md has the method.
// Usage: node benches/snapshot.mjs [--rounds N] [--no-peers] [--page PATH]...

import { parseArgs } from 'node:util';

import { onStage } from './stage.mjs';
import { installPeers, startAgentBrowser, startPlaywright, startTabvalet } from './tools.mjs';

/** @typedef {import('./tools.mjs').Tool} Tool */

const tableOf = (/** @type {number} */ rows) => `seeing/generated.html?rows=${rows}`;
const PAGES = [tableOf(2000), 'rust/std/vec/struct.Vec.html'];

/** Runs in the page: what is rendered there, found without tabvalet's library. */
const RENDERED = `JSON.stringify({
  text: document.body.innerText,
  controls: [...document.querySelectorAll('a[href], button, input, select, summary, textarea')]
    .filter((control) => control.checkVisibility({ visibilityProperty: true })).length,
})`;

const { values: options } = parseArgs({
  options: { rounds: { type: 'string', default: '5' }, 'no-peers': { type: 'boolean' }, page: { type: 'string', multiple: true } },
});

/**
 * Runs the commands in alternation, after one round that is not counted.
 * @param {(() => Promise<string>)[]} commands
 * @returns {Promise<{ ms: number, bytes: number, output: string }[]>} each one's median time and last output
 */
async function race(commands) {
  const runs = commands.map(() => ({ times: /** @type {number[]} */ ([]), output: '' }));
  for (let round = 0; round <= Number(options.rounds); round++) {
    for (const [index, command] of commands.entries()) {
      const start = performance.now();
      runs[index].output = await command();
      if (round > 0) runs[index].times.push(performance.now() - start);
    }
  }
  const median = (/** @type {number[]} */ times) => times.sort((a, b) => a - b)[times.length >> 1];
  return runs.map(({ times, output }) => ({ ms: Math.round(median(times)), bytes: Buffer.byteLength(output), output }));
}

/**
 * @param {Tool} tabvalet
 * @param {string} snapshot
 * @returns {Promise<string>} how much of the rendered page the snapshot holds
 */
async function completeness(tabvalet, snapshot) {
  const { text, controls } = JSON.parse(JSON.parse(await tabvalet.run('evaluate', RENDERED, '--json')).value);
  const lines = snapshot.split('\n');
  const listed = lines.filter((line) => /^ *@e\d+ (button|checkbox|combobox|link|radio|searchbox|textbox)\b/.test(line)).length;
  // The words must come in the page's order. Only letters are compared, since a link may split a word over two lines.
  const letters = (/** @type {string} */ some) => some.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const said = lines.flatMap((line) => letters(/"(.*)"/.exec(line)?.[1] ?? '')).join('');
  const words = letters(text);
  let at = 0;
  const lost = words.filter((word) => {
    const found = said.indexOf(word, at);
    if (found >= 0) at = found + word.length;
    return found < 0;
  });
  return `${listed} controls listed of ${controls} rendered; ${lost.length} of ${words.length} words lost ${lost.slice(0, 5).join(' ')}`;
}

/**
 * @param {string} title
 * @param {string} url
 * @param {Tool[]} tools tabvalet first
 */
async function compare(title, url, tools) {
  for (const tool of tools) await tool.navigate(url);
  const results = await race(tools.map((tool) => tool.snapshot));
  const [ours, ...theirs] = results;
  const [budgeted] = await race([() => tools[0].run('snapshot')]);
  console.log(`\n${title}`);
  console.table(Object.fromEntries(results.map(({ ms, bytes }, index) => [tools[index].name, { ms, bytes }])));
  if (theirs.length > 0) {
    const least = (/** @type {'ms' | 'bytes'} */ measure) => Math.min(...theirs.map((result) => result[measure]));
    console.log(`${(least('ms') / ours.ms).toFixed(1)} times faster, at ${((100 * ours.bytes) / least('bytes')).toFixed(0)}% of the bytes`);
  }
  console.log(await completeness(tools[0], ours.output));
  console.log(`With the default budget: ${budgeted.ms} ms, ${budgeted.bytes} bytes`);
}

if (!options['no-peers']) installPeers();
await onStage(async (stage) => {
  /** @type {Tool[]} */
  const tools = [];
  try {
    for (const start of options['no-peers'] ? [startTabvalet] : [startTabvalet, startAgentBrowser, startPlaywright]) {
      tools.push(await start(stage));
    }
    for (const path of options.page ?? PAGES) await compare(path, stage.url(path), tools);
    await Promise.all(tools.splice(1).map((peer) => peer.stop()));

    const times = [];
    for (const rows of options.page ? [] : [200, 2000, 20000]) {
      await tools[0].navigate(stage.url(tableOf(rows)));
      const [{ ms }] = await race([tools[0].snapshot]);
      console.log(`${rows} rows: ${ms} ms${times.length > 0 ? `, ${(ms / times[times.length - 1]).toFixed(1)} times the last` : ''}`);
      times.push(ms);
    }
  } finally {
    await Promise.allSettled(tools.map((tool) => tool.stop()));
  }
});
