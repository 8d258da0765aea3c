// Keeps the agent's copying and pasting off the person's clipboard, and on the session's own.
// The page's calls arrive from `session/clipboard-hook.js`; keys and the browser's own events are caught here.

import { lifetime, notify } from '../core.js';
import { isInputProxy } from '../dom/faces.js';
import { isSecret, maskSecrets, SECRET_MASK } from '../dom/secrets.js';
import { deepActiveElement } from '../dom/tree.js';
import { isAgentInput, lastGuardedTime, LATE_EVENT_MS, swallow } from './guard.js';
import { holdRepliesFor, markHeard } from './heard.js';
import { afterPageListeners } from './turns.js';
import { isTextField } from './values.js';

/** @import * as Calls from '../calls.js' */

/** @typedef {Record<string, string>} Formats A text for each media type. */

/** How long after a press or a key a page may read the clipboard, as in the browsers. */
const READ_WINDOW_MS = 5000;
/** A page may first fetch what it copies. */
const COPY_WINDOW_MS = 30_000;
const MOST_COPIED_CHARACTERS = 1 << 20;

/** The session's clipboard, as the daemon gave it for the latest action. @type {Formats} */
let sessionClipboard = {};
let copyCount = 0;
let agentPressedAt = -Infinity;
let personPressedAt = -Infinity;

/**
 * Whose doing a use of the clipboard is, if it comes now.
 * @returns {'agent' | 'person' | null} null if the page does it unprompted
 */
function clipboardUser() {
  const now = performance.now();
  // Every frame has a guard or a fence while the agent sends input to any of them.
  const agentAt = Math.max(agentPressedAt, lastGuardedTime());
  if (personPressedAt > agentAt && now - personPressedAt < COPY_WINDOW_MS) return 'person';
  // A press in one frame also lets those around it copy.
  if (navigator.userActivation.isActive) return now - agentAt > READ_WINDOW_MS + LATE_EVENT_MS ? 'person' : 'agent';
  return now - agentPressedAt < COPY_WINDOW_MS ? 'agent' : null;
}

/**
 * @param {Formats} formats
 * @param {boolean} [secret] whether it comes from a secret field
 */
function keepCopy(formats, secret = false) {
  const fits = Object.values(formats).join('').length <= MOST_COPIED_CHARACTERS;
  sessionClipboard = fits ? formats : {};
  const shown = secret ? SECRET_MASK : maskSecrets(sessionClipboard['text/plain'] ?? '');
  holdRepliesFor(`copy ${++copyCount}`);
  notify('copied', { id: copyCount, clipboard: { formats: sessionClipboard, shown } });
}

/** @param {Calls.ConfirmCopy} args */
export function confirmCopy({ id }) {
  markHeard(`copy ${id}`);
}

/**
 * Gives the page the event that the browser would, with data that is not the system's.
 * @param {string} type
 * @param {Formats} formats
 * @param {Element} [target]
 * @returns {Formats | null} what the event then holds, if the page has cancelled it
 */
export function fireClipboardEvent(type, formats, target = clipboardTarget()) {
  const event = new ClipboardEvent(type, { bubbles: true, cancelable: true, composed: true, clipboardData: new DataTransfer() });
  const data = /** @type {DataTransfer} */ (event.clipboardData);
  for (const [format, text] of Object.entries(formats)) data.setData(format, text);
  if (target.dispatchEvent(event)) return null;
  return Object.fromEntries(Array.from(data.types, (format) => [format, data.getData(format)]));
}

/** @returns {Element} where the browser would send a clipboard event */
function clipboardTarget() {
  const focused = deepActiveElement();
  const selected = getSelection()?.anchorNode;
  const holder = selected instanceof Element ? selected : selected?.parentElement;
  return (focused && (isTextField(focused) || isInputProxy(focused)) ? focused : (holder ?? focused)) ?? document.documentElement;
}

/** @returns {Formats | null} */
function selectedFormats() {
  const [field, selection] = [deepActiveElement(), getSelection()];
  if (field && isTextField(field)) {
    const { value, selectionStart, selectionEnd, type } = field;
    const text = selectionStart === null ? String(selection) : value.slice(selectionStart, Number(selectionEnd));
    if (type === 'password') return null;
    if (text) return { 'text/plain': text };
  }
  if (!selection?.rangeCount || !String(selection)) return null;
  const holder = document.implementation.createHTMLDocument().body;
  holder.append(selection.getRangeAt(0).cloneContents());
  return { 'text/plain': String(selection), 'text/html': holder.innerHTML };
}

