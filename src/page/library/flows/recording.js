// While a flow is being recorded, tells the daemon what is done in this document. A secret's value stays here.

import { isAgentInput, originOf } from '../act/guard.js';
import { heldValueOf } from '../act/values.js';
import { documentId, idOf, lifetime, notify } from '../core.js';
import { describe, nameOf } from '../dom/names.js';
import { CONTROL_ROLES, isEditingHost, roleOf, wordSet } from '../dom/roles.js';
import { isSecret, maskSecrets } from '../dom/secrets.js';
import { isShownFrame, survey } from '../dom/survey.js';
import { flatClosest, flatContains, flatParent } from '../dom/tree.js';
import { isWork, mutePresence, startsScrolling } from '../people/presence.js';
import { candidateTargetsOf } from './targets.js';

/** @import { Candidate } from './targets.js' */

/**
 * @typedef {{ key: string, name: string, targets: Candidate[], unique: boolean }} Subject an element, as it was then
 * @typedef {{ element: Element, subject: Subject, x: number, y: number, at: string, selected: string }} Press where a button went down
 */

/** The pointer must move this far for a press to be a drag. */
const DRAG_PIXELS = 12;
const FLUSH_DELAY_MS = 500;
const LONE_MODIFIERS = wordSet('Alt AltGraph CapsLock Control Dead Meta Process Shift Unidentified');
/** Fields whose keys and clicks only serve to set a value, which is recorded instead. */
const VALUE_PICKERS = 'select, option, input:is([type=checkbox], [type=radio], [type=range], [type=color])';
const BUTTON_INPUTS = 'input:is([type=button], [type=file], [type=image], [type=reset], [type=submit])';

let recordingEnd = new AbortController();
recordingEnd.abort();

export function stopRecordingOnLeave() {
  lifetime.signal.addEventListener('abort', () => recordingEnd.abort());
}

/** @type {Record<string, unknown>[]} */
const unsent = [];
let isPresenceUnsent = false;
let flushTimer = 0;
/** @type {Press | null} */
let press = null;
/** The controls that the pointer has passed over since the last click, the latest last. @type {Element[]} */
let passedOver = [];
/** A field's name may change with its value, so it is named once while it is being filled. @type {[Element, Subject] | null} */
let beingFilled = null;

/**
 * @param {Element} element
 * @returns {Subject}
 */
function subjectOf(element) {
  const name = nameOf(element) || element.getAttribute('name') || element.id;
  return { key: `${documentId}/${idOf(element)}`, name, ...candidateTargetsOf(element) };
}

/**
 * @param {string} does
 * @param {Record<string, unknown>} [details]
 */
function record(does, details) {
  if (does === 'fill' && unsent.at(-1)?.subject === details?.subject) unsent.pop();
  unsent.push({ does, ...details, when: Date.now() });
  if (does === 'fill') flushSoon();
  else flush();
}

// Chrome delivers one message per round trip, and drops those that are still queued when the page unloads. Typing and
// presence are therefore batched, so that the click or key which leaves the page is never stuck behind them.
function flushSoon() {
  flushTimer ||= setTimeout(flush, FLUSH_DELAY_MS);
}

function flush() {
  clearTimeout(flushTimer);
  if (unsent.length > 0) notify('interactions', unsent.splice(0));
  if (isPresenceUnsent) notify('person');
  [flushTimer, isPresenceUnsent] = [0, false];
}

/** Stands in for `notePresence` while recording. @param {Event} event */
function recordPresence(event) {
  if (isAgentInput(event) || !isWork(event)) return;
  isPresenceUnsent = true;
  flushSoon();
}

/**
 * @param {Element} element
 * @returns {Element} the control that it is a part of, or else itself
 */
export function controlAround(element) {
  const isControl = (/** @type {Element} */ above) =>
    CONTROL_ROLES.has(roleOf(above)) || above.matches('label, summary, [draggable=true]') || isEditingHost(above);
  return flatClosest(element, isControl) ?? element.closest('svg') ?? element;
}

/** @param {Element} element */
function takesText(element) {
  return isEditingHost(element) || (element.matches('input, textarea') && !element.matches(`${VALUE_PICKERS}, ${BUTTON_INPUTS}`));
}

/** @param {KeyboardEvent | MouseEvent} event */
function modifiersOf(event) {
  const [own, other] = navigator.platform.startsWith('Mac') ? ['Meta', 'Control'] : ['Control', 'Meta'];
  return [own, other, 'Alt', 'Shift'].filter((key) => event.getModifierState(key)).map((key) => (key === own ? 'Mod' : key));
}

/**
 * @param {MouseEvent} event
 * @param {Element} element
 */
function offsetIn(event, element) {
  const box = element.getBoundingClientRect();
  return `${Math.round(event.clientX - box.left)},${Math.round(event.clientY - box.top)}`;
}

/**
 * The control that opened the floating menu which holds the element, if the pointer only passed over it.
 * @param {Element} element
 */
