// Making some options the chosen ones, in a combobox, a list box or a menu, and reading back what is chosen.

import { keepEntry } from '../act/entered.js';
import { isTextField } from '../act/values.js';
import { Refusal } from '../core.js';
import { ancestorsOf } from '../dom/faces.js';
import { describe, oneLine, shorten } from '../dom/names.js';
import { roleOf } from '../dom/roles.js';
import { carrierOf, chipsOf, chosenLabelsOf, faceTextOf, faceTextsOf, valueTextsIn, widgetBoxOf } from './chosen.js';
import { declaredOptionsOf, List, opensList, takesText } from './list.js';
import { findOption, scrollerOf } from './option-search.js';
import { firstLineOf, isMarked, listed, noSuchOption, optionLabelOf, optionNamed, optionValueOf, tickOf } from './options.js';
import { confirmButtonIn } from './popup.js';
import { GestureFailure } from './routine.js';

/** @import * as Calls from '../calls.js' */
/** @import { Routine } from './routine.js' */

/** How long to look for a sign of the choice in a widget that need not give one. */
const SIGN_MS = 600;

/**
 * Refuses what can be known to fail without opening the list.
 * @param {HTMLElement} widget
 * @param {string[]} values
 */
export function requireChoosable(widget, values) {
  const options = declaredOptionsOf(widget);
  const isSingleList = !opensList(widget) && roleOf(widget) === 'listbox' && !new List(widget).takesSeveral() && !options.some((option) => tickOf(option) !== null);
  if (values.length > 1 && (carrierOf(widget)?.multiple === false || isSingleList)) throw new Refusal('value_not_accepted', `${describe(widget)} takes one option`);
  const holders = options.length > 0 ? ancestorsOf(options[0]).filter((outer) => outer === widget || !outer.contains(widget)) : [];
  const mayGrow = (/** @type {Element} */ holder) => getComputedStyle(holder).overflowY !== 'visible' || holder.querySelector('input, [aria-setsize]') !== null;
  if (options.length < 2 || takesText(widget) || carrierOf(widget) || holders.some(mayGrow)) return;
  const missing = values.find((value) => !chosenLabelsOf(widget)?.includes(oneLine(value)) && !optionNamed(widget, options, value));
  if (missing !== undefined) throw noSuchOption(widget, missing, options.map(listed), true);
}

/**
 * @param {Routine} routine
 * @param {HTMLElement} widget
 * @param {string[]} values
 * @returns {Promise<Calls.Selected | null>}
 */
export async function selectOptions(routine, widget, values) {
  const choice = new Choice(routine, new List(widget));
  const { list } = choice;
  try {
    const labels = [];
    for (const [index, value] of values.entries()) labels.push(await choice.add(value, index === values.length - 1));
    if (!list.widget.isConnected) return null;
    await choice.keepOnly(labels);
    const selected = await choice.readBack(labels);
    await choice.close(labels);
    if (!selected.unconfirmed && !scrollerOf(list)) keepEntry(widget);
    return selected;
  } catch (thrown) {
    if (thrown instanceof Refusal && thrown.code !== 'cancelled') await tidyUp(routine, list);
    throw thrown;
  }
}

/**
 * Takes back the search text, and closes what the command has opened.
 * @param {Routine} routine
 * @param {List} list
 */
async function tidyUp(routine, list) {
  routine.isFinishing = false;
  const { search, popup } = list;
  try {
    if (search && isTextField(search.box) && search.box.checkVisibility() && search.box.value !== search.before) await routine.enter(search.box, search.before);
  } catch (thrown) {
    if (!(thrown instanceof GestureFailure)) throw thrown;
  }
  if (popup.wasOpened || search) await popup.close(routine);
}

/** Chooses in one list, and judges what the widget shows of that. */
export class Choice {
  /** Why the result cannot be confirmed. @type {string | null} */
  doubt = null;
  /** Whether the options have ticks, which can be read only while the list is open. */
  #hasTicks = false;
  #textsBefore;
  /** The labels of the options that were drawn at each click. @type {Set<string>} */
  #knownLabels = new Set();

