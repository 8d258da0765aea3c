import assert from 'node:assert/strict';
import test from 'node:test';
import fc from 'fast-check';
import { codeTextOf, drawnTextOf } from '../../src/page/library/see/spacing.js';
import { layOutTable, plainTextOf } from '../../src/page/library/see/tables.js';
import { render } from './dom.mjs';

/** Takes all text as seen, which only a browser can judge. */
const legibility = { inRunningText: (text) => text };
const KEPT = 'style="white-space-collapse:preserve"';
const CODE = 'style="white-space-collapse:preserve;text-wrap-mode:nowrap"';

const TEXTS = [
  ['white space collapses', '<div id=it>  a \n <b> b</b>  </div>', 'a b'],
  ['each block is a line', '<div id=it><p>a</p><div><p>b</p></div>c</div>', 'a\nb\nc'],
  ['a line break in an empty block is a blank line', '<div id=it><p>a</p><p><br></p><p>b</p></div>', 'a\n\nb'],
  ['kept indentation stays', `<div id=it ${KEPT}>if a:\n\t<b>b</b>  c\n</div>`, 'if a:\n\tb  c'],
  ['breaks may be kept without spaces', '<div id=it style="white-space-collapse:preserve-breaks">a   b\n  c</div>', 'a b\nc'],
  ['no-break spaces indent code', '<div id=it style="font-family:monospace"><div>a</div><div>&nbsp;b</div></div>', 'a\n b'],
  ['one no-break space in prose only joins words', '<div id=it>&nbsp;5&nbsp;kg</div>', '5 kg'],
  ['line numbers are left out', '<div id=it><div><span style="user-select:none">1</span>a</div></div>', 'a'],
  ['a number in code that cannot be selected is no line number', '<div id=it style="user-select:none">a = <span style="user-select:none">1</span></div>', 'a = 1'],
  ['hidden text is left out', '<div id=it>a<i hidden>b</i><i style="visibility:hidden">c</i><script>d</script></div>', 'a'],
];

for (const [rule, html, text] of TEXTS) test(rule, async () => assert.equal(drawnTextOf(await render(html), legibility), text));

test('only lines that keep their spaces and do not wrap are code', async () => {
  assert.equal(codeTextOf(await render(`<div id=it ${CODE}><div>a</div><div>  b</div></div>`), legibility), 'a\n  b');
  assert.equal(codeTextOf(await render(`<div id=it ${KEPT}><div>a</div><div>  b</div></div>`), legibility), null);
});

test('code reads back exactly, however it is divided into spans', async () => {
  const line = fc.string({ unit: fc.constantFrom('x', '=', 'é', ' ', ' ', '\t'), maxLength: 8 }).map((text) => text.trimEnd());
  const code = fc.array(line, { maxLength: 5 }).map((lines) => ['first', ...lines, 'last'].join('\n'));
  await fc.assert(
    fc.asyncProperty(code, fc.integer({ min: 1, max: 9 }), async (text, length) => {
      const spans = text.match(new RegExp(`.{1,${length}}`, 'gs')).map((piece) => `<span>${piece}</span>`);
      assert.equal(drawnTextOf(await render(`<div id=it ${KEPT}>${spans.join('')}</div>`), legibility), text);
    }),
    { numRuns: 60 },
  );
});

test('a cell gives its fields and images as text', async () => {
  assert.equal(plainTextOf(await render('<div id=it><input type=checkbox checked><img alt=Ada> <input value=3></div>'), legibility), '[x] Ada 3');
});

test('a spanning cell fills each place that it covers', async () => {
  const table = await render('<table id=it><tr><th rowspan=2>Town<th colspan=2>Sales<tr><th>Spring<th>Fall<tr><td>Oslo<td colspan=2>none</table>');
  const expected = { headers: ['Town', 'Sales / Spring', 'Sales / Fall'], rows: [['Oslo', 'none', 'none']] };
  assert.deepEqual(layOutTable(table, (cell) => cell.textContent), expected);
});

test('any table is laid out as a rectangle that holds each cell', async () => {
  const spans = fc.array(fc.array(fc.tuple(fc.integer({ min: 1, max: 3 }), fc.nat(3)), { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(spans, async (rows) => {
      const html = rows.map((cells, y) => `<tr>${cells.map(([wide, high], x) => `<td colspan=${wide} rowspan=${high}>${y}.${x}`).join('')}`);
      const laidOut = layOutTable(await render(`<table id=it>${html.join('')}</table>`), (cell) => cell.textContent);
      assert.ok(laidOut.rows.every((row) => row.length === laidOut.headers.length));
      rows.forEach((cells, y) => cells.forEach((_, x) => assert.ok(laidOut.rows[y].includes(`${y}.${x}`))));
    }),
    { numRuns: 40 },
  );
});
