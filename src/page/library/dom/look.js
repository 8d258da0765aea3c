// How an element is displayed. Reading styles is most of what a survey costs, so none is read twice.

/** What the running survey has read ahead of its walk. @type {Map<Element, Look> | null} */
let looksAhead = null;

export class Look {
  /** @type {boolean | undefined} */
  #visible;

  /** @param {Element} element */
  constructor(element) {
    this.style = getComputedStyle(element);
    /** Empty for an element outside the flat tree, which has no style at all. */
    this.display = this.style.display;
  }

  get visible() {
    return (this.#visible ??= this.style.visibility === 'visible');
  }
}

/**
 * @param {Element} element
 * @returns {Look}
 */
export function lookOf(element) {
  return looksAhead?.get(element) ?? new Look(element);
}

/**
 * The same, for an element that a walk is yet to come to.
 * @param {Element} element
 * @returns {Look}
 */
export function lookAhead(element) {
  const look = lookOf(element);
  looksAhead?.set(element, look);
  return look;
}

/**
 * @template Result
 * @param {() => Result} read must change nothing in the page
 * @returns {Result}
 */
export function keepingLooks(read) {
  looksAhead = new Map();
  try {
    return read();
  } finally {
    looksAhead = null;
  }
}
