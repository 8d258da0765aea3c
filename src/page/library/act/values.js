// Reading what a field or an editor holds, and judging whether that is what was entered.

import { elementOf, Refusal, rememberedElementOf } from '../core.js';
import { describe, oneLine, shorten } from '../dom/names.js';
import { isSecret, maskSecrets, SECRET_MASK } from '../dom/secrets.js';
import { allElements, isElementNode } from '../dom/tree.js';

/** @import * as Calls from '../calls.js' */
/** @import { Handle } from '../core.js' */

/** Stands in an editor's text for a stretch that the editor does not draw. */
export const UNDRAWN = '\0';
/** What an input mask puts between the characters that matter. */
export const MASK_CHARACTERS = /[\s\p{Sc}()./,:_+%'’-]/gu;
const UNTYPED_INPUTS = /^(button|checkbox|file|hidden|image|radio|reset|submit)$/;

/**
 * @param {Element | null} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
export function isTextField(element) {
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && !UNTYPED_INPUTS.test(element.type));
}

/**
 * @param {Element} field a form control or an editing host
 * @returns {string}
 */
export function heldValueOf(field) {
  return 'value' in field ? String(field.value) : editorLinesOf(field).replaceAll(UNDRAWN, '…');
}

/**
 * The value as a reply may show it.
 * @param {Element} field
 * @param {string} value
 * @returns {string}
 */
export function shownValueOf(field, value) {
  return isSecret(field) && value !== '' ? SECRET_MASK : shorten(maskSecrets(value), 200);
}

/**
 * An editor's text, a line for each block, without the blank lines and spacing in which editors differ.
 * @param {Element} host
 * @param {{ part: Element, text: string }} [replaced] read as if this part held this text
 * @returns {string}
 */
export function editorLinesOf(host, replaced) {
  /** @type {(node: Node) => string} */
  const read = (node) => {
    if (!isElementNode(node)) return node.nodeType === Node.TEXT_NODE ? readText(node) : '';
    if (node.localName === 'br') return '\n';
    if (node instanceof HTMLImageElement) return node.alt;
    const style = getComputedStyle(node);
    const foreign = node instanceof HTMLElement && !node.isContentEditable;
    const sized = node instanceof HTMLElement && (node.style.height || node.style.width);
    if (sized && !node.hasChildNodes()) return UNDRAWN;
    const placeholder = foreign && (node.ariaHidden === 'true' || style.pointerEvents === 'none');
    if (placeholder || style.display === 'none') return '';
    const text = node === replaced?.part ? replaced.text : [...node.childNodes].map(read).join('');
    return /^inline|contents/.test(style.display) ? text : `\n${text}\n`;
  };
  /** @type {(node: Node) => string} */
  const readText = ({ nodeValue, parentElement }) => {
    const keepsBreaks = parentElement && /^(pre|break)/.test(getComputedStyle(parentElement).whiteSpace);
    return (keepsBreaks ? nodeValue : nodeValue?.replaceAll('\n', ' ')) ?? '';
  };
  const lines = read(host).replace(/[\u200b\ufeff]/g, '').split('\n');
  return lines.map(oneLine).filter(Boolean).join('\n');
}

/**
 * Whether the editor shows the wanted lines, as far as it draws them.
 * @param {string} shown
 * @param {string} wanted
 * @returns {boolean}
 */
export function editorShows(shown, wanted) {
  if (!shown.includes(UNDRAWN)) return shown === wanted;
  const whole = wanted.replace(/\s/g, '');
  const pieces = shown.replace(/\s/g, '').split(UNDRAWN);
  let from = 0;
  for (const piece of pieces) {
    const at = whole.indexOf(piece, from);
    if (at < 0) return false;
    from = at + piece.length;
  }
  return whole.startsWith(pieces[0]) && whole.endsWith(pieces.at(-1) ?? '') && pieces.some(Boolean) === Boolean(whole);
}

/**
 * Whether what the field holds says the same as what was entered, however the page has formatted it.
 * @param {string} entered
 * @param {string} held
 * @returns {boolean}
 */
export function keepsContent(entered, held) {
  const [wanted, got] = [entered.trim(), held.trim()];
  if (wanted === got) return true;
  const [amount, heldAmount] = [amountOf(wanted), amountOf(got)];
  // A mask that drops or moves a decimal point or a sign keeps the digits, and changes the sum.
  if ([amount, heldAmount].some((number) => number?.exact)) return amount?.value === heldAmount?.value;
  const significant = wanted.replace(MASK_CHARACTERS, '');
  // A mask for phone numbers may begin with a fixed country code.
  const national = /^[\d(]/.test(wanted) && significant.length >= 7 ? got.replace(/^\+\d{1,3}[\s(-]/, '') : got;
  if (national !== got && national.replace(MASK_CHARACTERS, '') === significant) return true;
  if (significant !== got.replace(MASK_CHARACTERS, '')) return false;
  // Among digits, separators are free. In words they carry meaning, so a mask may only add some.
  return /^\d+$/.test(significant) || isSubsequence(wanted, got);
}

/**
 * The number that the text spells, with or without grouping and a currency.
 * @param {string} text
 * @returns {{ value: number, exact: boolean } | null} `exact` if it has a sign or a fraction
 */
export function amountOf(text) {
  const plain = text.replace(/[\s\p{Sc}%'’]/gu, '');
  const parts = /^(-?)([1-9]\d{0,2}(?:([.,])\d{3})(?:\3\d{3})+|[1-9]\d{0,2}(?:,\d{3})|[1-9]\d{0,2}\.\d{3}(?=,)|\d*)(?:[.,](\d+))?$/.exec(plain);
  if (!parts || !/\d/.test(plain)) return null;
  const [, sign, whole, , fraction] = parts;
  // "1.000" is a thousand on a page that groups with points, and one on a page that does not.
  if (groupsWithPoints() && /^[1-9]\d{0,2}\.\d{3}$/.test(plain)) return { value: Number(whole + fraction), exact: false };
  return { value: Number(`${sign}${whole.replace(/\D/g, '') || 0}.${fraction ?? 0}`), exact: Boolean(sign || fraction) };
}

/** @returns {boolean} */
function groupsWithPoints() {
  try {
    return (10000).toLocaleString(document.documentElement.lang || undefined).includes('.');
  } catch {
    return false;
  }
}

/**
 * @param {string} part
 * @param {string} whole
 * @returns {boolean}
 */
function isSubsequence(part, whole) {
  let matched = 0;
  for (let index = 0; index < whole.length; index++) if (whole[index] === part[matched]) matched += 1;
  return matched === part.length;
}

/**
 * @param {Element} field
 * @param {string} entered
 * @param {string} [held]
 * @returns {Refusal}
 */
export function valueMismatch(field, entered, held = heldValueOf(field)) {
  const [expected, actual] = [shownValueOf(field, entered), shownValueOf(field, held)];
  const message = `${describe(field)} holds ${JSON.stringify(actual)} instead of ${JSON.stringify(expected)}`;
  return new Refusal('fill_value_mismatch', message, { expected, actual });
}

/**
 * Refuses unless the passage occurs just once.
 * @param {Element} field
 * @param {string} text
 * @param {string} passage
 * @returns {number}
 */
export function offsetOfPassage(field, text, passage) {
  const offset = text.indexOf(passage);
  if (offset >= 0 && !text.includes(passage, offset + 1)) return offset;
  const shown = JSON.stringify(shownValueOf(field, passage));
  throw new Refusal('passage_not_unique', `${describe(field)} ${offset < 0 ? `does not hold ${shown}` : `holds ${shown} more than once`}`);
}

/**
 * The span of a field's text that a value replaces.
 * @param {Element} field
 * @param {string} text
 * @param {Calls.Place} place
 * @returns {[number, number]}
 */
export function spanOf(field, text, place) {
  if (place.kind === 'whole') return [0, text.length];
  if (place.kind === 'passage') {
    const offset = offsetOfPassage(field, text, place.text);
    return [offset, offset + place.text.length];
  }
  const selection = place.kind === 'caret' && isTextField(field) ? field : null;
  return [selection?.selectionStart ?? text.length, selection?.selectionEnd ?? text.length];
}

/**
 * @param {Element} field
 * @param {string} text
 * @param {string} value
 * @param {Calls.Place} place
 * @returns {string} the text with the value in that place
 */
export function withEdit(field, text, value, place) {
  const [from, to] = spanOf(field, text, place);
  return text.slice(0, from) + value + text.slice(to);
}

/**
 * The control, or the one that the page has rendered in its place. No action starts on such a successor.
 * @param {Element} control
 * @returns {Element | null}
 */
export function successorOf(control) {
  if (control.isConnected) return control;
  const marks = ['id', 'name', 'type', 'role', 'aria-label', 'placeholder'];
  if (control.matches('[type=checkbox i], [type=radio i]')) marks.push('value');
  const alike = allElements().filter(
    (other) => other.localName === control.localName && marks.every((mark) => other.getAttribute(mark) === control.getAttribute(mark)),
  );
  return alike.length === 1 ? alike[0] : null;
}

/**
 * The element of a handle, or the one that the page has rendered in its place since the action began.
 * @param {Handle} handle
 * @returns {Element}
 */
export function redrawnElementOf(handle) {
  const element = rememberedElementOf(handle);
  return (element && successorOf(element)) ?? elementOf(handle);
}
