import assert from 'node:assert/strict';
import test from 'node:test';
import { formatDay, monthIndexIn, monthIndexOf, parseDateParts, spellsDay } from '../../src/page/library/widgets/dates.js';

globalThis.navigator ??= { language: 'en-US' };
document.documentElement.lang = 'es';

const DAY = { year: 2027, month: 3, day: 4 };

test("only HTML's formats are dates, and only for days that exist", () => {
  assert.deepEqual(parseDateParts('2027-03-04T13:45'), { ...DAY, hour: 13, minute: 45 });
  assert.deepEqual(parseDateParts('00:05'), { hour: 0, minute: 5 });
  assert.deepEqual(parseDateParts('2028-02-29'), { year: 2028, month: 2, day: 29 });
  for (const value of ['', '2027-02-29', '2027-13-01', '2027-03-00', '2027-3-4', '24:00', '04.03.2027']) assert.equal(parseDateParts(value), null, value);
});

test('a placeholder gives the order of the parts', () => {
  assert.deepEqual(['DD.MM.YYYY', 'mm/dd/yyyy', 'Select date', 'MM/YYYY'].map((format) => formatDay(DAY, format)), ['04.03.2027', '03/04/2027', null, null]);
});

test("a heading names its month in the page's language, in English or in digits", () => {
  for (const heading of ['marzo de 2027', 'March 2027', 'Mar 2027', '2027-03-15', '2027年3月']) assert.equal(monthIndexIn(heading), monthIndexOf(DAY), heading);
  // "mar" is Tuesday here, and the full name of the month wins.
  assert.equal(monthIndexIn('abril 2027 lun mar mié'), monthIndexOf({ year: 2027, month: 4 }));
  assert.equal(monthIndexIn('March'), null);
});

test('a text spells a day only with all three of its parts', () => {
  for (const text of ['4.3.2027', '03/04/27', 'March 4th, 2027']) assert.ok(spellsDay(text, DAY), text);
  for (const text of ['4.4.2027', 'March 4', 'March 14, 2027', '04.03.2026']) assert.ok(!spellsDay(text, DAY), text);
});
