// A row of boxes that hold one character each, as for a one-time code.

import { beginEntry, keepEntry } from '../act/entered.js';
import { shownValueOf, valueMismatch } from '../act/values.js';
import { Refusal } from '../core.js';
import { ancestorsOf } from '../dom/faces.js';
import { describe } from '../dom/names.js';
import { isSecret } from '../dom/secrets.js';
import { elementsIn, hasBox } from './parts.js';

/** @import * as Calls from '../calls.js' */
/** @import { Routine } from './routine.js' */

const FEWEST_BOXES = 3;

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement}
 */
function isBox(element) {
  if (!(element instanceof HTMLInputElement) || !/^(text|tel|number|password)$/.test(element.type) || !hasBox(element)) return false;
  // One box of a row often takes more, so that a code can be pasted.
  const isMeantForOne = element.size === 1 || /one-time-code/.test(element.autocomplete) || /digit|character|code|otp|pin\b/i.test(element.ariaLabel ?? '');
  return element.maxLength === 1 || (isMeantForOne && element.getBoundingClientRect().width < 70);
}

/**
 * @param {HTMLInputElement[]} boxes
 * @returns {boolean} false for the parts of a phone or card number, which are narrow too
 */
function isRow(boxes) {
  const top = boxes[0]?.getBoundingClientRect().top;
  const fewest = boxes.every((box) => box.maxLength === 1) ? FEWEST_BOXES : FEWEST_BOXES + 1;
  return boxes.length >= fewest && boxes.filter((box) => box.maxLength > 1).length <= 1 && boxes.every((box) => Math.abs(box.getBoundingClientRect().top - top) <= 8);
}

/**
 * @param {Element} element one of the boxes, or a wrapper of them
 * @returns {HTMLInputElement[] | undefined}
 */
export function codeBoxesFor(element) {
  // Groups of boxes, as in "123 - 456", have a wrapper each, so the widest row counts.
  const holders = isBox(element) ? [element.parentElement ?? element, ...ancestorsOf(element)] : element.matches('html, body') ? [] : [element];
  return holders.map((holder) => elementsIn(holder).filter(isBox)).findLast(isRow);
}

/**
 * @param {HTMLInputElement[]} boxes
 * @param {string} value may have spaces or hyphens between its groups
 * @returns {string[]} a character for each box
 */
export function charactersFor(boxes, value) {
  const characters = value === '' ? boxes.map(() => '') : [...(value.length === boxes.length ? value : value.replace(/[\s-]/g, ''))];
  if (characters.length === boxes.length) return characters;
  throw new Refusal('value_not_accepted', `${describe(boxes[0])} begins a row of ${boxes.length} boxes, and the value has ${characters.length} characters`);
}

/**
 * @param {Routine} routine
 * @param {HTMLInputElement[]} boxes
 * @param {string[]} characters
 * @returns {Promise<Calls.Filled | null>}
 */
export async function fillCodeBoxes(routine, boxes, characters) {
  // A page sends the code as soon as all boxes are full, and must not get a mix of the old and the new.
  for (const box of boxes.toReversed()) {
    beginEntry(box);
    if (box.value !== '') await routine.press(box, ['Backspace'], { prepare: () => routine.nextFrame().then(() => box.select()) });
  }
  for (const [index, character] of characters.entries()) {
    routine.isFinishing = index === boxes.length - 1;
    await routine.nextFrame();
    if (character !== '') await routine.press(boxes[index], [character], { prepare: () => boxes[index].select() });
  }
  const [wanted, held] = [characters.join(''), () => boxes.map((box) => box.value).join('')];
  const isHeld = await routine.waitFor(() => held() === wanted, 300);
  if (boxes.some((box) => !box.isConnected)) return null;
  const field = boxes.find(isSecret) ?? boxes[0];
  if (!isHeld) throw valueMismatch(field, wanted, held());
  boxes.forEach(keepEntry);
  return { value: shownValueOf(field, wanted) };
}
