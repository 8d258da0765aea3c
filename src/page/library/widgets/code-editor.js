// Code editors keep their text in a model, draw only a part of it, and indent or close brackets as keys arrive.
// A paste gets text in as it is, and a copy gets all of it out. Neither touches any clipboard.

import { fireClipboardEvent } from '../act/clipboard.js';
import { keepEntry } from '../act/entered.js';
import { takeFocus } from '../act/focus.js';
import { editorLinesOf, editorShows, isTextField, shownValueOf, UNDRAWN, valueMismatch, withEdit } from '../act/values.js';
import { Refusal } from '../core.js';
import { ancestorsOf, faceOf, isInputProxy } from '../dom/faces.js';
import { describe, nameOf } from '../dom/names.js';
import { flatContains } from '../dom/tree.js';

/** @import * as Calls from '../calls.js' */
/** @import { Routine } from './routine.js' */

/** How long an editor may take to draw what was pasted. */
const PASTE_MS = 1000;

/**
 * The input proxy of the editor that the element is, wraps or is a part of.
 * @param {Element} element
 * @returns {HTMLElement | undefined}
 */
export function inputProxyFor(element) {
  const isHelper = element.ariaHidden === 'true' && isTextField(element);
  if (isInputProxy(element) && !isHelper) return /** @type {HTMLElement} */ (element);
  // A find box in an editor is a field of its own.
  if ((element.matches('html, body, input, textarea, select, button') && !isHelper) || /** @type {HTMLElement} */ (element).isContentEditable) return undefined;
  for (const box of [element, ...ancestorsOf(element, 8)]) {
    const proxies = [...box.querySelectorAll('textarea, [role=textbox]')].filter((inner) => inner.ariaHidden !== 'true' && isInputProxy(inner));
    if (proxies.length === 0) continue;
    const face = proxies.length === 1 && faceOf(proxies[0]);
    return face && (box === element || flatContains(face, element)) ? /** @type {HTMLElement} */ (proxies[0]) : undefined;
  }
  return undefined;
}

/**
 * @param {Element} host an editing host
 * @returns {boolean}
 */
export function isCodeEditor(host) {
  const { fontFamily, whiteSpace } = getComputedStyle(host);
  const isForCode = host.matches('[autocorrect=off][translate=no]') || (host.matches('[spellcheck=false]') && /mono|courier|consol|menlo/i.test(fontFamily));
  // Formatting would not survive a copy and a paste as plain text.
  return isForCode && /^(pre|break)/.test(whiteSpace) && !host.querySelector('p, li, h1, h2, h3, b, strong, em, a[href]');
}

/**
 * A terminal would run what is pasted, and has no text to replace.
 * @param {Element} proxy
 */
export function requireNoTerminal(proxy) {
  if (proxy.ariaMultiLine === 'false' || /\bterminal\b/i.test(nameOf(proxy))) throw new Refusal('wrong_target', `${describe(proxy)} is a terminal: use \`type\``);
}

/**
 * @param {Routine} routine
 * @param {HTMLElement} editor an input proxy or an editing host
 * @param {string} value
 * @param {Calls.Place} place
 * @returns {Promise<Calls.Filled | null>}
 */
