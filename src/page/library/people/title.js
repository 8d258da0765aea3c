// Marks a tab by its title, the one thing about it that both BiDi and the extension can see.

/** @import * as Calls from '../calls.js' */

/**
 * @param {Calls.Retitle} change
 * @returns {string} the title before
 */
export function retitle({ title, only_if }) {
  const before = document.title;
  if (only_if === null || before === only_if) document.title = title;
  return before;
}
