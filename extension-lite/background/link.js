// The socket to the daemon. Each side proves that it knows the secret in `pairing.json`, which only the person's
// account can read, without sending it.

import { api } from '../api.js';

/** @typedef {Record<string, (params: any, signal: AbortSignal) => unknown>} Handlers */
/** @typedef {{ port: number, secret: string }} Pairing */

const PROTOCOL = 1;
const POLICY_VIOLATION = 4008;

/** @type {WebSocket | null} */
let linked = null;
let dialling = false;

export function isLinked() {
  return linked !== null;
}

/**
 * Tells the daemon something, if it is there.
 * @param {string} event
 * @param {object} [fields]
 */
export function tell(event, fields = {}) {
  if (linked) send(linked, { event, ...fields });
}

/**
 * A page's title can hold half a surrogate pair, for which the daemon would hang up.
 * @param {WebSocket} socket
 * @param {object} message
 */
function send(socket, message) {
  socket.send(JSON.stringify(message, (_, value) => (typeof value === 'string' ? value.toWellFormed() : value)));
}

/**
 * Connects to the daemon, if there is one, and serves it until either side hangs up.
 * @param {Handlers} handlers
 * @param {() => void} onLost
 */
export async function dial(handlers, onLost) {
  if (dialling) return;
  dialling = true;
  const pairing = await readPairing();
  if (pairing) {
    const socket = new WebSocket(`ws://127.0.0.1:${pairing.port}/`);
    const closed = new Promise((resolve) => socket.addEventListener('close', resolve));
    shakeHands(socket, pairing, handlers).catch(() => socket.close(POLICY_VIOLATION));
    await closed;
  }
  dialling = false;
  if (!linked) return;
  linked = null;
  onLost();
}

/** @returns {Promise<Pairing | null>} */
async function readPairing() {
  try {
    return await (await fetch(api.runtime.getURL('pairing.json'), { cache: 'no-store' })).json();
  } catch {
    return null;
  }
}

/**
 * @param {WebSocket} socket
 * @param {Pairing} pairing
 * @param {Handlers} handlers
 */
async function shakeHands(socket, pairing, handlers) {
  await new Promise((resolve) => socket.addEventListener('open', resolve));
  const hmac = { name: 'HMAC', hash: 'SHA-256' };
  const key = await crypto.subtle.importKey('raw', fromHex(pairing.secret), hmac, false, ['sign', 'verify']);
  const nonce = toHex(crypto.getRandomValues(new Uint8Array(16)));

  const daemon = await exchange(socket, { nonce });
  /** @param {string} role */
  const claim = (role) => new TextEncoder().encode(`${role} ${nonce} ${daemon.nonce}`);
  if (!(await crypto.subtle.verify('HMAC', key, fromHex(daemon.proof), claim('daemon')))) {
    throw new Error('this is not the paired daemon');
  }
  const proof = toHex(new Uint8Array(await crypto.subtle.sign('HMAC', key, claim('extension'))));
  const verdict = await exchange(socket, { proof, protocol: PROTOCOL, capabilities: Object.keys(handlers) });
  if (verdict.stale) return update(daemon.build);
  linked = socket;
  serve(socket, handlers);
}

/**
 * Loads the newer files that the daemon has put in this folder. Once for each build, in case they do not help.
 * @param {string} build
 */
async function update(build) {
  const { updatedFor } = await api.storage.local.get('updatedFor');
  if (updatedFor === build) return;
  await api.storage.local.set({ updatedFor: build });
  api.runtime.reload();
}

/**
 * @param {WebSocket} socket
 * @param {object} message
 * @returns {Promise<any>}
 */
async function exchange(socket, message) {
  send(socket, message);
  /** @type {MessageEvent} */
  const reply = await new Promise((resolve) => socket.addEventListener('message', resolve, { once: true }));
  return JSON.parse(reply.data);
}

/**
 * @param {WebSocket} socket
 * @param {Handlers} handlers
 */
function serve(socket, handlers) {
  /** @type {Map<number, AbortController>} */
  const running = new Map();
  socket.addEventListener('close', () => running.forEach((call) => call.abort()));
  socket.addEventListener('message', async ({ data }) => {
    const { id, method, params, cancel } = JSON.parse(data);
    if (cancel) return running.get(id)?.abort();
    const call = new AbortController();
    running.set(id, call);
    try {
      send(socket, { id, result: await handlers[method](params, call.signal) });
    } catch (error) {
      send(socket, { id, error: String(error) });
    } finally {
      running.delete(id);
    }
  });
}

/** @param {Uint8Array} bytes */
function toHex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** @param {string} hex */
function fromHex(hex) {
  return Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}