export async function fillCodeEditor(routine, editor, value, place) {
  if (place.kind === 'caret') return insertAtCaret(routine, editor, value);
  const before = await copyAfter(routine, editor, 'Mod+a');
  const drawn = isInputProxy(editor) ? null : editorLinesOf(editor);
  if (before === null && place.kind === 'passage' && drawn !== '') throw new Refusal('wrong_target', `${describe(editor)} does not give out its text: fill all of it`);
  let wanted;
  try {
    wanted = withEdit(editor, before ?? '', value, place);
  } catch (thrown) {
    await deselect(routine, editor);
    throw thrown;
  }
  if (place.kind === 'end') await deselect(routine, editor);
  routine.isFinishing = true;
  await paste(routine, editor, place.kind === 'end' ? value : wanted);
  if (!editor.isConnected) return null;
  const held = await copyAfter(routine, editor, 'Mod+a');
  await deselect(routine, editor);
  if (held === null && drawn !== null) return readDrawnLines(editor, place.kind === 'end' ? `${drawn}${value}` : wanted);
  if (held === null && (wanted !== '' || before === null)) return { value: '', unconfirmed: 'it does not give out its text' };
  // With nothing to select, editors copy the empty line or nothing.
  const isExact = held === wanted || (wanted === '' && (held ?? '\n') === '\n') || (before === '\n' && place.kind === 'end' && held === value);
  if (!isExact) throw valueMismatch(editor, wanted, held ?? '');
  if (drawn !== null) keepEntry(editor);
  return { value: shownValueOf(editor, wanted === '' ? '' : (held ?? '')) };
}

/**
 * Reading all the text would lose the caret, so only the text before it is checked.
 * @param {Routine} routine
 * @param {HTMLElement} editor
 * @param {string} value
 * @returns {Promise<Calls.Filled | null>}
 */
async function insertAtCaret(routine, editor, value) {
  routine.isFinishing = true;
  const hasChanged = await paste(routine, editor, value);
  if (!editor.isConnected) return null;
  const selectToStart = navigator.platform.startsWith('Mac') ? 'Shift+Meta+ArrowUp' : 'Shift+Control+Home';
  const held = await copyAfter(routine, editor, selectToStart);
  await deselect(routine, editor);
  if (held !== null && !held.endsWith(value)) throw valueMismatch(editor, value, held.slice(-value.length));
  const unconfirmed = held === null ? 'it does not give out its text' : hasChanged ? null : 'it shows no change';
  return { value: shownValueOf(editor, value), unconfirmed };
}

/**
 * @param {HTMLElement} host
 * @param {string} wanted
 * @returns {Calls.Filled}
 */
function readDrawnLines(host, wanted) {
  const shown = editorLinesOf(host);
  if (!editorShows(shown, editorLinesOf(host, { part: host, text: wanted }))) throw valueMismatch(host, wanted);
  keepEntry(host);
  return { value: shownValueOf(host, wanted), partial: shown.includes(UNDRAWN) };
}

/**
 * @param {Routine} routine
 * @param {HTMLElement} editor
 * @param {string} key selects what is to be copied
 * @returns {Promise<string | null>} null if the editor answers with no text
 */
async function copyAfter(routine, editor, key) {
  await routine.press(editor, [key], { harmless: true });
  await routine.nextFrame();
  const copied = fireClipboardEvent('copy', {}, editor)?.['text/plain'];
  // Some editors put the text into their textarea, for the browser to copy.
  const offered = isTextField(editor) ? editor.value.slice(editor.selectionStart ?? 0, editor.selectionEnd ?? 0) : '';
  return (copied ?? (offered || null))?.replace(/\r\n?/g, '\n') ?? null;
}

/**
 * Leaves the caret at the end of what was selected.
 * @param {Routine} routine
 * @param {HTMLElement} editor
 */
function deselect(routine, editor) {
  return routine.press(editor, ['ArrowRight'], { harmless: true });
}

/**
 * @param {Routine} routine
 * @param {HTMLElement} editor
 * @param {string} text replaces the selection
 * @returns {Promise<boolean>} whether the editor has drawn other text since
 */
async function paste(routine, editor, text) {
  const face = faceOf(editor) ?? editor;
  const drawn = face.textContent;
  if (text === '') await routine.press(editor, ['Backspace']);
  else {
    const isTaken = await routine.byScript(editor, () => fireClipboardEvent('paste', { 'text/plain': text }, editor) !== null, () => takeFocus(editor));
    if (!isTaken && face.textContent === drawn) await routine.enter(editor, text, () => {});
  }
  return routine.waitFor(() => face.textContent !== drawn, PASTE_MS);
}
