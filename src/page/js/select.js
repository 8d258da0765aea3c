expose({
  /** @param {string} selector */
  selectOne(selector) {
    let found;
    try {
      found = document.querySelectorAll(selector);
    } catch {
      throw new Refusal('invalid_selector', `${selector} is not a CSS selector`);
    }
    if (found.length === 0) throw new Refusal('target_not_found', `nothing matches ${selector}`);
    if (found.length > 1) throw new Refusal('target_ambiguous', `${found.length} elements match ${selector}`);
    return handleOf(found[0]);
  },
});