  /**
   * @param {Routine} routine
   * @param {List} list
   */
  constructor(routine, list) {
    this.routine = routine;
    this.list = list;
    this.#textsBefore = valueTextsIn(widgetBoxOf(list.widget));
  }

  /**
   * Chooses the option, unless it is chosen.
   * @param {string} value
   * @param {boolean} isLast
   * @returns {Promise<string>} its label
   */
  async add(value, isLast) {
    const { routine, list } = this;
    const carried = [...(carrierOf(list.widget)?.options ?? [])].find((option) => optionValueOf(option) === value);
    const known = carried ? optionLabelOf(carried) : oneLine(value);
    // Many lists leave out what is chosen, and in others a second click would take it out.
    if (chosenLabelsOf(list.widget)?.includes(known)) return known;
    const mayBeHeld = isTextField(list.widget) && oneLine(list.widget.value) === known;
    const option = await findOption(routine, list, value);
    routine.isFinishing = isLast;
    if (!mayBeHeld) return this.take(option, value);
    // Text in a search box may or may not be a choice. If it was, the click may take it out, and another puts it back.
    await this.#click(value);
    await routine.waitFor(() => !list.box(), SIGN_MS);
    return faceTextOf(list.widget).includes(known) && !list.box() ? known : this.take(await findOption(routine, list, value), value);
  }

