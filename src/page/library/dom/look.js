// How an element is displayed. Reading styles is most of what a survey costs, so none is read twice.

/** What the running survey has read so far. @type {Map<Element, Look> | null} */
let cachedLooks = null;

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
  let look = cachedLooks?.get(element);
  if (!look) {
    look = new Look(element);
    cachedLooks?.set(element, look);
  }
  return look;
}

/**
 * @template Result
 * @param {() => Result} read must not change what the page displays
 * @returns {Result}
 */
export function withCachedLooks(read) {
  cachedLooks = new Map();
  try {
    return read();
  } finally {
    cachedLooks = null;
  }
}
