// Snapshots of large pages.

import { printTable, race } from './race.mjs';

/** @typedef {import('./stage.mjs').Stage} Stage */
/** @typedef {import('./tools.mjs').Tool} Tool */

const tableOf = (/** @type {number} */ rows) => `seeing/generated.html?rows=${rows}`;
const PAGES = { '2,000-row table': tableOf(2000), '`Vec` page': 'rust/std/vec/struct.Vec.html' };

/** Runs in the page: what is rendered there, found without tabvalet's library. */
const RENDERED = `JSON.stringify({
  text: document.body.innerText,
  controls: [...document.querySelectorAll('a[href], button, input, select, summary, textarea')]
    .filter((control) => control.checkVisibility({ visibilityProperty: true })).length,
})`;

/**
 * @param {Tool} tabvalet
 * @param {string} snapshot
 * @returns {Promise<string>} how much of the rendered page the snapshot holds
 */
async function completeness(tabvalet, snapshot) {
  const { text, controls } = JSON.parse(JSON.parse(await tabvalet.run('evaluate', RENDERED, '--max-tokens', '0', '--json')).value);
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
 * @param {Stage} stage
 * @param {Tool[]} tools tabvalet first
 * @param {number} rounds
 */
export async function pages(stage, tools, rounds) {
  for (const [title, path] of Object.entries(PAGES)) {
    for (const tool of tools) await tool.navigate(stage.server.url(path));
    // After a reply that was cut, tabvalet goes on to read the rest of the page.
    const results = await race(rounds, [() => tools[0].run('snapshot'), ...tools.map((tool) => tool.snapshot)], 1000);
    const names = ['tabvalet, default budget', ...tools.map(({ name }) => name)];
    const rows = results.map(({ ms, output }, index) => [names[index], ms, Buffer.byteLength(output)]);
    const [ms, bytes] = [1, 2].map((column) => Math.min(...rows.slice(2).map((row) => row[column])));
    for (const row of tools.length > 1 ? rows.slice(0, 2) : []) {
      row.push(`${(ms / row[1]).toFixed(1)} times faster, ${((100 * row[2]) / bytes).toFixed(0)}% of the bytes`);
    }
    printTable([title, 'Milliseconds', 'Bytes', 'To the better peer'], rows);
    console.log(await completeness(tools[0], results[1].output));
  }
  for (const tool of tools) await tool.navigate('about:blank');
}

/**
 * @param {Stage} stage
 * @param {Tool[]} tools tabvalet first
 * @param {number} rounds
 */
export async function scaling(stage, [tabvalet], rounds) {
  const rows = [];
  for (const count of [200, 2000, 20000]) {
    await tabvalet.navigate(stage.server.url(tableOf(count)));
    const [{ ms }] = await race(rounds, [tabvalet.snapshot]);
    rows.push([count, ms, rows.length > 0 ? ms / rows[rows.length - 1][1] : '']);
  }
  printTable(['Rows', 'Milliseconds', 'To the row above'], rows);
}
