// Finding an option that may not be drawn yet: by scrolling through the list, by typing, and by waiting for it to load.

import { Refusal } from '../core.js';
import { describe } from '../dom/names.js';
import { flatClosest, flatContains } from '../dom/tree.js';
import { carrierOf } from './chosen.js';
import { takesText } from './list.js';
import { listed, noSuchOption, optionLabelOf, optionValueOf } from './options.js';

/** @import { List } from './list.js' */
/** @import { Listed } from './options.js' */
/** @import { Routine } from './routine.js' */

const MOST_SCREENS = 400;
/** Where there is a search box, it is quicker than a long scroll. */
const MOST_SCREENS_BEFORE_TYPING = 3;
/** A list that has not changed for this long, and does not say that it is loading, has all that it will get. */
const QUIET_MS = 700;

/**
 * Opens the list and brings the option into it. Refuses if it is nowhere.
 * @param {Routine} routine
 * @param {List} list
 * @param {string} value
 * @returns {Promise<Element>}
 */
export async function findOption(routine, list, value) {
  if (!list.isAlwaysOpen) await list.popup.open(routine, { mayStayShut: takesText(list.widget) || list.searchBox() !== undefined });
  const searchBox = list.searchBox();
  if (!list.box() && !searchBox) throw new Refusal('state_mismatch', `${describe(list.widget)} was clicked, and opened no list`);
  const scan = new Scan(routine, list, value);
  const found = searchBox ? await search(scan, searchBox) : await browse(scan);
  if (found) return found;
  // A list with a search box often draws only its first few options.
  throw noSuchOption(list.widget, value, [...scan.seen.values()], !searchBox && scan.isComplete);
}

/**
 * @param {Scan} scan
 * @returns {Promise<Element | undefined>}
 */
async function browse(scan) {
  const { routine, list } = scan;
  await routine.waitFor(() => list.options().length > 0);
  for (;;) {
    const found = await scan.scroll(MOST_SCREENS);
    if (found || !scan.reachedEnd) return found;
    // The end of a list may load more, and a lone row may be a notice that is about to give way to options.
    const count = scan.seen.size;
    const late = await scan.awaitOption(count > 1 ? QUIET_MS : routine.patienceMs);
    if (late || (scan.seen.size === count && scan.isAtEnd())) return late;
  }
}

/**
 * @param {Scan} scan
 * @param {HTMLInputElement | HTMLTextAreaElement} box
 * @returns {Promise<Element | undefined>}
 */
