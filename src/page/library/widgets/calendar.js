// Picking a day in the calendar that a date field opens. Few calendars have roles, so it is read as a person reads it.

import { isOutOfUse } from '../act/aim.js';
import { keepEntry } from '../act/entered.js';
import { announcePicked } from '../act/stand-in.js';
import { isTextField, shownValueOf, valueMismatch } from '../act/values.js';
import { Refusal } from '../core.js';
import { describe } from '../dom/names.js';
import { flatParent } from '../dom/tree.js';
import { faceTextOf } from './chosen.js';
import { monthIndexIn, monthIndexOf, spellsDay } from './dates.js';
import { elementsIn, hasBox, textNodesIn } from './parts.js';
import { confirmButtonIn, Popup } from './popup.js';

/** @import * as Calls from '../calls.js' */
/** @import { Day } from './dates.js' */
/** @import { Routine } from './routine.js' */

const MOST_TURNS = 150;
/** What the name, the class or the text of an arrow says about it. */
const ARROW_CLUES = {
  back: /prev|back|last|earlier|left|[«‹<←]/i,
  forward: /next|forward|later|right|[»›>→]/i,
  year: /year|super|double|[«»]/i,
};

/**
 * @param {Element} calendar
 * @returns {Element[]} the days of the first month that it shows, from the 1st on
 */
function daysIn(calendar) {
  const numbers = textNodesIn(calendar).filter(({ data }) => /^\s*\d\d?\s*$/.test(data)).map((text) => /** @type {Element} */ (flatParent(text)));
  const numberAt = (/** @type {number} */ index) => parseInt(numbers[index]?.textContent);
  // The number of a week breaks the run of days, at the start of a row.
  const first = numbers.findIndex((_, index) => numberAt(index) === 1 && (numberAt(index + 1) === 2 || numberAt(index + 2) === 2) && numberAt(index + 1) !== 1);
  const days = [];
  for (let index = first; first >= 0 && index < numbers.length; index++) {
    const isNext = numberAt(index) === days.length + 1 && numberAt(index + 1) !== days.length + 1;
    if (isNext) days.push(numbers[index]);
    else if (numberAt(index) === 1 && days.length >= 28) break;
  }
  return days.length >= 28 && days.length <= 31 ? days : [];
}

/**
 * @param {HTMLElement} field
 * @returns {Popup}
 */
export function calendarOf(field) {
  return new Popup(field, (box) => daysIn(box).length > 0);
}

/**
 * @param {Element} calendar
 * @returns {Element[]} what is drawn above the days
 */
function headerPartsOf(calendar) {
  const top = daysIn(calendar)[0]?.getBoundingClientRect().top ?? 0;
  return elementsIn(calendar).filter((part) => hasBox(part) && part.getBoundingClientRect().bottom <= top);
}

/**
 * @param {Element | null} calendar
 * @returns {number | null} the month that it shows, by the full date on a day, or else by its heading
 */
function shownMonthOf(calendar) {
  const day = calendar && daysIn(calendar)[14];
  if (!day) return null;
  const cells = [day, day.parentElement, day.parentElement?.parentElement].filter((cell) => cell?.textContent === day.textContent);
  const dates = cells.flatMap((cell) => ['aria-label', 'title', 'data-date', 'data-day', 'datetime'].map((name) => cell?.getAttribute(name) ?? ''));
  const heading = headerPartsOf(calendar).map((part) => {
    if (part instanceof HTMLSelectElement) return part.selectedOptions[0]?.label;
    return isTextField(part) ? part.value : [...part.childNodes].map((node) => node.nodeValue ?? '').join(' ');
  });
  return [...dates, heading.join(' ')].map(monthIndexIn).find((month) => month !== null) ?? null;
}

/**
 * @param {Popup} popup
 * @returns {boolean} whether its month can be read
 */
export function tellsMonth(popup) {
  return shownMonthOf(popup.find()) !== null;
}

/**
 * @param {Element | null} calendar
 * @param {number} months how far to go
 * @returns {Element | undefined}
 */
function arrowFor(calendar, months) {
  if (!calendar) return undefined;
  const clueOf = (/** @type {Element} */ part) =>
    [...part.attributes].map(({ name, value }) => (/^(aria-label|title|class|data-.*)$/.test(name) ? value : '')).join(' ') + (part.textContent.trim().length <= 8 ? ` ${part.textContent}` : '');
  const isSmall = (/** @type {Element} */ part) => part.getBoundingClientRect().width < 80 || part.matches('button');
  const parts = headerPartsOf(calendar).filter((part) => isSmall(part) && !part.querySelector('button') && ARROW_CLUES[months < 0 ? 'back' : 'forward'].test(clueOf(part)));
  const arrows = [...new Set(parts.map((part) => part.closest('button, a') ?? part))].filter((part, _, all) => !all.some((outer) => outer !== part && outer.contains(part)));
  const turnsYear = (/** @type {Element} */ arrow) => ARROW_CLUES.year.test(clueOf(arrow)) && !/month/i.test(clueOf(arrow));
  const [byYear, byMonth] = [arrows.find(turnsYear), arrows.find((arrow) => !turnsYear(arrow))];
  // Some calendars have only double arrows, which turn one month.
  return (Math.abs(months) >= 12 ? byYear : undefined) ?? byMonth ?? byYear ?? unnamedArrowFor(calendar, months);
}

