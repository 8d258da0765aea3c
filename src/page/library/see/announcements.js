// Reports the page's short-lived messages to the daemon: live regions, toasts and validation messages.

import { nextTask } from '../act/turns.js';
import { idOf, lifetime, notify } from '../core.js';
import { contentTextOf, describe, oneLine, shorten } from '../dom/names.js';
import { isSecret, maskSecrets } from '../dom/secrets.js';
import { flatChildren, flatClosest, isElementNode, referencedBy } from '../dom/tree.js';
import { lastActionTime } from '../meaning/meaning.js';
import { ROW_SELECTOR } from '../meaning/owners.js';
import { RELATIVE_TIME } from '../meaning/sameness.js';
import { isWrittenText } from './extract.js';
import { isFixed } from './layers.js';
import { Legibility } from './legibility.js';

const LIVE_REGION = '[role=alert], [role=status], [role=log], [aria-live]:not([aria-live=off]), output';
const NEVER_ANNOUNCED = `[role=timer], [role=marquee], [role=progressbar], [role=menu], [role=listbox], [role=tooltip],
  [contenteditable], [data-tabvalet-sign], script, style, svg, select, textarea`;
/** What authors call a message that has no role. */
const MESSAGE_NAME = /toast|snack|notif|flash|growl|alert|error|invalid|danger|warning/i;
const SHOWING_NAME = /(^|[\s_-])(show|shown|visible|open|active|in)(\s|$)/;
const HIDING_NAME = /(^|[\s_-])(hide|hidden|none|invisible)(\s|$)/;
const HIDING_STYLE = /display: ?none|visibility: ?hidden|opacity: ?0(;|$)/;
/** A message that only says that the page is busy. */
const BUSY_TEXT = /^(loading|saving|sending|searching|please wait)\b|(…|\.\.\.)$/i;
const LONGEST_MESSAGE = 300;
/** Bounds the work on a page that redraws much at once. */
const MOST_CHANGES_EXAMINED = 40;
/** A change this soon after the agent's input is taken for the answer to it. */
const ANSWER_MS = 5000;
/** A region that changes this often within `TICKING_MS`, unasked, is a clock or a carousel. */
const TICKS = 3;
const TICKING_MS = 10_000;

/** Each source's last message, and when it changed without input from the agent. @type {WeakMap<Element, { text: string, at: number, ticks: number[] }>} */
const lastMessages = new WeakMap();
/** Elements that have changed since the last look, each with the text that it had. @type {Map<Element, string>} */
const changedElements = new Map();
/** Plain texts that came in answer to input. One that goes again by itself was a message. @type {{ element: Element, text: string, input: number }[]} */
let possibleMessages = [];
let isCheckDue = false;
let changedAt = performance.now();
let isNarrationMuted = false;

const announcementObserver = new MutationObserver(noteChanges);

export function watchAnnouncements() {
  lifetime.signal.addEventListener('abort', () => announcementObserver.disconnect());
  // What the parser adds is the page's initial content, and no message.
  if (document.readyState === 'loading') addEventListener('DOMContentLoaded', () => watchAnnouncementsIn(document), { signal: lifetime.signal });
  else watchAnnouncementsIn(document);
  addEventListener('invalid', announceInvalid, { capture: true, signal: lifetime.signal });
}

/** @param {Node} root the document or a shadow root */
export function watchAnnouncementsIn(root) {
  const attributeFilter = ['aria-invalid', 'class', 'hidden', 'open', 'style'];
  announcementObserver.observe(root, { subtree: true, childList: true, characterData: true, characterDataOldValue: true, attributeFilter, attributeOldValue: true });
}

/** @returns {number} when the observer last saw the page change */
export function lastChangeTime() {
  return changedAt;
}

/**
 * A widget tells screen readers of each step that a routine takes in it. The reply gives the result instead.
 * @param {boolean} isMuted
 */
export function muteNarration(isMuted) {
  isNarrationMuted = isMuted;
}

