// Fixed, read-only probes: the literal conditions of `--expect`, and the states that `wait` waits for.

import { elementOf, Refusal, rememberedElementOf } from '../core.js';
import { drawnBoxesOf } from '../dom/geometry.js';
import { describe, oneLine } from '../dom/names.js';
import { isEditingHost, roleOf } from '../dom/roles.js';
import { maskSecrets } from '../dom/secrets.js';
import { allElements, shadowRootOf } from '../dom/tree.js';
import { requireMeaning } from '../meaning/meaning.js';
import { checkedStateOf } from '../see/controls.js';
import { isOutOfUse, surfacesOf } from './aim.js';
import { requireEntriesKept } from './entered.js';
import { holdsFocus } from './focus.js';
import { heldValueOf, shownValueOf } from './values.js';

/** @import * as Calls from '../calls.js' */

/** @typedef {Calls.Precondition & { byName?: boolean }} Condition What must hold before an action. `byName: false` lets a ref be renamed. */

/**
 * @param {Element} element
 * @param {Calls.Probe} expectation
 * @returns {string | boolean | null}
 */
function probe(element, { field, attribute }) {
  switch (field) {
    case 'text':
      return element.textContent;
    case 'value':
      return 'value' in element || isEditingHost(element) ? heldValueOf(element) : null;
    case 'checked':
      return checkedStateOf(element);
    case 'attribute':
      return element.getAttribute(attribute ?? '');
    case 'exists':
      return true;
  }
}

/** @param {Condition} condition */
export function requireCondition(condition) {
  if (condition.field === 'meaning') requireMeaning(condition);
  else if (condition.field === 'entries') requireEntriesKept();
  else requireExpectation(condition);
}

/**
 * Those that must still hold once the action has moved the focus, which may change a field's name and its look.
 * @param {Condition[]} conditions
 * @returns {Condition[]}
 */
export function conditionsAfterFocus(conditions) {
  return conditions.flatMap((condition) => (condition.field === 'meaning' ? { ...condition, byName: false } : condition.field === 'entries' ? condition : []));
}

/** @param {Calls.RequireExpectation} condition */
export function requireExpectation(condition) {
  const { target, field, attribute, equals } = condition;
  const element = rememberedElementOf(condition.handle);
  const present = element?.isConnected ? element : null;
  const found = present ? probe(present, condition) : field === 'exists' ? false : undefined;
  if (found === equals) return;
  /** @type {(value: unknown) => unknown} */
  const shown = (value) => (typeof value === 'string' && element ? shownValueOf(element, value) : (value ?? null));
  const [expected, actual] = [shown(equals), shown(found)];
  const subject = field === 'attribute' ? `attribute ${attribute}` : field;
  const message = `${target}: expected ${subject} ${JSON.stringify(expected)}, found ${present ? JSON.stringify(actual) : 'no such element'}`;
  throw new Refusal('expectation_failed', message, { condition: { target, field, attribute }, expected, actual });
}

/** @returns {string} the text that a person could read in this document, on one line */
export function readableText() {
  const roots = allElements().flatMap((element) => (element.checkVisibility() ? (shadowRootOf(element) ?? []) : []));
  const tops = [document.body, ...roots.flatMap((root) => [...root.childNodes])];
  const texts = tops.map((top) => {
    if (top instanceof HTMLElement) return drawnBoxesOf(top).length > 0 ? top.innerText : '';
    return top?.nodeType === Node.TEXT_NODE ? top.nodeValue : '';
  });
  return oneLine(texts.join(' '));
}

/** @param {Calls.ShowsText} args */
export function showsText({ text }) {
  // Masked, or waiting for guesses would give a secret away.
  return maskSecrets(readableText()).includes(oneLine(text));
}

/** @param {Calls.ReadStates} args */
export function elementStates({ handle }) {
  const element = elementOf(handle);
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  return {
    target: describe(control),
    visible: surfacesOf(element).some((surface) => drawnBoxesOf(surface).length > 0),
    enabled: !isOutOfUse(element),
    checked: checkedStateOf(control),
    focused: holdsFocus(control),
    radio: /radio$/.test(roleOf(control)),
  };
}