/**
 * @param {Element} calendar
 * @param {number} months
 * @returns {Element | undefined} one of two buttons without text, by its side
 */
function unnamedArrowFor(calendar, months) {
  const icons = headerPartsOf(calendar).filter((part) => part.matches('button') && part.textContent.trim() === '');
  return icons.length === 2 ? icons[months < 0 ? 0 : 1] : undefined;
}

/**
 * @param {Element | null} calendar
 * @param {Day} date
 * @returns {Element | undefined}
 */
function dayIn(calendar, date) {
  return calendar && shownMonthOf(calendar) === monthIndexOf(date) ? daysIn(calendar)[date.day - 1] : undefined;
}

/**
 * Sets the year directly, where the calendar has a field for it.
 * @param {Routine} routine
 * @param {Element} calendar
 * @param {number} year
 */
async function jumpToYear(routine, calendar, year) {
  for (const part of headerPartsOf(calendar)) {
    const option = part instanceof HTMLSelectElement && [...part.options].find(({ label }) => label.trim() === String(year));
    if (option) {
      await routine.byScript(part, () => {
        option.selected = true;
        announcePicked(part);
      });
    } else if (isTextField(part) && /^\d{4}$/.test(part.value) && !part.readOnly && !part.disabled) {
      await routine.press(part, [...String(year)], { prepare: () => part.select() });
    }
  }
  await routine.nextFrame();
}

/**
 * @param {Routine} routine
 * @param {Popup} popup
 * @param {Day} date
 */
async function turnToMonth(routine, popup, date) {
  const [wanted, what] = [monthIndexOf(date), `the calendar of ${describe(popup.widget)}`];
  const shownMonth = () => shownMonthOf(popup.find());
  if (Math.abs(wanted - (shownMonth() ?? wanted)) >= 12) await jumpToYear(routine, /** @type {Element} */ (popup.find()), date.year);
  for (let turns = 0; ; turns++) {
    const shown = await routine.waitFor(shownMonth);
    if (shown === wanted) return;
    if (shown === null) throw new Refusal('target_readonly', `${what} does not say which month it shows`);
    const arrow = () => arrowFor(popup.find(), wanted - shown);
    const found = arrow();
    const canTurn = turns < MOST_TURNS && found !== undefined && !isOutOfUse(found);
    if (canTurn) await routine.click(arrow);
    if (!canTurn || !(await routine.waitFor(() => (shownMonth() ?? shown) !== shown, 1000))) throw new Refusal('value_not_accepted', `${what} does not go to that month`);
  }
}

/**
 * @param {Routine} routine
 * @param {Popup} popup
 * @param {Day} date
 * @param {string} value the same, as it was given
 * @returns {Promise<Calls.Filled | null>}
 */
export async function pickDay(routine, popup, date, value) {
  const field = () => popup.widget;
  const shown = () => (isTextField(field()) ? /** @type {HTMLInputElement} */ (field()).value : faceTextOf(field()));
  const before = shown();
  await popup.open(routine, { mayStayShut: true });
  if (!(await routine.waitFor(() => popup.find(), 1000))) throw new Refusal('target_readonly', `${describe(field())} takes no text, and opens no calendar`);
  try {
    await turnToMonth(routine, popup, date);
    const day = () => dayIn(popup.find(), date);
    if ([day(), day()?.parentElement].some((cell) => cell && (isOutOfUse(cell) || /\bdisabled\b/.test(cell.getAttribute('class') ?? '')))) {
      throw new Refusal('value_not_accepted', `the calendar of ${describe(field())} does not offer ${value}`);
    }
    routine.isFinishing = true;
    await routine.click(day);
    await routine.nextFrame();
    if (spellsDay(before, date) && !/\d/.test(shown())) {
      // It was the chosen day, and the click has taken it out.
      await popup.open(routine);
      await turnToMonth(routine, popup, date);
      await routine.click(day);
    }
    const confirm = confirmButtonIn(popup.find());
    if (confirm) await routine.click(confirm);
    await routine.waitFor(() => shown() !== before || spellsDay(shown(), date), 1000);
    await routine.waitFor(() => !popup.find(), 300);
  } finally {
    await popup.close(routine, { keepsText: true });
  }
  if (!field().isConnected) return null;
  if (spellsDay(shown(), date)) {
    keepEntry(field());
    return { value: shownValueOf(field(), shown()), reformatted: shown() !== value };
  }
  // "Mar 4" and "Tomorrow" may be right, but do not prove it.
  if (shown() === before || /\d{4}/.test(shown()) || shown() === '') throw valueMismatch(field(), value, shown());
  return { value: shownValueOf(field(), shown()), unconfirmed: `it shows ${JSON.stringify(shown())}` };
}
