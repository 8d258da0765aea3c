// A tab's title is the one thing that both BiDi and the extension can see of it.

/**
 * @param {{ title: string, only_if: string | null }} change
 * @returns {string} the title before
 */
export function retitle({ title, only_if }) {
  const before = document.title;
  if (only_if === null || before === only_if) document.title = title;
  return before;
}
