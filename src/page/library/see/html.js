// A page's markup as it stands now, with its shadow roots and without its secrets.

import { elementOf } from '../core.js';
import { isSecret, maskSecrets, SECRET_MASK } from '../dom/secrets.js';
import { isShownFrame, survey } from '../dom/survey.js';
import { shadowRootOf } from '../dom/tree.js';
import { noteUnreadParts } from './partial.js';

/** @import * as Calls from '../calls.js' */

/** Hidden fields and `<meta>` tags that carry a credential. */
const CREDENTIAL_NAME = /csrf|xsrf|token|secret|nonce|session|auth/i;

/**
 * @param {Element} element
 * @param {Element[]} elements all of the document's
 * @returns {string}
 */
function htmlWithShadowRoots(element, elements) {
  const outer = element.outerHTML;
  const end = `</${element.localName}>`;
  if (!outer.endsWith(end)) return outer;
  const start = outer.slice(0, outer.length - element.innerHTML.length - end.length);
  return start + element.getHTML({ shadowRoots: elements.flatMap((host) => shadowRootOf(host) ?? []) }) + end;
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function holdsSecretInMarkup(element) {
  const carrier = element.matches('input[type=hidden], meta') && CREDENTIAL_NAME.test(element.getAttribute('name') ?? '');
  return carrier || isSecret(element);
}

/**
 * @param {Element} element
 * @returns {string}
 */
function maskedMarkup(element) {
  if (element.localName === 'select') return element.outerHTML.replace(/ selected="[^"]*"/g, '');
  const masked = element.outerHTML.replace(/ (value|content)="[^"]+"/g, ` $1="${SECRET_MASK}"`);
  return masked.replace(/>[^<]+<\/textarea>$/, `>${SECRET_MASK}</textarea>`);
}

export const html = survey((/** @type {Calls.Html} */ { scope }, page) => {
  const { frames, elements } = page;
  // A frame as the target stands for its document.
  if (scope && isShownFrame(elementOf(scope))) {
    frames.push(elementOf(scope));
    return null;
  }
  noteUnreadParts(scope ? elementOf(scope) : document.documentElement, page);
  const doctype = !scope && document.doctype ? `<!DOCTYPE ${document.doctype.name}>\n` : '';
  let html = doctype + htmlWithShadowRoots(scope ? elementOf(scope) : document.documentElement, elements);
  for (const element of elements.filter(holdsSecretInMarkup)) html = html.replaceAll(element.outerHTML, () => maskedMarkup(element));
  return maskSecrets(html);
});
