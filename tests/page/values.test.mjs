import assert from 'node:assert/strict';
import test from 'node:test';
import fc from 'fast-check';
import { amountOf, editorLinesOf, editorShows, keepsContent, UNDRAWN } from '../../src/page/library/act/values.js';
import { render } from './dom.mjs';

const REFORMATTED = [
  ['4111111111111111', '4111 1111 1111 1111'],
  ['555-010-9999', '(555) 010 9999'],
  ['1234.5', '$1,234.50'],
  ['1234.5', '1.234,50 €'],
  ['AB12CD', 'AB-12-CD'],
  ['5550109999', '+1 (555) 010-9999'],
  [' Ada ', 'Ada'],
];

const CHANGED = [
  ['12.50', '1250'],
  ['1250', '12.50'],
  ['-5', '5'],
  ['Ada Lovelace', 'AdaLovelace'],
  ['a.b@example.com', 'ab@example.com'],
  ['ada', 'Ada'],
  ['12345', '1234'],
  ['15550109999', '+1 (155) 501-0999'],
  ['+44 5550109999', '+1 (555) 010-9999'],
  ['Ada', ''],
];

for (const [entered, held] of REFORMATTED) test(`"${held}" keeps "${entered}"`, () => assert.ok(keepsContent(entered, held)));
for (const [entered, held] of CHANGED) test(`"${held}" does not keep "${entered}"`, () => assert.ok(!keepsContent(entered, held)));

test("a point groups thousands only in a language that writes them so", (context) => {
  context.after(() => (document.documentElement.lang = 'en'));
  assert.equal(amountOf('1.000').value, 1);
  document.documentElement.lang = 'de';
  assert.equal(amountOf('1.000').value, 1000);
});

const cents = fc.integer({ min: -1e11, max: 1e11 });
const locale = fc.constantFrom('en-US', 'de-DE', 'fr-FR');
const money = (amount, language) => (amount / 100).toLocaleString(language, { style: 'currency', currency: 'EUR' });

test('an amount is kept in any currency format', () => {
  fc.assert(fc.property(cents, locale, (amount, language) => keepsContent((amount / 100).toFixed(2), money(amount, language))));
});

test('another amount is never taken for it', () => {
  const mistake = fc.constantFrom((amount) => amount * 100, (amount) => amount * 10, (amount) => -amount, (amount) => amount + 1);
  fc.assert(
    fc.property(cents.filter(Boolean), locale, mistake, (amount, language, wrong) => !keepsContent((amount / 100).toFixed(2), money(wrong(amount), language))),
  );
});

test('a text that has lost a letter or a digit is not kept', () => {
  fc.assert(fc.property(fc.stringMatching(/^[a-z1-9]{1,12}$/), fc.nat(), (text, at) => !keepsContent(text, [...text].toSpliced(at % text.length, 1).join(''))));
});

test("an editor's text is a line for each block, without its placeholder", async () => {
  const html = '<div id=it contenteditable><p>Dear  <b>Ada</b></p><p><br></p><p>Bye<br>Bob<i contenteditable=false style="pointer-events:none">Type here</i></p></div>';
  assert.equal(editorLinesOf(await render(html)), 'Dear Ada\nBye\nBob');
});

test('an editor that leaves lines undrawn shows the text, unless a drawn line differs', () => {
  const lines = fc.array(fc.record({ text: fc.stringMatching(/^[a-c]{1,4}$/), isDrawn: fc.boolean() }), { minLength: 1 });
  fc.assert(
    fc.property(lines.filter((all) => all.some(({ isDrawn }) => isDrawn)), (all) => {
      const shown = all.map(({ text, isDrawn }) => (isDrawn ? text : UNDRAWN)).join('\n');
      const wanted = all.map(({ text }) => text).join('\n');
      return editorShows(shown, wanted) && !editorShows(shown.replace(/[a-c]/, 'z'), wanted);
    }),
  );
});

test('an editor that draws nothing does not show a text', () => assert.ok(!editorShows(UNDRAWN, 'a')));
