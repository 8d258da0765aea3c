// Reading a whole document, which takes the daemon's help in two places: frames and closed shadow roots.
// BiDi reveals an element's closed root when it serializes the element, so a survey returns the elements that may
// have one. If any does, the daemon calls again with the roots.

import { pauseFor } from '../act/turns.js';
import { documentId, Refusal, WithRemote } from '../core.js';
import { watchAnnouncementsIn } from '../see/announcements.js';
import { collectedRows } from '../see/collected.js';
import { Legibility } from '../see/legibility.js';
import { withCachedLooks } from './look.js';
import { wordSet } from './roles.js';
import { isSecret, knownSecrets, watchSecretsIn } from './secrets.js';
import { addClosedRoot, allElements, shadowRootOf } from './tree.js';

/** @import * as Calls from '../calls.js' */
/** @import { Collected } from '../see/collected.js' */

const POSSIBLE_HOSTS = wordSet('article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span');
export const FRAME_TAGS = wordSet('frame iframe object');
/** Serializing costs time, so a large page has only this many of its ordinary-looking elements examined. */
const MOST_UNLIKELY_HOSTS = 300;
const ROOT_COMES_WITHIN_MS = 1000;

/**
 * @typedef {object} Surveyed
 * @property {Element[]} elements all of the document's
 * @property {ParentNode[]} roots the document, then its shadow roots
 * @property {Element[]} frames to which a reader adds those that the daemon should read too
 * @property {Element[]} visited the elements that the reader came to: all, unless it says otherwise
 * @property {Legibility} legibility judges text for the reader, and counts what is concealed
 * @property {Map<Element, Collected>} collected the rows that scrolling has found, if the call asks for them
 * @property {Calls.Omitted} omitted what the reader could not give
 */

/**
 * Makes a reader of the document into a function that the daemon can call.
 * @template Args, Found
 * @param {(args: Args, page: Surveyed) => Found} read
 * @returns {(args: Args, ...closed: ShadowRoot[]) => Promise<WithRemote<Calls.Pass<Found>>>}
 */
export function survey(read) {
  return async (args, ...closed) => {
    if (!document.documentElement) await awaitRoot();
    if (parent !== self && /^(chrome-error:|about:(?!blank|srcdoc))/.test(document.documentURI)) {
      throw new Refusal('navigation_failed', 'the frame did not load');
    }
    for (const root of closed) {
      addClosedRoot(root);
      watchSecretsIn(root);
    }
    const roots = [document];
    const elements = allElements(roots);
    // Secrets first, so that they are masked in text that comes before their field.
    for (const root of roots) root.querySelectorAll('input').forEach(isSecret);
    roots.slice(1).forEach(watchAnnouncementsIn);
    const collected = collectedRows(/** @type {{ undrawn?: boolean } | null} */ (args)?.undrawn === true);
    /** @type {Surveyed} */
    const page = { elements, roots, frames: [], visited: elements, legibility: new Legibility(roots), collected, omitted: { partial: [], concealed: 0, canvas_texts: 0, site_tools: 0 } };
    const found = withCachedLooks(() => read(args, page));
    const windows = page.frames.map((frame) => /** @type {HTMLIFrameElement} */ (frame).contentWindow);
    const omitted = { ...page.omitted, concealed: Math.max(page.legibility.concealed.size, page.omitted.concealed) };
    return new WithRemote({ found, document: documentId, frames: windows.length, omitted }, [...windows, ...suspectedHosts(page)]);
  };
}

/** A new document has no root element until its first bytes have been parsed. */
async function awaitRoot() {
  const { promise: parsed, resolve } = Promise.withResolvers();
  const observer = new MutationObserver(() => document.documentElement && resolve(null));
  observer.observe(document, { childList: true });
  await Promise.race([parsed, pauseFor(ROOT_COMES_WITHIN_MS)]);
  observer.disconnect();
}

export const listSecrets = survey((_, { frames, elements }) => {
  frames.push(...elements.filter(isShownFrame));
  return knownSecrets();
});

/**
 * Whether the element is a frame that a person can see, unlike those that only track or relay.
 * @param {Element} element
 * @returns {boolean}
 */
export function isShownFrame(element) {
  if (!FRAME_TAGS.has(element.localName) || (element instanceof HTMLObjectElement && !element.contentWindow)) return false;
  return element.clientWidth > 1 && element.clientHeight > 1 && element.checkVisibility({ visibilityProperty: true });
}

/**
 * @param {Surveyed} page
 * @returns {Element[]}
 */
function suspectedHosts({ elements, visited }) {
  const likely = elements.filter((element) => element.localName.includes('-') && !shadowRootOf(element));
  /** @type {Element[]} */
  const unlikely = [];
  for (const element of visited) {
    if (!POSSIBLE_HOSTS.has(element.localName) || shadowRootOf(element)) continue;
    if (showsOtherThanItsChildren(element)) likely.push(element);
    else if (unlikely.length < MOST_UNLIKELY_HOSTS) unlikely.push(element);
  }
  return [...likely, ...unlikely];
}

/**
 * Whether the element is rendered with no content, or with content that is outside the flat tree and so has no style.
 * @param {Element} element
 * @returns {boolean}
 */
function showsOtherThanItsChildren(element) {
  const child = element.firstElementChild;
  const looksEmpty = child ? !child.checkVisibility() : !element.textContent.trim();
  return looksEmpty && element.checkVisibility() && (!child || getComputedStyle(child).display === '');
}
