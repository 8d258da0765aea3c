// Asks `session/element-hook.js` for what only the page's own realm can see. The hook answers before the question returns.
// The page could forge an answer, but could say nothing by it that it cannot say with attributes.

/** @type {Map<Element, Map<string, string>>} */
const cachedInternals = new Map();

/**
 * @param {Node[]} roots the document and its shadow roots
 * @returns {Map<Element, Set<string>>} the pointer and drag events that each element has a handler for
 */
export function findHandlers(roots) {
  /** @type {Map<Element, Set<string>>} */
  const handlers = new Map();
  /** @param {Event} event */
  const read = (event) => {
    const elements = /** @type {Document | ShadowRoot} */ (event.currentTarget).querySelectorAll('*');
    for (const line of String(/** @type {CustomEvent} */ (event).detail).trimEnd().split('\n')) {
      const [index, ...types] = line.split(' ');
      handlers.set(elements[Number(index)], new Set(types));
    }
  };
  for (const root of roots) root.addEventListener('tabvalet-handlers-answer', read);
  performance.dispatchEvent(new Event('tabvalet-handlers'));
  for (const root of roots) root.removeEventListener('tabvalet-handlers-answer', read);
  return handlers;
}

/**
 * @param {Element} element a custom element
 * @returns {Map<string, string>} what it declares through `ElementInternals`, by attribute name, such as `aria-checked`
 */
export function internalAriaOf(element) {
  let aria = cachedInternals.get(element);
  if (aria) return aria;
  // The page cannot change before the running script ends.
  if (cachedInternals.size === 0) Promise.resolve().then(() => cachedInternals.clear());
  let answer = '{}';
  const read = (/** @type {Event} */ event) => (answer = /** @type {CustomEvent} */ (event).detail);
  performance.addEventListener('tabvalet-internals-answer', read);
  element.dispatchEvent(new Event('tabvalet-internals', { composed: true }));
  performance.removeEventListener('tabvalet-internals-answer', read);
  aria = new Map(entriesOf(answer).map(([property, value]) => [property.toLowerCase().replace(/^aria/, 'aria-'), String(value)]));
  cachedInternals.set(element, aria);
  return aria;
}

/**
 * @param {string} json
 * @returns {[string, unknown][]} none if the page has forged something that is no JSON object
 */
function entriesOf(json) {
  try {
    return Object.entries(JSON.parse(json));
  } catch {
    return [];
  }
}

/**
 * An ARIA attribute's value, or else the default that a custom element gives it through `ElementInternals`.
 * @param {Element} element
 * @param {string} attribute
 * @returns {string | null}
 */
export function ariaOf(element, attribute) {
  return element.getAttribute(attribute) ?? (isCustomElement(element) ? (internalAriaOf(element).get(attribute) ?? null) : null);
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
export function isCustomElement(element) {
  return element.localName.includes('-');
}
