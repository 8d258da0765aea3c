// Reading a whole document, which takes the daemon's help in two places: frames and closed shadow roots.
// BiDi reveals an element's closed root when it serializes the element, so a survey returns the elements that may
// have one. If any does, the daemon calls again with the roots.

const POSSIBLE_HOSTS = wordSet('article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span');
const FRAME_TAGS = wordSet('frame iframe object');
/** Serializing costs time, so a large page has only this many of its ordinary-looking elements examined. */
const MOST_UNLIKELY_HOSTS = 300;

/**
 * Makes a reader of the document into a function for `expose`.
 * @template Args
 * @param {(args: Args, frames: Element[], elements: Element[], roots: ParentNode[]) => unknown} read
 *   gets all of the elements and their roots, and adds to `frames` those that the daemon should read too
 * @returns {Exposed}
 */
function survey(read) {
  return (args, ...closed) => {
    if (parent !== self && /^(chrome-error:|about:(?!blank|srcdoc))/.test(document.documentURI)) {
      throw new Refusal('navigation_failed', 'the frame did not load');
    }
    for (const root of closed) {
      closedRoots.set(root.host, root);
      watchSecretsIn(root);
    }
    const roots = [document];
    const elements = allElements(roots);
    // Secrets first, so that they are masked in text that comes before their field.
    for (const root of roots) root.querySelectorAll('input').forEach(isSecret);
    /** @type {Element[]} */
    const frames = [];
    const found = read(args, frames, elements, roots);
    const windows = frames.map((frame) => /** @type {HTMLIFrameElement} */ (frame).contentWindow);
    return new WithRemote({ found: found ?? null, document: documentId, frames: frames.length }, [...windows, ...suspectedHosts(elements)]);
  };
}

expose({
  secretValues: survey((_, frames, elements) => {
    frames.push(...elements.filter(isShownFrame));
    return [...secretValues.values()];
  }),
});

/**
 * Whether the element is a frame that a person can see, unlike those that only track or relay.
 * @param {Element} element
 * @returns {boolean}
 */
function isShownFrame(element) {
  if (!FRAME_TAGS.has(element.localName) || (element instanceof HTMLObjectElement && !element.contentWindow)) return false;
  return element.clientWidth > 1 && element.clientHeight > 1 && element.checkVisibility({ visibilityProperty: true });
}

/**
 * @param {Element[]} elements
 * @returns {Element[]}
 */
function suspectedHosts(elements) {
  /** @type {Element[]} */
  const likely = [];
  /** @type {Element[]} */
  const unlikely = [];
  for (const element of elements) {
    const tag = element.localName;
    const custom = tag.includes('-');
    if (!(custom || POSSIBLE_HOSTS.has(tag)) || shadowRootOf(element)) continue;
    if (custom || showsOtherThanItsChildren(element)) likely.push(element);
    else if (unlikely.length < MOST_UNLIKELY_HOSTS) unlikely.push(element);
  }
  return [...likely, ...unlikely];
}

/**
 * Whether the element is rendered with no content, or with content that is outside the flat tree and so has no style.
 * @param {Element} element
 * @returns {boolean}
 */
function showsOtherThanItsChildren(element) {
  const child = element.firstElementChild;
  const looksEmpty = child ? !child.checkVisibility() : !element.textContent.trim();
  return looksEmpty && element.checkVisibility() && (!child || getComputedStyle(child).display === '');
}