function hoverOpenerOf(element) {
  const menu = flatClosest(element, (above) => /absolute|fixed/.test(getComputedStyle(above).position));
  const holder = menu && flatParent(menu);
  if (!menu || !holder || holder === document.body || !holder.matches(':hover')) return null;
  const opener = passedOver.findLast((passed) => flatContains(holder, passed) && !flatContains(menu, passed));
  return opener?.checkVisibility() ? opener : null;
}

/** @param {PointerEvent} event */
function recordPassing(event) {
  passedOver = [...passedOver.slice(-30), controlAround(originOf(event))];
}

/** The target is identified at the press, because the page may change before the button comes up. @param {PointerEvent} event */
function recordPress(event) {
  const element = controlAround(originOf(event));
  const field = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  const opener = hoverOpenerOf(element);
  if (opener) record('hover', { subject: subjectOf(opener) });
  [passedOver, beingFilled, press] = [[], null, null];
  if (field.matches(VALUE_PICKERS) || (event.pointerType === 'mouse' && startsScrolling(event))) return;
  const [x, y, selected] = [event.clientX, event.clientY, String(getSelection())];
  press = { element, subject: subjectOf(element), x, y, at: offsetIn(event, element), selected };
}

/**
 * @param {Press} held
 * @param {PointerEvent} event
 */
function followedPointer({ element, at }, event) {
  const [before, now] = [at, offsetIn(event, element)].map((offset) => offset.split(',').map(Number));
  return Math.hypot(now[0] - before[0], now[1] - before[1]) < DRAG_PIXELS;
}

/** @param {PointerEvent} event */
function recordRelease(event) {
  if (!press) return;
  const { element, subject, x, y, at, selected } = press;
  const moved = Math.hypot(event.clientX - x, event.clientY - y) > DRAG_PIXELS;
  // A hasty click slides a little, but stays on its button.
  const slid = /^(button|link)$/.test(roleOf(element)) && flatContains(element, originOf(event)) && !followedPointer(press, event);
  if (moved && !slid) {
    const selectsText = takesText(element) || !['', selected].includes(String(getSelection()));
    if (!selectsText) recordDrop(event);
  } else {
    const button = ['left', 'middle', 'right'][event.button];
    const point = element.localName === 'canvas' ? at : null;
    if (button) record('click', { subject, button, modifiers: modifiersOf(event), at: point });
  }
  press = null;
}

/** @param {MouseEvent} event */
function recordDrop(event) {
  if (!press) return;
  const { element, subject, at } = press;
  const isCanvas = element.localName === 'canvas';
  const under = document.elementsFromPoint(event.clientX, event.clientY).find((found) => isCanvas || !flatContains(element, found));
  // Unnamed parts of a zone come and go with what it holds.
  const zone = flatClosest(under ?? null, (above) => above.id !== '' || nameOf(above) !== '') ?? under;
  if (zone) record('drag', { subject, from: at, onto: subjectOf(zone), to: offsetIn(event, zone) });
  press = null;
}

/** The click of a box comes from the pointer, its label or the keyboard alike. @param {MouseEvent} event */
function recordCheck(event) {
  const box = originOf(event);
  if (!(box instanceof HTMLInputElement) || !['checkbox', 'radio'].includes(box.type)) return;
  record('check', { subject: subjectOf(box), checked: box.checked });
}

/** @param {Event} event */
function recordValue(event) {
  const field = controlAround(originOf(event));
  if (field instanceof HTMLSelectElement) {
    const chosen = [...field.selectedOptions];
    // `select` goes by value first, so a label will do only if it is no other option's value or label.
    /** @type {(option: HTMLOptionElement) => string} */
    const written = (option) =>
      [...field.options].some((other) => other !== option && [other.value, other.label].includes(option.label)) ? option.value : option.label;
    record('select', { subject: subjectOf(field), values: isSecret(field) ? null : chosen.map(written) });
  } else if (field instanceof HTMLInputElement && field.type === 'file') {
    record('upload', { subject: subjectOf(field), files: [...(field.files ?? [])].map(({ name }) => name) });
  } else if (takesText(field) || field.matches('input:is([type=range], [type=color])')) {
    if (beingFilled?.[0] !== field) beingFilled = [field, subjectOf(field)];
    const value = heldValueOf(field);
    const secret = isSecret(field) || maskSecrets(value) !== value;
    record('fill', { subject: beingFilled[1], value: secret && value !== '' ? null : value });
  } else if (!field.matches(VALUE_PICKERS)) {
    record('unrecordable', { what: `text was entered somewhere inside ${describe(field)}` });
  }
}

/** An editor may make a change itself, without an `input` event. @param {Event} event */
function recordEditorValue(event) {
  const editor = controlAround(originOf(event));
  if (!isEditingHost(editor)) return;
  const before = heldValueOf(editor);
  setTimeout(() => {
    const value = heldValueOf(editor);
    // An editor that empties itself has submitted its text, as a chat box does.
    if (value === before || value === '' || beingFilled?.[0] !== editor) return;
    record('fill', { subject: beingFilled[1], value: maskSecrets(value) === value ? value : null });
  });
}

