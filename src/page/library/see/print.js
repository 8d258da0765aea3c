// Masks secret fields for as long as the page is being printed. A PDF holds text, so painting over it would not do.

import { PICKED_INPUTS } from '../act/text.js';
import { isTextField } from '../act/values.js';
import { lifetime } from '../core.js';
import { isSecret } from '../dom/secrets.js';
import { FRAME_TAGS, survey } from '../dom/survey.js';

/** @import * as Calls from '../calls.js' */

/** Undoes each mask. @type {Map<Element, () => void>} */
const printMasks = new Map();
let printMasksLapse = 0;

/**
 * A style attribute, because nothing in the page's print styles can override it.
 * @param {HTMLElement} element
 */
function maskInPrint(element) {
  if (printMasks.has(element)) return;
  const [name, value] = isTextField(element) && !PICKED_INPUTS.has(element.type) ? ['-webkit-text-security', 'disc'] : ['visibility', 'hidden'];
  const { style } = element;
  const [hadStyle, before] = [element.hasAttribute('style'), style.cssText];
  style.setProperty('transition', 'none', 'important');
  style.setProperty(name, value, 'important');
  printMasks.set(element, () => {
    style.cssText = before;
    if (!hadStyle && element.getAttribute('style') === '') element.removeAttribute('style');
  });
}

export function unmaskAfterPrint() {
  clearTimeout(printMasksLapse);
  printMasks.forEach((undo) => undo());
  printMasks.clear();
}

export function unmaskOnLeave() {
  lifetime.signal.addEventListener('abort', unmaskAfterPrint);
}

/** The frames that `maskForPrint` listed last. @type {Element[]} */
let printedFrames = [];

/** Also what is not on screen, since print styles may show it. The masks lapse by themselves if the daemon goes. */
export const maskForPrint = survey((/** @type {Calls.MaskForPrint} */ { for_ms }, { frames, elements }) => {
  printedFrames = elements.filter((element) => FRAME_TAGS.has(element.localName) && Reflect.get(element, 'contentWindow'));
  frames.push(...printedFrames);
  const fields = /** @type {HTMLInputElement[]} */ (elements.filter(isSecret));
  fields.filter((field) => field.value !== '' && !['password', 'hidden'].includes(field.type)).forEach(maskInPrint);
  clearTimeout(printMasksLapse);
  printMasksLapse = setTimeout(unmaskAfterPrint, for_ms);
  return null;
});

/**
 * Leaves out the frames in which nothing could be masked.
 * @param {Calls.HideFramesForPrint} args
 */
export function hideFramesForPrint({ indexes }) {
  for (const index of indexes) maskInPrint(/** @type {HTMLElement} */ (printedFrames[index]));
}
