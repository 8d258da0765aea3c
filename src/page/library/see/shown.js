// What a tab shows, where that is not an ordinary page: a file in one of the browser's viewers, or a CAPTCHA.

import { documentId, Refusal } from '../core.js';

/** @import * as Calls from '../calls.js' */

const MOST_FILE_BYTES = 32 * 2 ** 20;
/** A challenge that is not in a frame, or whose frame is in a closed shadow root. */
const CHALLENGES = `input:is([name*=captcha i], [id*=captcha i], [placeholder*=captcha i], [aria-label*=captcha i]):not([type=hidden]),
  input[name=cf-turnstile-response], #px-captcha`;
/** Where a widget puts its proof, once the person has passed it. */
const PROOFS = '[name=g-recaptcha-response], [name=h-captcha-response], [name=cf-turnstile-response]';

/** @returns {Calls.FileKind | null} */
function fileKind() {
  const type = document.contentType;
  if (type === 'application/pdf') return 'pdf';
  if (type === 'image/svg+xml' || /html/.test(type)) return null;
  if (type.startsWith('image/')) return 'picture';
  if (/json/.test(type)) return 'json';
  if (/^(audio|video)\//.test(type)) return 'media';
  if (!/xml/.test(type)) return 'text';
  // XML with a style sheet, or with elements that a browser draws, is a page.
  const isDrawn = document.styleSheets.length > 0 || /xhtml|svg/.test(document.documentElement.namespaceURI ?? '');
  return isDrawn && !xmlSource() ? null : 'xml';
}

/** Where Chrome's viewer keeps the file's own nodes. */
function xmlSource() {
  return document.getElementById('webkit-xml-viewer-source-xml');
}

/** @param {Element} element */
function isOnView(element) {
  const { width, height, bottom } = element.getBoundingClientRect();
  return width > 20 && height > 10 && bottom + scrollY > 0 && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

/** @returns {Calls.Showing} */
export function showing() {
  const kind = fileKind();
  if (kind) {
    const { naturalWidth = 0, naturalHeight = 0 } = (kind === 'picture' && document.images[0]) || {};
    return { file: { kind, media_type: document.contentType, document: documentId, size: [naturalWidth, naturalHeight] }, frames: [], has_challenge: false };
  }
  // Only fields and frames are searched, since a selector over a large page would slow every snapshot.
  const [fields, frames] = ['input', 'iframe'].map((tag) => [...document.getElementsByTagName(tag)]);
  const isUnanswered = (/** @type {any} */ element) => !element.value && isOnView(element.type === 'hidden' ? element.parentElement : element);
  const hasChallenge = [...fields, document.getElementById('px-captcha')].some((element) => element?.matches(CHALLENGES) && isUnanswered(element));
  const addresses = frames.filter(isOnView).map((frame) => /** @type {HTMLIFrameElement} */ (frame).src);
  const isPassed = addresses.length > 0 && [...document.querySelectorAll(PROOFS)].some((proof) => Reflect.get(proof, 'value'));
  return { file: null, frames: isPassed ? [] : addresses, has_challenge: hasChallenge };
}

/** @returns {string | null} null if only the viewer's own realm has it */
export function textOfFile() {
  if (fileKind() !== 'xml') return document.querySelector('body > pre')?.textContent ?? null;
  const nodes = [...(xmlSource() ?? document).childNodes];
  return nodes.map((node) => new XMLSerializer().serializeToString(node)).join('\n');
}

/**
 * @param {Calls.FetchFile} args
 * @returns {Promise<string>} base64
 */
export async function fetchFile({ url, media_type }) {
  const response = await fetch(url, { cache: 'force-cache', mode: 'same-origin' }).catch(() => null);
  // A link that works only once now leads to an error or a sign-in.
  const isSame = response?.ok && (response.headers.get('content-type') ?? '').toLowerCase().startsWith(media_type);
  if (!response || !isSame) throw new Refusal('download_failed', 'the file cannot be fetched again');
  const blob = Number(response.headers.get('content-length')) > MOST_FILE_BYTES ? null : await response.blob();
  if (!blob || blob.size > MOST_FILE_BYTES) throw new Refusal('limit_exceeded', 'a file that opens in a tab can be had only up to 32 MiB');
  const reader = new FileReader();
  await new Promise((resolve) => (reader.addEventListener('loadend', resolve), reader.readAsDataURL(blob)));
  return String(reader.result).replace(/^[^]*,/, '');
}

export async function awaitLoad() {
  if (document.readyState !== 'complete') await new Promise((loaded) => addEventListener('load', loaded, { once: true }));
  await document.fonts.ready;
}