/**
 * @param {KeyboardEvent} event
 * @param {Element} focused
 * @returns {'always' | 'if handled' | 'never'} whether the key is a step, which it is not if it only sets a value
 */
function whenToRecord({ key, ctrlKey, metaKey, altKey }, focused) {
  const isChord = ctrlKey || metaKey || altKey;
  const isCharacter = [...key].length === 1;
  if (LONE_MODIFIERS.has(key)) return 'never';
  if (focused.matches(VALUE_PICKERS)) return key === 'Enter' && focused.localName === 'input' ? 'always' : 'never';
  if (takesText(focused)) {
    if (key === 'Enter') return focused.localName === 'input' ? 'always' : 'if handled';
    if (key === 'Escape' || key === 'Tab') return 'always';
    const edits = isCharacter ? !isChord || altKey || /^[acvxyz]$/i.test(key) : !/^(Arrow(Up|Down)|F\d+)$/.test(key);
    return edits ? 'never' : 'if handled';
  }
  const isControl = CONTROL_ROLES.has(roleOf(focused)) || focused.localName === 'summary';
  if (key === 'Escape' || (isControl && (key === 'Enter' || key === ' '))) return 'always';
  // An unknown element may hide a password field in a closed shadow root.
  if (isCharacter && !isChord) return isControl || focused.matches('body, canvas') ? 'always' : 'never';
  return key === 'Tab' ? 'never' : 'if handled';
}

/** @param {KeyboardEvent} event */
function recordKey(event) {
  const focused = originOf(event);
  const when = event.isComposing ? 'never' : whenToRecord(event, focused);
  if (when === 'never') return;
  const modifiers = modifiersOf(event).filter((modifier, _, all) => modifier !== 'Shift' || all.length > 1 || event.key.length > 1);
  const key = [...modifiers, event.key === ' ' ? 'Space' : event.key].join('+');
  const interaction = { subject: focused === document.body ? null : subjectOf(focused), key };
  if (when === 'always') record('press', interaction);
  else setTimeout(() => event.defaultPrevented && record('press', interaction));
}

/** @param {any} event a NavigateEvent, which the browser does not fire for its own address bar */
function recordLeaving({ navigationType, userInitiated, destination, target }) {
  const isBackOrForward = navigationType === 'traverse' && userInitiated;
  if (!isBackOrForward && !destination.sameDocument) record('leave');
  if (isBackOrForward && destination.sameDocument) record('traverse', { back: destination.index < target.currentEntry.index });
}

function showRecordingSign() {
  const sign = document.createElement('div');
  sign.textContent = '● Recording';
  sign.popover = 'manual';
  sign.ariaHidden = 'true';
  sign.toggleAttribute('data-tabvalet-sign');
  sign.style.cssText = `all: initial; position: fixed; inset: auto 12px 12px auto; padding: 6px 12px; border-radius: 16px;
    font: 600 13px system-ui, sans-serif; color: #fff; background: #c92a2a; pointer-events: none`;
  document.documentElement.append(sign);
  sign.showPopover();
  recordingEnd.signal.addEventListener('abort', () => sign.remove());
}

/** May be called again, as it must be after `document.open`, which removes all listeners. */
export function startRecording() {
  recordingEnd.abort();
  const { signal } = (recordingEnd = new AbortController());
  /** @type {(types: string, listener: (event: any) => void) => void} */
  const on = (types, listener) => {
    const ifTrusted = (/** @type {Event} */ event) => event.isTrusted && listener(event);
    for (const type of types.split(' ')) addEventListener(type, ifTrusted, { capture: true, passive: true, signal });
  };
  mutePresence(signal);
  on('pointerdown click keydown beforeinput paste drop', recordPresence);
  on('pointerover', recordPassing);
  on('pointerdown', recordPress);
  on('pointerup', recordRelease);
  on('drop', recordDrop);
  on('click', recordCheck);
  on('dblclick', () => record('double'));
  on('input', recordValue);
  on('pagehide', flush);
  on('keydown', recordKey);
  on('keydown paste', recordEditorValue);
  if (parent !== self) return;
  /** @type {{ navigation?: EventTarget }} */ (window).navigation?.addEventListener('navigate', recordLeaving, { signal });
  if (document.documentElement) showRecordingSign();
}

/** Sends `recorded` last, so that the daemon knows when it has all of this document's interactions. */
export function stopRecording() {
  recordingEnd.abort();
  flush();
  notify('recorded');
}

/** Learns the page's closed shadow roots, so that what is done inside them can be named. */
export const discoverClosedRoots = survey((_, { frames, elements }) => {
  frames.push(...elements.filter(isShownFrame));
  return null;
});
