// A walk over what is rendered, in reading order. It keeps its own stack, so any depth of nesting is safe.

/**
 * @template Scope
 * @typedef {object} Visitor
 * @property {(element: Element, style: CSSStyleDeclaration, display: string, outer: Scope) => Scope | null} enter
 *   gives the scope of the element's content, or null to pass over it
 * @property {(text: string, scope: Scope) => void} text
 * @property {(scope: Scope) => void} leave called for each scope that `enter` gave
 */

/**
 * @template Scope
 * @param {Element} root
 * @param {Scope} outermost
 * @param {Visitor<Scope>} visitor
 */
function walkRendered(root, outermost, visitor) {
  const stack = [{ scope: outermost, children: /** @type {Node[]} */ ([root]), next: 0 }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const node = top.children[top.next++];
    if (!node) {
      stack.pop();
      if (stack.length > 0) visitor.leave(top.scope);
    } else if (node.nodeType === Node.TEXT_NODE) {
      visitor.text(node.nodeValue ?? '', top.scope);
    } else if (isElementNode(node) && !NEVER_RENDERED.has(node.localName)) {
      const style = getComputedStyle(node);
      const display = node.localName === 'area' ? 'inline' : style.display;
      // An element outside the flat tree has no style at all.
      if (display === 'none' || display === '') continue;
      const scope = visitor.enter(node, style, display, top.scope);
      if (scope) stack.push({ scope, children: renderedChildren(node, style, display), next: 0 });
    }
  }
}

/** Their children are fallback content, definitions, or the control's own business. */
const CHILDLESS = wordSet('audio canvas defs desc iframe metadata meter progress select symbol textarea video');

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} display
 * @returns {Node[]}
 */
function renderedChildren(element, style, display) {
  const tag = element.localName;
  if (CHILDLESS.has(tag) || (display === 'block' && style.contentVisibility === 'hidden')) return [];
  if (tag !== 'details' || element.hasAttribute('open')) return flatChildren(element);
  const summary = element.querySelector(':scope > summary');
  return summary ? [summary] : [];
}

/**
 * Whether content with this `display` shares its line with its neighbours.
 * @param {string} display
 * @returns {boolean}
 */
function flowsInline(display) {
  return display.startsWith('inline') || display === 'contents' || display.startsWith('ruby');
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isOnScreen(element) {
  const box = element.getBoundingClientRect();
  return box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;
}

/**
 * The element of a target, or else the whole page.
 * @param {Handle | null} scope
 * @returns {Element}
 */
function scopeElement(scope) {
  if (!scope) return document.body ?? document.documentElement;
  const element = shownFaceOf(elementOf(scope));
  const box = flatClosest(element, (above) => getComputedStyle(above).display !== 'contents');
  if (!box?.checkVisibility()) throw new Refusal('target_hidden', `${describe(element)} is not displayed`);
  return element;
}

/** @returns {{ title: string, url: string }} */
function pageIdentity() {
  return { title: maskSecrets(document.title), url: maskSecrets(location.href) };
}
