// Sliders and spin buttons that are drawn by script. They are moved by keys, and read from `aria-valuenow`.

import { amountOf, successorOf, valueMismatch } from '../act/values.js';
import { Refusal } from '../core.js';
import { ancestorsOf } from '../dom/faces.js';
import { describe } from '../dom/names.js';
import { roleOf } from '../dom/roles.js';
import { GestureFailure } from './routine.js';

/** @import * as Calls from '../calls.js' */
/** @import { Routine } from './routine.js' */

const MOST_KEYS_AT_ONCE = 40;
const MOST_ROUNDS = 30;
/** From this many steps on, a larger key or a press on the track is tried first. */
const MANY_STEPS = 12;
/** How long the value may lag behind a key. */
const ANSWER_MS = 400;

/**
 * The number that the value spells. Refuses one outside the range that the element declares.
 * @param {Element} element
 * @param {string} value
 * @returns {number}
 */
export function numberInRange(element, value) {
  const number = value.trim() !== '' && Number.isFinite(Number(value)) ? Number(value) : amountOf(value)?.value;
  const [min, max] = [element.ariaValueMin, element.ariaValueMax].map((bound) => parseFloat(bound ?? ''));
  if (number !== undefined && !(number < min) && !(number > max)) return number;
  const range = [Number.isNaN(min) ? '' : ` from ${min}`, Number.isNaN(max) ? '' : ` up to ${max}`].join('');
  throw new Refusal('value_not_accepted', `${describe(element)} takes a number${range}`);
}

/**
 * @param {Routine} routine
 * @param {HTMLElement} element
 * @param {number} wanted
 * @returns {Promise<Calls.Filled>}
 */
export async function setSlider(routine, element, wanted) {
  const slider = new Slider(routine, element, wanted);
  await slider.move();
  if (Number.isNaN(slider.value)) throw new Refusal('wrong_target', `${describe(element)} does not tell its value: use \`press\``);
  if (slider.distance !== 0) throw valueMismatch(element, String(wanted), String(slider.value));
  return { value: String(slider.value) };
}

class Slider {
  /** The keys that raise and lower the value by one step. */
  #arrows;
  #step = 0;

  /**
   * @param {Routine} routine
   * @param {HTMLElement} element
   * @param {number} wanted
   */
  constructor(routine, element, wanted) {
    this.routine = routine;
    this.element = element;
    this.wanted = wanted;
    const isUpright = roleOf(element) === 'spinbutton' || element.ariaOrientation === 'vertical';
    this.#arrows = isUpright ? ['ArrowUp', 'ArrowDown'] : ['ArrowRight', 'ArrowLeft'];
  }

  /** @returns {number} NaN while it shows none */
  get value() {
    this.element = /** @type {HTMLElement} */ (successorOf(this.element) ?? this.element);
    const value = parseFloat(this.element.ariaValueNow ?? this.element.ariaValueText ?? this.element.textContent);
    // Steps of 0.1 do not add up exactly.
    return Number(value.toFixed(9));
  }

  /** @returns {number} how far the value has yet to rise */
  get distance() {
    return this.wanted - this.value;
  }

  async move() {
    if (Number.isNaN(this.value)) await this.#press(this.#arrows[0]);
    if (this.distance === 0 || Number.isNaN(this.value)) return;
    await this.#learnArrows();
    const isFar = () => Math.abs(this.distance) > MANY_STEPS * this.#step;
    const end = this.wanted === parseFloat(this.element.ariaValueMin ?? '') ? 'Home' : this.wanted === parseFloat(this.element.ariaValueMax ?? '') ? 'End' : null;
    if (end && this.#step > 0 && isFar()) await this.#press(end);
    if (Math.abs(this.distance) > MOST_KEYS_AT_ONCE * this.#step) await this.#pressTrack();
    if (this.#step > 0 && isFar()) await this.#approach(['PageUp', 'PageDown'], 0);
    if (this.#step > 0) await this.#approach(this.#arrows, this.#step);
  }

  /** Finds out which arrow keys it takes, in which direction, and how far one moves it. */
  async #learnArrows() {
    const [own, across] = [this.#arrows, this.#arrows[0] === 'ArrowUp' ? ['ArrowRight', 'ArrowLeft'] : ['ArrowUp', 'ArrowDown']];
    if (this.element.tabIndex < 0 && !this.element.hasAttribute('tabindex')) return;
    for (const arrows of [own, across, own.toReversed()]) {
      const sign = Math.sign(this.distance);
      const moved = await this.#press(arrows[sign > 0 ? 0 : 1]);
      [this.#arrows, this.#step] = [Math.sign(moved) === sign ? arrows : arrows.toReversed(), Math.abs(moved)];
      if (moved !== 0) return;
    }
  }

  /**
   * Presses the keys for as long as they bring the value nearer.
   * @param {string[]} keys up and down
   * @param {number} step 0 if it is not known yet
   */
  async #approach([up, down], step) {
    for (let round = 0; round < MOST_ROUNDS && this.distance !== 0; round++) {
      const count = step === 0 ? 1 : Math.min(Math.round(Math.abs(this.distance) / step), MOST_KEYS_AT_ONCE);
      const before = Math.abs(this.distance);
      if (count === 0) return;
      step = Math.abs(await this.#press(this.distance > 0 ? up : down, count)) / count;
      if (step === 0 || (Math.abs(this.distance) >= before && round > 0)) return;
    }
  }

  /**
   * @param {string} key
   * @param {number} [count]
   * @returns {Promise<number>} how far the value has risen
   */
  async #press(key, count = 1) {
    const before = this.value;
    await this.routine.press(this.element, Array(count).fill(key));
    return this.#changeSince(before);
  }

  /**
   * @param {number} before
   * @returns {Promise<number>}
   */
  async #changeSince(before) {
    await this.routine.nextFrame();
    await this.routine.waitFor(() => this.value !== before, ANSWER_MS);
    return this.value - before;
  }

  /** Presses where the value lies on the track. With several thumbs, that might move another one. */
  async #pressTrack() {
    const { element } = this;
    const [min, max] = [parseFloat(element.ariaValueMin ?? '0'), parseFloat(element.ariaValueMax ?? '100')];
    const track = [element, ...ancestorsOf(element)].find((box) => {
      const { width, height, left } = box.getBoundingClientRect();
      const thumb = element.getBoundingClientRect();
      // On a track, the thumb stands where its value says.
      return width > 3 * height && height > 0 && (box === element || Math.abs(left + (width * (this.value - min)) / (max - min) - thumb.left - thumb.width / 2) <= thumb.width);
    });
    if (!track || roleOf(element) !== 'slider' || track.querySelectorAll('[role=slider]').length > 1) return;
    const [before, { width, height }] = [this.value, track.getBoundingClientRect()];
    const x = Math.min(Math.max((width * (this.wanted - min)) / (max - min), 0.5), width - 0.5);
    try {
      await this.routine.click(track, { offset: { x, y: height / 2 }, patienceMs: 0 });
    } catch (thrown) {
      // The thumb jumps under the pointer, and takes the rest of the click.
      if (!(thrown instanceof GestureFailure)) throw thrown;
    }
    await this.#changeSince(before);
  }
}
