// Knows whether the page holds edits that have not been sent, so that a session that idles out leaves it open.

import { lifetime } from '../core.js';

/** @type {Set<Element>} */
const editedFields = new Set();

export function watchEdits() {
  addEventListener(
    'input',
    (event) => {
      const field = event.composedPath()[0];
      if (field instanceof Element) editedFields.add(field);
    },
    { capture: true, signal: lifetime.signal },
  );
  for (const type of ['submit', 'reset']) {
    addEventListener(
      type,
      (event) => editedFields.forEach((field) => field.closest('form') === event.target && editedFields.delete(field)),
      { capture: true, signal: lifetime.signal },
    );
  }
}

/** A field that the page has emptied or removed was taken in, as a sent message is. */
export function hasUnsentEdits() {
  return [...editedFields].some((field) => field.isConnected && ('value' in field ? field.value : field.textContent) !== '');
}
