// Checks what `assert` claims of an element.

import { heldValueOf, shownValueOf } from '../act/values.js';
import { elementOf, Refusal } from '../core.js';
import { contentTextOf, describe, oneLine } from '../dom/names.js';
import { isEditingHost } from '../dom/roles.js';
import { isSecret, maskSecrets } from '../dom/secrets.js';
import { shadowRootOf } from '../dom/tree.js';

/** @import * as Calls from '../calls.js' */

/**
 * @param {Element} element
 * @returns {string} what a person can read in it, on one line
 */
function textShownBy(element) {
  if (!element.checkVisibility() && getComputedStyle(element).display !== 'contents') return '';
  const isPlain = element instanceof HTMLElement && !shadowRootOf(element);
  return isPlain ? maskSecrets(oneLine(element.innerText)) : contentTextOf(element);
}

/**
 * @param {Calls.Contradiction} claim
 * @returns {string | null} what is found instead, unless the claim is true
 */
export function contradiction({ handle, wanted }) {
  const element = elementOf(handle);
  /** @type {(holds: boolean, found: string) => string | null} */
  const unless = (holds, found) => (holds ? null : JSON.stringify(shownValueOf(element, found)));
  switch (wanted.of) {
    case 'text': {
      const text = textShownBy(element);
      return unless(text.includes(oneLine(wanted.is.text)) === wanted.is.shown, text);
    }
    case 'exact_text':
      return unless(textShownBy(element) === oneLine(wanted.is), textShownBy(element));
    case 'value': {
      if (!('value' in element || isEditingHost(element))) return `${describe(element)}, which has no value`;
      if (isSecret(element)) throw new Refusal('wrong_target', `${describe(element)} holds a secret, which is not compared`);
      const labels = element instanceof HTMLSelectElement ? [...element.selectedOptions].map(({ label }) => label) : [];
      return unless([heldValueOf(element), ...labels].includes(wanted.is), heldValueOf(element));
    }
    case 'attribute': {
      const value = element.getAttribute(wanted.is.name);
      return value === null ? 'no such attribute' : unless(maskSecrets(value) === wanted.is.value, value);
    }
  }
}
