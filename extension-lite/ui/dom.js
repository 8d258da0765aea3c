// Drawing, for the extension's pages and the live view. Text from agents and web pages only ever becomes text nodes.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function find(selector, type, root = document) {
  const found = root.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * Sets the text of each `data-text` element that `texts` names, and hides those that it leaves empty.
 * @param {ParentNode} root
 * @param {Record<string, string>} texts
 */
export function fill(root, texts) {
  for (const [name, text] of Object.entries(texts)) {
    const element = find(`[data-text="${name}"]`, HTMLElement, root);
    // Direction overrides and control characters could make a text read as something else.
    const plain = text.replace(/[\p{Bidi_Control}]|[^\P{Cc}\n]/gu, '');
    if (element.textContent !== plain) element.textContent = plain;
    element.hidden = !plain;
  }
}

/** @param {string} id of a `<template>` */
export function stamp(id) {
  const copy = find(`#${id}`, HTMLTemplateElement).content.cloneNode(true);
  return find('*', HTMLElement, /** @type {DocumentFragment} */ (copy));
}

/**
 * Makes `list` show `items`. Rows are kept from one refresh to the next, and the keyboard's focus with them.
 * @template T
 * @param {Element} list
 * @param {string} template
 * @param {Map<string, T>} items by a key that stays with each
 * @param {(row: HTMLElement, item: T) => void} draw
 */
export function drawRows(list, template, items, draw) {
  const rows = new Map([...list.children].map((row) => [row.getAttribute('data-key'), row]));
  for (const [key, row] of rows) if (!items.has(String(key))) row.remove();
  for (const [key, item] of items) {
    const row = /** @type {HTMLElement} */ (rows.get(key) ?? list.appendChild(stamp(template)));
    row.dataset.key = key;
    draw(row, item);
  }
}

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 90) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
