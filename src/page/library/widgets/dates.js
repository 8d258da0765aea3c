// Dates and times: as `fill` is given them, and as pages write them.

/** @typedef {Partial<Record<'year' | 'month' | 'day' | 'hour' | 'minute' | 'second', number>>} DateParts */
/** @typedef {{ year: number, month: number, day: number }} Day */

/**
 * @param {string} value in one of HTML's formats, such as `2027-03-04`, `2027-03`, `13:45` or `2027-03-04T13:45`
 * @returns {DateParts | null} null also for a day that no calendar has
 */
export function parseDateParts(value) {
  const found = /^(?:(?<year>\d{4})-(?<month>\d\d)(?:-(?<day>\d\d))?)?(?:(?:^|[T ])(?<hour>[01]\d|2[0-3]):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d))?)?$/.exec(value);
  if (!found?.groups || value === '') return null;
  /** @type {DateParts} */
  const parts = Object.fromEntries(Object.entries(found.groups).flatMap(([name, digits]) => (digits ? [[name, Number(digits)]] : [])));
  const { year = 2000, month = 1, day = 1 } = parts;
  return new Date(year, month - 1, day).getMonth() === month - 1 ? parts : null;
}

/**
 * @param {string} value
 * @returns {Day | null} if it is a date without a time
 */
export function parseDay(value) {
  return /^\d{4}-\d\d-\d\d$/.test(value) ? /** @type {Day | null} */ (parseDateParts(value)) : null;
}

/**
 * @param {Day} day
 * @param {string} format such as `DD.MM.YYYY`
 * @returns {string | null} null if that is no format of a date
 */
export function formatDay({ year, month, day }, format) {
  if (!/^(?=.*dd)(?=.*mm)(?=.*yyyy)(dd|mm|yyyy)([-./ ](dd|mm|yyyy)){2}$/i.test(format)) return null;
  const two = (/** @type {number} */ number) => String(number).padStart(2, '0');
  return format.replace(/yyyy/i, String(year)).replace(/mm/i, two(month)).replace(/dd/i, two(day));
}

/** The months' names in the page's language, the browser's and English; the long ones first. @type {Map<string, number> | undefined} */
let monthsByName;

/**
 * @param {string} text
 * @returns {number | undefined} the month that it names, from 1
 */
function monthNamedIn(text) {
  monthsByName ??= new Map(
    /** @type {const} */ (['long', 'short']).flatMap((month) =>
      [document.documentElement.lang.match(/^[a-z]{2,3}\b/i)?.[0], navigator.language, 'en'].flatMap((language) =>
        Array.from({ length: 12 }, (_, index) => /** @type {const} */ ([new Date(2000, index).toLocaleString(language, { month }).toLowerCase().replace('.', ''), index + 1])),
      ),
    ),
  );
  const words = text.toLowerCase().match(/\p{L}+/gu);
  return [...monthsByName].find(([name]) => words?.includes(name))?.[1];
}

/**
 * @param {string} text such as "March 2027", "2027-03-15" or "2027年3月"
 * @returns {number | null} the month that it is about, counted from the year 0
 */
export function monthIndexIn(text) {
  const numeric = /(?<!\d)(\d{4})\s*[-/年년]\s*(\d{1,2})(?!\d)/.exec(text);
  const [year, month] = numeric ? [numeric[1], numeric[2]] : [/(?<!\d)\d{4}(?!\d)/.exec(text)?.[0], monthNamedIn(text)];
  return year && month ? monthIndexOf({ year: Number(year), month: Number(month) }) : null;
}

/**
 * @param {{ year: number, month: number }} date
 * @returns {number}
 */
export function monthIndexOf({ year, month }) {
  return year * 12 + month - 1;
}

/**
 * @param {string} text
 * @param {Day} date
 * @returns {boolean} whether the text has the date's day, month and year, in any order and spelling
 */
export function spellsDay(text, { year, month, day }) {
  const numbers = (text.match(/\d+/g) ?? []).map(Number);
  const take = (/** @type {number} */ number) => numbers.includes(number) && numbers.splice(numbers.indexOf(number), 1).length > 0;
  return take(day) && (monthNamedIn(text) === month || take(month)) && (take(year) || take(year % 100));
}
