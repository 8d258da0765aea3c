// The flat tree: the page as it is rendered, with shadow roots entered and slots filled.

// Looking a global up costs as much as a call into the DOM.
export const { ELEMENT_NODE, TEXT_NODE } = Node;

/** Closed shadow roots by host. No script can find one, so the daemon hands them in. @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();

/** @param {ShadowRoot} root */
export function addClosedRoot(root) {
  closedRoots.set(root.host, root);
}

/**
 * @param {Element} host
 * @returns {ShadowRoot | undefined}
 */
export function closedRootOf(host) {
  return closedRoots.get(host);
}

/**
 * The element's shadow root: an open one, or a closed one that has been discovered.
 * @param {Element} element
 * @returns {ShadowRoot | null}
 */
export function shadowRootOf(element) {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

/**
 * Whether the node is an element. Unlike `instanceof`, this holds for a node adopted from another document.
 * @param {Node} node
 * @returns {node is Element}
 */
export function isElementNode(node) {
  return node.nodeType === ELEMENT_NODE;
}

/**
 * The element that the node is rendered inside: its slot, its parent, or the host of its shadow root.
 * @param {Node} node
 * @returns {Element | null}
 */
export function flatParent(node) {
  const parent = node.parentNode;
  if (!parent) return null;
  if (!isElementNode(parent)) return parent instanceof ShadowRoot ? parent.host : null;
  const root = shadowRootOf(parent);
  if (!root) return parent;
  return [...root.querySelectorAll('slot')].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * The nodes rendered directly inside the element.
 * @param {Element} element
 * @returns {Node[]}
 */
export function flatChildren(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  const children = [];
  for (let child = (shadowRootOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/**
 * The element's text, if nothing else is rendered inside it. This avoids creating an object for each text node.
 * @param {Element} element
 * @returns {string | null}
 */
export function soleTextOf(element) {
  return element.firstElementChild || shadowRootOf(element) || element.localName === 'slot' ? null : element.textContent;
}

/**
 * The nearest element, from this one upwards, that passes the test.
 * @param {Element | null} element
 * @param {(element: Element) => boolean} test
 * @returns {Element | null}
 */
export function flatClosest(element, test) {
  while (element && !test(element)) element = flatParent(element);
  return element;
}

/**
 * Whether the element is the ancestor, or is rendered inside it.
 * @param {Element} ancestor
 * @param {Element} element
 * @returns {boolean}
 */
export function flatContains(ancestor, element) {
  return flatClosest(element, (candidate) => candidate === ancestor) !== null;
}

/**
 * Every element of the document and of its known shadow roots.
 * @param {ParentNode[]} roots gains those shadow roots
 * @returns {Element[]}
 */
export function allElements(roots = [document]) {
  const elements = [];
  for (const root of roots) {
    const found = root.querySelectorAll('*');
    // An index is several times faster than the list's iterator.
    for (let index = 0, count = found.length; index < count; index++) {
      const element = found[index];
      elements.push(element);
      const shadow = shadowRootOf(element);
      if (shadow) roots.push(shadow);
    }
  }
  return elements;
}

/**
 * The element that has this document's focus, inside shadow roots too.
 * @returns {Element | null}
 */
export function deepActiveElement() {
  let active = document.activeElement;
  for (let inner = active; inner; inner = shadowRootOf(inner)?.activeElement ?? null) active = inner;
  return active;
}

/**
 * The elements that an attribute such as `aria-labelledby` lists by id.
 * @param {Element} element
 * @param {string} attribute
 * @returns {Element[]}
 */
export function referencedBy(element, attribute) {
  const ids = element.getAttribute(attribute)?.trim();
  if (!ids) return [];
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}
