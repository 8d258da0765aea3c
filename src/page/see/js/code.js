// Highlighted code is thousands of elements that add nothing to its text, so a large page's outline takes it whole.

class CodeBlocks {
  /** Those with a part that needs a look of its own; null if the style sheets cannot tell. @type {Set<Element | null> | null | undefined} */
  #intricate;

  /** @param {ParentNode[]} roots */
  constructor(roots) {
    this.roots = roots;
  }

  /**
   * @param {HTMLElement} block
   * @returns {string | null} its text, if all of that shows as it is written and no part of it can be used
   */
  plainTextOf(block) {
    if (this.#intricate === undefined) this.#intricate = this.#findIntricate();
    if (!this.#intricate || this.#intricate.has(block) || block.querySelector(UNUSUAL_IN_CODE)) return null;
    const text = block.textContent;
    return block.innerText === text ? text : null;
  }

  /** @returns {Set<Element | null> | null} */
  #findIntricate() {
    const withCursor = elementsStyledBy((style) => !/^(|auto|default|text)$/.test(style.getPropertyValue('cursor')), this.roots);
    return withCursor && new Set(withCursor.map((element) => element.closest('pre')));
  }
}
