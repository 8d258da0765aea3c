// The base of the page library: how it refuses, how it sends the daemon events, and how elements are named.

/** @import * as Calls from './calls.js' */

/** @typedef {Calls.Handle} Handle */

/** The BiDi channel to the daemon. @type {(message: string) => void} */
let channel;

/** Aborted when the library leaves the document. Give its signal to every listener, so that nothing stays behind. */
export const lifetime = new AbortController();

/** Tells this document from every other, also from an earlier one in the same frame. */
export const documentId = crypto.getRandomValues(new Uint32Array(2)).join('-');

/** @type {WeakMap<Element, number>} */
const idsByElement = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementsById = new Map();

/** A reason not to go on, which reaches the caller under its code from the error table. */
export class Refusal {
  /**
   * @param {string} code
   * @param {string} message
   * @param {Record<string, unknown>} [details] further fields of the JSON error
   */
  constructor(code, message, details = {}) {
    this.code = code;
    this.message = message;
    this.details = details;
  }
}

/**
 * A result that also carries what JSON cannot: nodes and windows, which BiDi serializes.
 * @template Value
 */
export class WithRemote {
  /**
   * @param {Value} value
   * @param {unknown[]} remote
   */
  constructor(value, remote) {
    this.value = value;
    this.remote = remote;
  }
}

/** @param {typeof channel} fresh */
export function connect(fresh) {
  channel = fresh;
}

/**
 * Sends the daemon an event, which arrives as `TabEvent::Message`.
 * @param {string} kind
 * @param {unknown} [data]
 */
export function notify(kind, data = null) {
  channel(JSON.stringify({ kind, document: documentId, data }));
}

/**
 * The element's number in this document: the same for as long as it lives, and never another's.
 * @param {Element} element
 * @returns {number}
 */
export function idOf(element) {
  let id = idsByElement.get(element);
  if (id === undefined) {
    id = elementsById.size + 1;
    idsByElement.set(element, id);
    elementsById.set(id, new WeakRef(element));
  }
  return id;
}

/**
 * @param {Element} element
 * @returns {number | undefined} its number, if it has been given one
 */
export function knownIdOf(element) {
  return idsByElement.get(element);
}

/** @returns {Element[]} all that have a number and still exist */
export function numberedElements() {
  return [...elementsById.values()].flatMap((reference) => reference.deref() ?? []);
}

/**
 * @param {Handle} handle
 * @returns {Element | undefined} its element, even if the page has removed that
 */
export function rememberedElementOf(handle) {
  return handle.document === documentId ? elementsById.get(handle.id)?.deref() : undefined;
}

/**
 * @param {Element} element
 * @returns {Handle}
 */
export function handleOf(element) {
  return { document: documentId, id: idOf(element) };
}

/**
 * @param {Handle} handle
 * @returns {Element}
 */
export function elementOf(handle) {
  if (handle.document !== documentId) throw new Refusal('stale_ref', 'the page that held this element is gone');
  const element = rememberedElementOf(handle);
  if (!element?.isConnected || element.ownerDocument !== document) {
    throw new Refusal('stale_ref', 'the element is no longer in the page');
  }
  return element;
}

/** Takes the library out of the document. */
export function leave() {
  lifetime.abort();
  Reflect.deleteProperty(globalThis, Symbol.for('tabvalet'));
}

/** @returns {{ url: string, title: string }} */
export function identify() {
  return { url: location.href, title: document.title };
}
