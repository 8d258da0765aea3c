// Which fields hold secrets, and keeping their values out of everything that leaves the page.

import { lifetime } from '../core.js';

/** Stands for a secret. Its length says nothing of the secret's. */
export const SECRET_MASK = '••••';

const SECRET_AUTOCOMPLETE = /(^|\s)(current-password|new-password|one-time-code|cc-[a-z-]+)(\s|$)/i;
/** Card fields that are masked where they stand, but whose values (a name, a year) are no secret elsewhere. */
const EVERYDAY_AUTOCOMPLETE = /(^|\s)cc-(?!number|csc)/i;
/** Catches a password that was revealed before the library came, and fields that declare nothing. */
const SECRET_FIELD_NAME = /pass(word|wd|code|phrase)|(^|[^a-z])(pwd|t?otp|cvv|cvc)([^a-z]|$)|card.?num/i;
/** A shorter value would match ordinary text. */
const SHORTEST_MASKED_IN_TEXT = 6;
const MOST_SECRETS_KEPT = 100;

/** Fields that have been password fields. @type {WeakSet<Node>} */
const formerPasswords = new WeakSet();
/** The last value of each secret field, since "show password" may copy it to another element. @type {Map<Element, string>} */
const secretValues = new Map();

const typeChanges = new MutationObserver(noteFormerPasswords);

export function watchSecrets() {
  watchSecretsIn(document);
  lifetime.signal.addEventListener('abort', () => typeChanges.disconnect());
  for (const type of ['input', 'focusin', 'pointerdown', 'click']) {
    addEventListener(type, noteSecretsNear, { capture: true, passive: true, signal: lifetime.signal });
  }
}

/** @param {Node} root the document or a shadow root */
export function watchSecretsIn(root) {
  typeChanges.observe(root, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
}

/** @param {MutationRecord[]} changes */
function noteFormerPasswords(changes) {
  for (const change of changes) {
    if (change.oldValue?.toLowerCase() === 'password') formerPasswords.add(change.target);
  }
}

/**
 * Notes passwords before the page can react to the event by revealing them.
 * @param {Event} event
 */
function noteSecretsNear(event) {
  const target = event.composedPath()[0];
  if (!(target instanceof Element)) return;
  const root = /** @type {Document | ShadowRoot} */ (target.getRootNode());
  if (event.type === 'input') isSecret(target);
  else root.querySelectorAll('input[type=password]').forEach(isSecret);
}

/**
 * Whether the element's value must not be shown: a password (revealed or not), a one-time code or a card field.
 * A secret's value is remembered for `maskSecrets`.
 * @param {Element} element
 * @returns {boolean}
 */
export function isSecret(element) {
  if (!['input', 'textarea', 'select'].includes(element.localName)) return false;
  const field = /** @type {HTMLInputElement} */ (element);
  if (/^(button|checkbox|file|image|radio|reset|submit)$/.test(field.type)) return false;
  if (!isSecretField(field)) return field.value !== '' && repeatsSecret(field.value);
  if (field.value && !EVERYDAY_AUTOCOMPLETE.test(field.getAttribute('autocomplete') ?? '')) {
    secretValues.delete(field);
    secretValues.set(field, field.value);
    if (secretValues.size > MOST_SECRETS_KEPT) secretValues.delete([...secretValues.keys()][0]);
  }
  return true;
}

/**
 * @param {HTMLInputElement} field
 * @returns {boolean}
 */
function isSecretField(field) {
  noteFormerPasswords(typeChanges.takeRecords());
  if (field.type === 'password') formerPasswords.add(field);
  return (
    formerPasswords.has(field) ||
    // A combobox calls itself a new password only to keep the browser's own suggestions away.
    (SECRET_AUTOCOMPLETE.test(field.getAttribute('autocomplete') ?? '') && !field.matches('[role=combobox][autocomplete=new-password]')) ||
    SECRET_FIELD_NAME.test(`${field.name} ${field.id}`) ||
    /disc|circle|square/.test(getComputedStyle(field).getPropertyValue('-webkit-text-security'))
  );
}

/** @returns {string[]} the values of the secret fields seen so far */
export function knownSecrets() {
  return [...secretValues.values()];
}

/**
 * @param {string} value
 * @returns {boolean}
 */
export function repeatsSecret(value) {
  return value.length >= 4 && knownSecrets().includes(value);
}

/**
 * The text without the values of the secret fields seen so far.
 * @param {string} text
 * @returns {string}
 */
export function maskSecrets(text) {
  for (const secret of secretValues.values()) {
    if (secret.length >= SHORTEST_MASKED_IN_TEXT) text = text.replaceAll(secret, SECRET_MASK);
  }
  return text;
}
