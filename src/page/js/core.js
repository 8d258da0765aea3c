// The base of the page library: how functions are offered to the daemon, how they refuse, and how elements are named.
// All of the library's files are joined into one closure in a sandbox realm, which the page cannot see into.

/** @typedef {{ document: string, id: number }} Handle An element, as the daemon names it. */
/** @typedef {(args: any, ...remote: any[]) => unknown} Exposed */

/** @type {Map<string, Exposed>} */
const exposed = new Map();

/** Aborted when the library leaves the document. Give its signal to every listener, so that nothing stays behind. */
const lifetime = new AbortController();

/** Tells this document from every other, also from an earlier one in the same frame. */
const documentId = crypto.getRandomValues(new Uint32Array(2)).join('-');

/** @type {WeakMap<Element, number>} */
const idsByElement = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementsById = new Map();

/** A reason not to go on, which reaches the caller under its code from the error table. */
class Refusal {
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

/** A result that also carries what JSON cannot: nodes and windows, which BiDi serializes. */
class WithRemote {
  /**
   * @param {unknown} value
   * @param {unknown[]} remote
   */
  constructor(value, remote) {
    this.value = value;
    this.remote = remote;
  }
}

/**
 * Lets the daemon call these functions by name.
 * @param {Record<string, Exposed>} functions
 */
function expose(functions) {
  for (const [name, call] of Object.entries(functions)) {
    if (exposed.has(name)) throw new Error(`${name} is exposed twice`);
    exposed.set(name, call);
  }
}

/**
 * Sends the daemon an event, which arrives as `TabEvent::Message`.
 * @param {string} kind
 * @param {unknown} [data]
 */
function notify(kind, data = null) {
  channel(JSON.stringify({ kind, document: documentId, data }));
}

/**
 * The element's number in this document: the same for as long as it lives, and never another's.
 * @param {Element} element
 * @returns {number}
 */
function idOf(element) {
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
 * @returns {Handle}
 */
function handleOf(element) {
  return { document: documentId, id: idOf(element) };
}

/**
 * @param {Handle} handle
 * @returns {Element}
 */
function elementOf(handle) {
  if (handle.document !== documentId) throw new Refusal('stale_ref', 'the page that held this element is gone');
  const element = elementsById.get(handle.id)?.deref();
  if (!element?.isConnected || element.ownerDocument !== document) {
    throw new Refusal('stale_ref', 'the element is no longer in the page');
  }
  return element;
}

/**
 * Runs one call of the daemon's. The reply is JSON text, which crosses BiDi far faster than a serialized object.
 * @param {string} name
 * @param {string} json
 * @param {unknown[]} remote
 * @returns {Promise<string | unknown[]>}
 */
async function dispatch(name, json, remote) {
  const call = exposed.get(name);
  if (!call) throw new Error(`the page library has no function ${name}`);
  try {
    const result = await call(JSON.parse(json), ...remote);
    if (result instanceof WithRemote) return [JSON.stringify({ value: result.value ?? null }), ...result.remote];
    return JSON.stringify({ value: result ?? null });
  } catch (thrown) {
    if (thrown instanceof Refusal) return JSON.stringify({ refusal: thrown });
    throw thrown;
  }
}

/**
 * The channel does not outlast the back-forward cache. So hide, until the daemon brings a new one.
 * @param {PageTransitionEvent} event
 */
function awaitNewChannel({ isTrusted, persisted }) {
  if (!isTrusted || !persisted) return;
  Reflect.deleteProperty(globalThis, Symbol.for('tabvalet'));
  Reflect.set(globalThis, Symbol.for('tabvalet.resume'), (/** @type {typeof channel} */ fresh) => {
    channel = fresh;
    return lifetime.signal.aborted ? undefined : dispatch;
  });
}
addEventListener('pagehide', awaitNewChannel, { capture: true, signal: lifetime.signal });

expose({
  /** Takes the library out of the document. */
  leave() {
    lifetime.abort();
    Reflect.deleteProperty(globalThis, Symbol.for('tabvalet'));
  },

  /** @returns {{ url: string, title: string }} */
  identify: () => ({ url: location.href, title: document.title }),
});