/** @param {string} op copy, cut or paste */
function useSessionClipboard(op) {
  const fromPage = fireClipboardEvent(op, op === 'paste' ? sessionClipboard : {});
  if (op === 'paste') {
    // Only as text: markup from another site would run here.
    if (!fromPage && sessionClipboard['text/plain']) document.execCommand('insertText', false, sessionClipboard['text/plain']);
    return;
  }
  const field = deepActiveElement();
  const copied = fromPage ?? selectedFormats();
  if (!copied || Object.keys(copied).length === 0) return;
  keepCopy(copied, field !== null && isSecret(field));
  if (op === 'cut' && !fromPage) document.execCommand('delete');
}

/**
 * @param {KeyboardEvent} event
 * @returns {string | undefined} what the browser would do with the clipboard
 */
function clipboardShortcutOf({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const command = navigator.platform.startsWith('Mac') ? metaKey : ctrlKey;
  if (altKey) return undefined;
  if (command && key.toLowerCase() === 'v') return 'paste';
  if (command && !shiftKey) return { c: 'copy', x: 'cut', Insert: 'copy' }[key];
  return shiftKey && !command ? { Insert: 'paste', Delete: 'cut' }[key] : undefined;
}

/** @param {Event} event a press or a key */
function noteClipboardUser(event) {
  if (!event.isTrusted) return;
  if (!isAgentInput(event)) return void (personPressedAt = performance.now());
  agentPressedAt = performance.now();
  const op = event instanceof KeyboardEvent && clipboardShortcutOf(event);
  if (!op) return;
  afterPageListeners(event, () => {
    if (event.defaultPrevented) return;
    event.preventDefault();
    useSessionClipboard(op);
  });
}

/**
 * Stops what has got past the keys and the hook, before the browser uses the person's clipboard for it.
 * @param {Event} event
 */
function divertClipboardEvent(event) {
  const isAgents = isAgentInput(event) || performance.now() - agentPressedAt < READ_WINDOW_MS;
  if (!event.isTrusted || !isAgents || clipboardUser() !== 'agent') return;
  swallow(event);
  useSessionClipboard(event.type);
}

/**
 * @param {{ op: string, formats?: Formats }} request the page can forge one, but gains nothing that its own calls lack
 * @returns {{ verdict: 'browser' | 'refused' | 'done', formats?: Formats }}
 */
function answerClipboardCall({ op, formats = {} }) {
  const user = clipboardUser();
  if (user === 'person') return { verdict: 'browser' };
  const mayRead = performance.now() - agentPressedAt < READ_WINDOW_MS;
  if (!user || op === 'paste' || (op === 'read' && !mayRead)) return { verdict: 'refused' };
  if (op === 'read') return { verdict: 'done', formats: sessionClipboard };
  if (op === 'write') keepCopy(formats);
  if (op === 'copy' || op === 'cut') useSessionClipboard(op);
  return { verdict: 'done' };
}

/** Runs with `listenToInput`, and so right after the guard's own listeners. */
export function listenToClipboard() {
  const options = { capture: true, signal: lifetime.signal };
  for (const type of ['pointerdown', 'keydown']) addEventListener(type, noteClipboardUser, options);
  for (const type of ['copy', 'cut', 'paste']) addEventListener(type, divertClipboardEvent, options);
}

export function answerClipboardCalls() {
  performance.addEventListener(
    'tabvalet-clipboard',
    (event) => {
      const answer = answerClipboardCall(JSON.parse(/** @type {CustomEvent} */ (event).detail));
      performance.dispatchEvent(new CustomEvent('tabvalet-clipboard-answer', { detail: JSON.stringify(answer) }));
    },
    { signal: lifetime.signal },
  );
  lifetime.signal.addEventListener('abort', () => performance.dispatchEvent(new Event('tabvalet-unhook')));
}

/** @param {Calls.OfferClipboard} args */
export function offerClipboard({ clipboard, script }) {
  sessionClipboard = clipboard;
  if (script) agentPressedAt = performance.now();
}