async function search(scan, box) {
  const { routine, list, value } = scan;
  const drawn = await scan.scroll(MOST_SCREENS_BEFORE_TYPING);
  if (drawn) return drawn;
  const isLong = !scan.reachedEnd && box.value === '';
  // A list that has shown nothing so far may only be slow to open.
  const mayScrollOn = isLong || (scan.seen.size === 0 && box.value === '');
  const carried = [...(carrierOf(list.widget)?.options ?? [])].find((option) => optionValueOf(option) === value);
  const label = carried ? optionLabelOf(carried) : value;
  // A server that finds "Paris, France" for "Paris" may find nothing for the whole label.
  // Text that has not changed starts no search, so the label is then cut short.
  const queries = [...new Set([box.value === label ? label.slice(0, -1) : label, label.split(/\s*[,(]/)[0] || label])];
  list.search ??= { box, before: box.value };
  for (const query of queries) {
    await routine.enter(box, query);
    const isLastHope = query === queries.at(-1) && !isLong && scan.seen.size <= 1;
    const found = (await scan.awaitOption(isLastHope ? routine.patienceMs : 2 * QUIET_MS)) ?? (await scan.scroll(MOST_SCREENS, true));
    if (found) return found;
  }
  if (!mayScrollOn) return undefined;
  // The search may compare the text with something other than the labels.
  await routine.enter(box, '');
  await routine.nextFrame();
  await list.popup.open(routine, { mayStayShut: true });
  await routine.waitFor(() => list.options().length > 1);
  return scan.scroll(MOST_SCREENS, true);
}

/** One search for one option, and all that it has seen of the list. */
export class Scan {
  /** By label. @type {Map<string, Listed>} */
  seen = new Map();
  reachedEnd = false;
  #screens = 0;
  /** Where this search last scrolled the list to. It has seen all that is above. */
  #top = 0;

  /**
   * @param {Routine} routine
   * @param {List} list
   * @param {string} value
   */
  constructor(routine, list, value) {
    this.routine = routine;
    this.list = list;
    this.value = value;
  }

  /** @returns {boolean} whether it has seen every option */
  get isComplete() {
    const stated = Number(this.list.options()[0]?.ariaSetSize ?? 0);
    return this.reachedEnd && !this.list.isBusy() && stated >= 0 && stated <= this.seen.size;
  }

  /** @returns {Element | undefined} */
  #look() {
    const found = this.list.optionFor(this.value);
    for (const option of found ? [] : this.list.options().map(listed)) this.seen.set(option.label, option);
    return found;
  }

  /**
   * Waits for the option until the list has been quiet for so long.
   * @param {number} [quietMs]
   * @returns {Promise<Element | undefined>}
   */
  async awaitOption(quietMs = QUIET_MS) {
    let [content, changedAt] = [this.list.box()?.textContent, performance.now()];
    await this.routine.waitFor(() => {
      const now = this.list.box()?.textContent;
      if (now !== content || this.list.isBusy()) [content, changedAt] = [now, performance.now()];
      return this.list.optionFor(this.value) ?? performance.now() - changedAt > quietMs;
    });
    return this.#look();
  }

  /** @returns {boolean} */
  isAtEnd() {
    const scroller = scrollerOf(this.list);
    return !scroller || scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 2;
  }

  /**
   * Goes down the list, from its top the first time, until the option is drawn.
   * @param {number} mostScreens in all of this search
   * @param {boolean} [restarts] whether the list has other content now
   * @returns {Promise<Element | undefined>}
   */
  async scroll(mostScreens, restarts = false) {
    if (restarts) this.#top = 0;
    this.reachedEnd = false;
    for (;;) {
      const [found, scroller] = [this.#look(), scrollerOf(this.list)];
      if (found) return found;
      // A list scrolls itself to its chosen option, and may do so some time after it has opened.
      const hasSkipped = scroller !== null && scroller.scrollTop > this.#top + 1;
      this.reachedEnd = !hasSkipped && this.isAtEnd();
      if (!scroller || this.reachedEnd || this.#screens++ >= mostScreens) return undefined;
      const [last, content] = [this.list.options().at(-1), scroller.textContent];
      const toLast = (last?.getBoundingClientRect().top ?? 0) - scroller.getBoundingClientRect().top;
      scroller.scrollTo({ top: hasSkipped ? this.#top : scroller.scrollTop + Math.max(toLast, scroller.clientHeight / 2), behavior: 'instant' });
      this.#top = scroller.scrollTop;
      await this.routine.nextFrame();
      // An opening list can vanish again for the first frames of its transition.
      if (!(await this.routine.waitFor(() => this.list.options().length > 0))) return undefined;
      await this.routine.waitFor(() => scroller.textContent !== content || this.#fills(scroller), QUIET_MS);
    }
  }

  /**
   * @param {Element} scroller
   * @returns {boolean} whether options are drawn from its top edge to its bottom edge
   */
  #fills(scroller) {
    const [view, boxes] = [scroller.getBoundingClientRect(), this.list.options().map((option) => option.getBoundingClientRect())];
    return boxes.some(({ top, height }) => top - height <= view.top) && boxes.some(({ bottom, height }) => bottom + height >= view.bottom);
  }
}

/**
 * @param {List} list
 * @returns {Element | null} what scrolls its options
 */
export function scrollerOf(list) {
  const [box, option] = [list.box(), list.options()[0]];
  const scrolls = (/** @type {Element} */ outer) => outer !== option && outer.scrollHeight > outer.clientHeight + 4 && /auto|scroll|hidden/.test(getComputedStyle(outer).overflowY);
  const scroller = box && option ? flatClosest(option, scrolls) : null;
  // A list that is always open may be scrolled by a wrapper of its own.
  return box && scroller && (flatContains(box, scroller) || scroller === box.parentElement) && scroller !== document.body ? scroller : null;
}