  /**
   * The same for an option that is drawn.
   * @param {Element} option
   * @param {string} value
   * @returns {Promise<string>}
   */
  async take(option, value) {
    const { routine, list } = this;
    const label = firstLineOf(option) === oneLine(value) ? oneLine(value) : optionLabelOf(option);
    const names = [label, firstLineOf(option)];
    this.#hasTicks ||= tickOf(option) !== null;
    const marksChoice = this.#marksChoice();
    const faceBefore = faceTextOf(list.widget);
    for (const other of list.options()) this.#knownLabels.add(optionLabelOf(other));
    const isChosen = marksChoice ? isMarked(option) : this.#labelsOnFace().includes(label);
    if (isChosen && !carrierOf(list.widget)) return label;
    await this.#click(value);
    const isClosedOverTicks = () => this.#hasTicks && !list.box();
    const mustShow = this.#showsValue() || marksChoice;
    const isTaken = () => !list.widget.isConnected || names.some((name) => this.#shows(name)) || isClosedOverTicks();
    const showsOther = () => !list.box() && faceTextOf(list.widget) !== faceBefore;
    await routine.nextFrame();
    await routine.waitFor(() => isTaken() || showsOther(), mustShow ? routine.patienceMs : SIGN_MS);
    if (await routine.waitFor(isTaken, showsOther() ? SIGN_MS : 0)) return names.find((name) => this.#shows(name)) ?? label;
    const face = faceTextOf(list.widget);
    // A face may abbreviate, as "+34" does for "Spain".
    if (showsOther() && !carrierOf(list.widget) && face !== '' && !this.#knownLabels.has(face) && !this.#textsBefore.includes(face)) this.doubt = `it now shows ${JSON.stringify(shorten(face, 80))}`;
    else if (mustShow) throw new Refusal('state_mismatch', `${describe(list.widget)} does not show ${JSON.stringify(label)} as chosen`);
    else this.doubt = 'it does not show what is chosen';
    return label;
  }

  /** @param {string} value */
  async #click(value) {
    const { routine, list } = this;
    const [option, scroller] = [list.optionFor(value), scrollerOf(list)];
    if (option && scroller) {
      // A virtual list draws its rows anew when it is scrolled, so that is done before aiming.
      const [row, view] = [option.getBoundingClientRect(), scroller.getBoundingClientRect()];
      if (row.top < view.top || row.bottom > view.bottom) {
        scroller.scrollBy({ top: row.top - view.top - (view.height - row.height) / 2, behavior: 'instant' });
        await routine.nextFrame();
      }
    }
    await routine.click(() => list.optionFor(value));
  }

  /** @returns {boolean} whether a marked option is a chosen one, and not merely the highlighted one */
  #marksChoice() {
    const { list } = this;
    const hasMarks = () => list.options().some((option) => option.ariaSelected !== null);
    return !carrierOf(list.widget) && (list.takesSeveral() || this.#hasTicks || (list.isAlwaysOpen && hasMarks()));
  }

  /** @returns {boolean} whether it is a field, which shows its value, and not a menu of commands or links */
  #showsValue() {
    const { widget, isAlwaysOpen } = this.list;
    return carrierOf(widget) !== undefined || (!isAlwaysOpen && widget.matches('[role=combobox], [role=listbox], [aria-haspopup=listbox], input'));
  }

  /**
   * @param {string} label
   * @returns {boolean} whether the widget shows the option as chosen
   */
  #shows(label) {
    const { list } = this;
    const chosen = chosenLabelsOf(list.widget);
    if (chosen?.includes(label) || carrierOf(list.widget)) return chosen?.includes(label) ?? false;
    const option = list.options().find((candidate) => optionLabelOf(candidate) === label || firstLineOf(candidate) === label);
    if (option && isMarked(option) && this.#marksChoice()) return true;
    if (list.isAlwaysOpen) return false;
    // Text that this command has typed proves nothing while the list still offers it.
    const fields = [list.widget, ...list.widget.querySelectorAll('input')].filter(isTextField);
    const typed = list.search && option ? [] : fields.map((field) => oneLine(field.value));
    const fresh = valueTextsIn(widgetBoxOf(list.widget)).filter((text) => !this.#textsBefore.includes(text));
    const longer = [...this.#knownLabels].filter((other) => other !== label && other.includes(label));
    const holdsLabel = (/** @type {string} */ text) => holdsPhrase(longer.reduce((rest, other) => rest.replaceAll(other, ''), text), label);
    return this.#labelsOnFace().includes(label) || [...typed, ...fresh, fresh.join(' ')].some(holdsLabel);
  }

  /** @returns {string[]} the options that the widget's face names, alone or with commas between them */
  #labelsOnFace() {
    const texts = this.#showsValue() ? faceTextsOf(this.list.widget) : [];
    const isLabel = (/** @type {string} */ text) => this.#knownLabels.has(text);
    if (isLabel(texts.join(' '))) return [texts.join(' ')];
    return texts.map((text) => (isLabel(text) ? [text] : text.split(/\s*,\s*/))).filter((parts) => parts.every(isLabel)).flat();
  }

  /** @returns {Promise<string[] | null>} all that is chosen, if the widget lists that */
  async #chosen() {
    const { routine, list } = this;
    const chosen = chosenLabelsOf(list.widget);
    if (carrierOf(list.widget) || (chosen && !list.box())) return chosen;
    // A multiple choice that declares nothing still names all that it holds.
    if (!this.#marksChoice()) return chosen ?? (this.#labelsOnFace().length > 1 ? this.#labelsOnFace() : null);
    if (!list.isAlwaysOpen) await list.popup.open(routine);
    const marked = list.options().filter(isMarked);
    // A chip may stand for several options, as "+2" does.
    return [...new Set([...(chosen ?? []), ...marked.map((option) => (chosen?.includes(optionLabelOf(option)) ? optionLabelOf(option) : firstLineOf(option)))])];
  }

  /**
   * Takes out every other choice.
   * @param {string[]} labels
   */
  async keepOnly(labels) {
    const { routine, list } = this;
    if (!list.takesSeveral() && this.#labelsOnFace().length < 2) return;
    await this.#clearSearch();
    for (const label of ((await this.#chosen()) ?? []).filter((other) => !labels.includes(other))) {
      routine.isFinishing = false;
      await this.#remove(label);
      // In a list that takes one option after all, that click has chosen it.
      if (!carrierOf(list.widget) && this.#labelsOnFace().includes(label)) break;
    }
    // Backspace may have taken wanted chips too.
    const chosen = await this.#chosen();
    for (const label of labels.filter((wanted) => carrierOf(list.widget) && !chosen?.includes(wanted))) await this.add(label, false);
    routine.isFinishing = true;
  }

  /** A search hides the other options, and their marks with them. */
  async #clearSearch() {
    const box = this.list.search?.box ?? null;
    if (!isTextField(box) || box.value === '' || !box.checkVisibility()) return;
    await this.routine.enter(box, '');
    await this.routine.waitFor(() => this.list.options().length > 1, SIGN_MS);
  }

  /** @param {string} label */
  async #remove(label) {
    const { routine, list } = this;
    const remover = () => chipsOf(list.widget).find((chip) => chip.label === label)?.remover;
    const marked = () => list.options().some((option) => isMarked(option) && [optionLabelOf(option), firstLineOf(option)].includes(label));
    const isHeld = () => Boolean(chosenLabelsOf(list.widget)?.includes(label)) || (this.#marksChoice() ? marked() : this.#labelsOnFace().includes(label));
    if (!carrierOf(list.widget) && (!remover() || (this.#marksChoice() && marked()))) {
      await findOption(routine, list, label);
      await this.#click(label);
    } else if (remover()) await routine.click(remover);
    else {
      const box = list.searchBox();
      for (let left = chosenLabelsOf(list.widget)?.length ?? 0; box && left > 0 && isHeld(); left--) await routine.press(box, ['Backspace']);
    }
    await routine.waitFor(() => !isHeld());
  }

  /**
   * Closes the list, by its Apply button if it has one. Refuses if that takes the choice back.
   * @param {string[]} labels
   */
  async close(labels) {
    const { routine, list } = this;
    if (list.isAlwaysOpen || !list.box()) return;
    const shown = () => [...(chosenLabelsOf(list.widget) ?? []), ...this.#labelsOnFace()];
    const before = shown().filter((label) => labels.includes(label));
    const apply = confirmButtonIn(list.box());
    if (apply) await routine.click(apply).then(() => routine.nextFrame());
    await list.popup.close(routine);
    const lost = list.widget.isConnected && before.find((label) => !shown().includes(label));
    if (lost && !this.#shows(lost)) throw new Refusal('state_mismatch', `${describe(list.widget)} let go of ${JSON.stringify(lost)} when its list was closed`);
  }

  /**
   * Refuses unless just these are chosen.
   * @param {string[]} labels
   * @returns {Promise<Calls.Selected>}
   */
  async readBack(labels) {
    const { list } = this;
    if (this.doubt) return { labels, unconfirmed: this.doubt };
    const shown = labels.filter((label) => this.#shows(label));
    let chosen = (await this.#chosen()) ?? shown;
    const scroller = this.#marksChoice() && chipsOf(list.widget).length === 0 ? scrollerOf(list) : null;
    const drawnHeight = list.options().reduce((sum, option) => sum + option.getBoundingClientRect().height, 0);
    // Each was seen to be taken, before the list was scrolled on.
    const isVirtual = scroller !== null && drawnHeight < scroller.scrollHeight / 2;
    if (isVirtual && list.takesSeveral()) chosen = [...new Set([...chosen, ...labels])];
    if (chosen.some((label) => !labels.includes(label)) || labels.some((label) => !chosen.includes(label))) {
      throw new Refusal('state_mismatch', `${describe(list.widget)} holds ${JSON.stringify(chosen)}`, { actual: chosen });
    }
    return { labels: chosen, unconfirmed: isVirtual && list.takesSeveral() ? 'it draws only a part of its options, and others may be chosen too' : null };
  }
}

/**
 * @param {string} text
 * @param {string} phrase
 * @returns {boolean} whether the phrase is in the text, and not merely the start or the end of a longer word or number
 */
function holdsPhrase(text, phrase) {
  const parts = text.split(phrase);
  return phrase !== '' && parts.slice(1).some((after, index) => !/[\p{L}\d-]$/u.test(parts[index]) && !/^[\p{L}\d-]/u.test(after));
}