/** @param {MutationRecord[]} records */
function noteChanges(records) {
  changedAt = performance.now();
  for (const record of records) {
    for (const element of elementsRevealedBy(record)) {
      const mayBeMessage = () => element.closest(LIVE_REGION) !== null || MESSAGE_NAME.test(element.getAttribute('class') ?? '');
      if (changedElements.has(element) || (changedElements.size >= MOST_CHANGES_EXAMINED && !mayBeMessage())) continue;
      changedElements.set(element, (record.type === 'characterData' ? record.oldValue : record.removedNodes[0]?.textContent) ?? '');
    }
  }
  if (isCheckDue || changedElements.size + possibleMessages.length === 0) return;
  isCheckDue = true;
  nextTask().then(checkChanges);
}

/**
 * @param {MutationRecord} record
 * @returns {Element[]} those that may show new text because of it
 */
function elementsRevealedBy({ type, target, addedNodes, removedNodes, attributeName, oldValue }) {
  if (!isElementNode(target)) return target.parentElement ? [target.parentElement] : [...addedNodes].filter(isElementNode);
  if (type === 'childList') return [...(removedNodes.length > 0 && addedNodes.length === 0 ? [target] : []), ...[...addedNodes].map((node) => (isElementNode(node) ? node : target))];
  const [was, is] = [oldValue ?? '', target.getAttribute(attributeName ?? '') ?? ''];
  if (attributeName === 'aria-invalid') return is === 'true' ? validationMessagesOf(target) : [];
  if (lastMessages.has(target) || attributeName === 'hidden' || attributeName === 'open') return [target];
  if (attributeName === 'style') return HIDING_STYLE.test(was) !== HIDING_STYLE.test(is) ? [target] : [];
  return [SHOWING_NAME, HIDING_NAME, MESSAGE_NAME].some((name) => name.test(was) !== name.test(is)) ? [target] : [];
}

/**
 * @param {Element} field
 * @returns {Element[]}
 */
function validationMessagesOf(field) {
  return ['aria-errormessage', 'aria-describedby'].flatMap((attribute) => referencedBy(field, attribute));
}

function checkChanges() {
  isCheckDue = false;
  if (lifetime.signal.aborted) return;
  const input = lastActionTime();
  const isAnswer = performance.now() - input < ANSWER_MS;
  possibleMessages = possibleMessages.filter(({ element, text, input: cause }) => {
    const isGone = messageTextOf(element) === '';
    if (isGone && cause === input) announce(element, 'message', text);
    return !isGone && cause === input && performance.now() - cause < TICKING_MS;
  });
  for (const [element, earlier] of changedElements) {
    if (!element.isConnected || element.closest(NEVER_ANNOUNCED)) continue;
    const region = element.closest(LIVE_REGION) ?? element.querySelector(LIVE_REGION);
    // Of a long region, such as a log, only what is new is said.
    const source = region && element.contains(region) ? region : element;
    const text = messageTextOf(source);
    const kind = text && (region ? (region.matches('[role=alert], [aria-live=assertive]') ? 'alert' : 'status') : messageKindOf(element));
    if (kind || (text === '' && lastMessages.has(region ?? element))) noteMessage(region ?? element, { kind, text, earlier, input });
    else if (text && isAnswer && possibleMessages.length < MOST_CHANGES_EXAMINED && isPlainText(element, text) && isLegible(element)) possibleMessages.push({ element, text, input });
  }
  changedElements.clear();
}

/**
 * @param {Element} element
 * @returns {string} empty unless it shows a text that is short enough for a message
 */
function messageTextOf(element) {
  if (element.textContent.length > LONGEST_MESSAGE * 8 || !element.checkVisibility({ visibilityProperty: true })) return '';
  return shorten(contentTextOf(element), LONGEST_MESSAGE);
}

/**
 * @param {Element} element one that has no role of a live region
 * @returns {'' | 'toast' | 'invalid'}
 */
function messageKindOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const describes = element.id && `[aria-invalid=true]:is([aria-errormessage~="${CSS.escape(element.id)}"], [aria-describedby~="${CSS.escape(element.id)}"])`;
  if (describes && root.querySelector(describes)) return 'invalid';
  if (element.querySelector('input, select, textarea, [role=listbox], [role=menu]') || element.closest('a[href], button, dialog:modal') === element) return '';
  if ([element, element.parentElement].some((own) => own && MESSAGE_NAME.test(`${own.getAttribute('class')} ${own.id}`) && own.textContent.length <= LONGEST_MESSAGE)) return 'toast';
  const layer = flatClosest(element, isFixed) ?? [...element.children].find(isFixed);
  // A bar or a dialog is fixed too, and holds much beside this text.
  const isAlone = layer && layer.querySelectorAll('a[href], button, input').length <= 2 && layer.textContent.length <= element.textContent.length + LONGEST_MESSAGE;
  return isAlone && !layer.matches('dialog, [role$=dialog], [role=menu], [role=listbox], [role=tooltip]') ? 'toast' : '';
}

