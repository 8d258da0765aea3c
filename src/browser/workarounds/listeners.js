/**
 * Tells `session/element-hook.js` of each listener on the document's elements. The page sees the event, so it gets only
 * its own listeners, and never the function that lists them.
 * @param {(element: Element) => Record<string, { type: string, listener: unknown, useCapture: boolean }[]>} listenersOf
 */
(listenersOf) => {
  const detail = [];
  /** @type {ParentNode[]} */
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      for (const { type, listener, useCapture } of Object.values(listenersOf(element)).flat()) detail.push([element, [type, listener, useCapture]]);
      if (element.shadowRoot) roots.push(element.shadowRoot);
    }
  }
  performance.dispatchEvent(new CustomEvent('tabvalet-earlier-listeners', { detail }));
}
