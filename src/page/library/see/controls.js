// What a snapshot says of one control: its value and its states.

import { ariaOf, internalAriaOf, isCustomElement } from '../dom/page-realm.js';
import { isEditingHost, roleOf, wordSet } from '../dom/roles.js';
import { isSecret, maskSecrets, SECRET_MASK } from '../dom/secrets.js';
import { Legibility } from './legibility.js';
import { drawnTextOf } from './spacing.js';

export const CHECKABLE_ROLES = wordSet('checkbox menuitemcheckbox menuitemradio radio switch');
const VALUED_ROLES = wordSet('combobox listbox meter progressbar searchbox slider spinbutton textbox');
/** Types of input that the role does not reveal and that decide how to fill it. */
const TELLING_INPUT_TYPES = wordSet('color date datetime-local file month password time week');
/** ARIA attributes that are worth a word when true. */
const STATES_BY_ATTRIBUTE = new Map(
  ['busy', 'pressed', 'readonly', 'required', 'selected'].map((state) => [`aria-${state}`, state]),
);

/**
 * @param {Element} element
 * @param {string} role
 * @returns {string} empty when it has none
 */
export function shownValue(element, role) {
  const isPicker = role === 'button' && element instanceof HTMLInputElement && (element.type === 'file' || element.type === 'color');
  if (!VALUED_ROLES.has(role) && !isPicker) return '';
  const value = ariaOf(element, 'aria-valuetext') ?? nativeValue(element) ?? ariaOf(element, 'aria-valuenow');
  return value && isSecret(element) ? SECRET_MASK : maskSecrets(value ?? '');
}

/**
 * @param {Element} element
 * @returns {string | null}
 */
function nativeValue(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(', ');
  if (element instanceof HTMLInputElement && element.files) return [...element.files].map((file) => file.name).join(', ');
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLProgressElement) return element.position < 0 ? null : `${Math.round(element.position * 100)}%`;
  if (element instanceof HTMLMeterElement) return String(element.value);
  return isEditingHost(element) ? drawnTextOf(element, new Legibility()) : null;
}

/**
 * The states that hold, as the words that a snapshot prints.
 * @param {Element} element
 * @param {string} role
 * @returns {string[]}
 */
export function statesOf(element, role) {
  const states = element.localName === 'a' ? [] : nativeStates(element);
  const checked = CHECKABLE_ROLES.has(role) && checkedStateOf(element);
  if (checked) states.push(checked === 'mixed' ? 'mixed' : 'checked');
  const attributes = element.hasAttributes() ? element.getAttributeNames() : [];
  if (isCustomElement(element)) attributes.push(...internalAriaOf(element).keys());
  for (const attribute of attributes) {
    const state = attribute.startsWith('aria-') && ariaState(attribute, ariaOf(element, attribute) ?? '');
    if (state && !states.includes(state)) states.push(state);
  }
  return states;
}

/**
 * @param {Element} element
 * @returns {boolean | 'mixed' | null} null if it is not something that can be checked
 */
export function checkedStateOf(element) {
  if (element instanceof HTMLInputElement && ['checkbox', 'radio'].includes(element.type)) {
    return element.indeterminate && element.type === 'checkbox' ? 'mixed' : element.checked;
  }
  const state = ariaOf(element, 'aria-checked') ?? ariaOf(element, 'aria-pressed');
  if (state === null) return CHECKABLE_ROLES.has(roleOf(element)) ? false : null;
  return state === 'mixed' ? 'mixed' : state === 'true';
}

/**
 * @param {Element} element
 * @returns {string[]}
 */
function nativeStates(element) {
  const states = [];
  if (element.localName === 'summary') states.push(element.parentElement?.hasAttribute('open') ? 'expanded' : 'collapsed');
  if (element.matches(':disabled')) states.push('disabled');
  if (!['input', 'select', 'textarea'].includes(element.localName)) return states;
  const field = /** @type {HTMLInputElement} */ (element);
  if (TELLING_INPUT_TYPES.has(field.type)) states.unshift(`type=${field.type}`);
  if (field.multiple) states.push('multiple');
  if (field.readOnly) states.push('readonly');
  if (field.required) states.push('required');
  // A required field that is merely still empty is not yet wrong.
  if (field.willValidate && !field.validity.valid && (!field.validity.valueMissing || field.matches(':user-invalid'))) {
    states.push('invalid');
  }
  return states;
}

/**
 * @param {string} attribute
 * @param {string} value
 * @returns {string | undefined}
 */
function ariaState(attribute, value) {
  const holds = value !== '' && value !== 'false';
  switch (attribute) {
    case 'aria-expanded':
      return value === 'true' ? 'expanded' : value === 'false' ? 'collapsed' : undefined;
    case 'aria-current':
    case 'aria-invalid':
      return holds ? attribute.slice('aria-'.length) : undefined;
    case 'aria-sort':
      return value === 'ascending' || value === 'descending' ? value : undefined;
    default:
      return value === 'true' ? STATES_BY_ATTRIBUTE.get(attribute) : undefined;
  }
}

/**
 * The control that a label stands in for, because the control itself is not rendered.
 * @param {HTMLLabelElement} label
 * @returns {Element | null}
 */
export function controlBehind(label) {
  const control = label.control;
  if (!control?.matches('[type=checkbox i], [type=radio i], [type=file i]')) return null;
  return control.checkVisibility({ visibilityProperty: true }) ? null : control;
}