/**
 * @param {Element} element
 * @param {string} text
 * @returns {boolean} whether it reads as a remark, and not as a control, a row or a spinner
 */
function isPlainText(element, text) {
  // The rows of a virtual list come and go as it scrolls.
  const alike = [...(element.parentElement?.children ?? [])].slice(0, 20).filter((sibling) => sibling.className !== '' && sibling.classList[0] === element.classList[0]);
  return alike.length < 6 && /\p{L}/u.test(text) && !BUSY_TEXT.test(text) && !element.closest(`a, button, ${ROW_SELECTOR}`) && !element.querySelector('a, button, input, li, tr, [role]');
}

/**
 * Announces what a source now says, unless it has said that already or only ticks.
 * @param {Element} source
 * @param {{ kind: string, text: string, earlier: string, input: number }} message `input`: when the agent last acted
 */
function noteMessage(source, { kind, text, earlier, input }) {
  const now = performance.now();
  const last = lastMessages.get(source) ?? { text: text === oneLine(earlier) ? '' : oneLine(earlier), at: -Infinity, ticks: [] };
  const isAnswer = last.at < input && now - input < ANSWER_MS;
  // A repeated text counts only if it is an alert that answers new input.
  if (text === last.text && !(isAnswer && kind === 'alert' && earlier !== '')) return;
  const ticks = [...last.ticks.filter((at) => now - at < TICKING_MS), ...(isAnswer || !text ? [] : [now])];
  lastMessages.set(source, { text, at: text ? now : last.at, ticks });
  if (!text || BUSY_TEXT.test(text)) return;
  const onlyCounts = text !== last.text && last.text !== '' && text.replace(/\d+/g, '') === last.text.replace(/\d+/g, '');
  const tellsTime = text.search(RELATIVE_TIME) >= 0 || /\d:\d\d/.test(text);
  const isTicking = onlyCounts ? ticks.length > 0 || tellsTime : ticks.length > TICKS && kind !== 'alert' && !source.matches('[role=log]');
  if (isTicking) notify('ticking', { source: idOf(source) });
  else announce(source, kind, text, isLegible(source));
}

/**
 * @param {Element} source
 * @param {string} kind
 * @param {string} text
 * @param {boolean} [isSeen]
 */
function announce(source, kind, text, isSeen = true) {
  if (isNarrationMuted && !isSeen && kind === 'status') return;
  notify('announcement', { source: idOf(source), kind: isSeen ? kind : `${kind} (unseen)`, text });
}

/**
 * Whether a person can read all of a message. It may still be fading or sliding in.
 * @param {Element} message
 * @returns {boolean}
 */
function isLegible(message) {
  const legibility = new Legibility();
  const parts = [message, ...[...message.querySelectorAll('*')].slice(-MOST_CHANGES_EXAMINED)].filter((part) => flatChildren(part).some(isWrittenText) && part.checkVisibility());
  const isComing = flatClosest(message, (outer) => outer.getAnimations({ subtree: outer === message }).length > 0) !== null;
  return parts.every((part) => (isComing ? !legibility.isConcealed(part, getComputedStyle(part)) : legibility.visibilityOf(part, getComputedStyle(part)) === 'seen'));
}

/**
 * The browser shows a bubble for the first invalid field of a form that it refuses to send.
 * @param {Event} event
 */
function announceInvalid({ target: field }) {
  if (!(field instanceof HTMLInputElement || field instanceof HTMLSelectElement || field instanceof HTMLTextAreaElement)) return;
  // A script's `checkValidity` raises the event too, and shows nothing.
  if (!field.matches(':user-invalid') || field.form?.querySelector(':is(input, select, textarea):invalid') !== field) return;
  // Browsers quote the value in some of their complaints.
  announce(field, 'invalid', isSecret(field) ? describe(field) : `${describe(field)}: ${maskSecrets(field.validationMessage)}`);
}
