/**
 * Runs in the page's own realm, and tells the page library two things that a sandbox cannot see: which elements have
 * pointer handlers, and what custom elements declare through `ElementInternals`. `library/dom/page-realm.js` asks.
 *
 * A page may replace built-ins later, so those that are used here are saved first, and loops go by index.
 */
() => {
  const TYPES = `click dblclick mousedown mouseup pointerdown pointerup touchstart dragstart dragover drop
    mouseenter mouseover pointerenter pointerover`.split(/\s+/);
  /** The `on…` properties that are read. Each costs a call for every element of the page. */
  const PROPERTY_TYPES = ['click', 'dblclick', 'mousedown', 'pointerdown', 'drop', 'mouseenter', 'mouseover'];
  const PROPERTIES = PROPERTY_TYPES.map((type) => `on${type}`);
  const INLINE_HANDLERS = PROPERTIES.map((name) => `[${name}]`).join();
  /** Frameworks that delegate keep an element's handlers in an object under such a key: React, Inferno, Svelte. */
  const HANDLER_OBJECT = /^(__reactProps\$|__reactEventHandlers\$|\$EV$|Symbol\(events\)$)/;
  /** jQuery keeps them under such a key, each with the selector that it is delegated to, if any. */
  const JQUERY_DATA = /^jQuery\d+$/;
  /** The event type of each name that a handler is kept under. Solid and older Svelte put it on the element itself. */
  const TYPE_BY_NAME = Object.assign(Object.create(null), { ondoubleclick: 'dblclick' });
  for (const type of TYPES) for (const prefix of ['', 'on', '__', '$$']) TYPE_BY_NAME[prefix + type] = type;
  const ARIA_PROPERTIES = Object.keys(ElementInternals.prototype).filter((name) => /^(role$|aria(?!.*Elements?$))/.test(name));

  const { apply, ownKeys } = Reflect;
  const [Message, Internals, Table, { stringify }] = [CustomEvent, ElementInternals, Map, JSON];
  /** @type {(method: any) => (self: any, ...args: any[]) => any} */
  const saved = (method) => (self, ...args) => apply(method, self, args);
  const [listen, send] = [saved(EventTarget.prototype.addEventListener), saved(EventTarget.prototype.dispatchEvent)];
  const [searchDocument, searchFragment] = [saved(Document.prototype.querySelectorAll), saved(DocumentFragment.prototype.querySelectorAll)];
  const [searchElement, hasAttribute] = [saved(Element.prototype.querySelectorAll), saved(Element.prototype.hasAttribute)];
  /** @type {(root: Node, selector: string) => NodeListOf<any>} */
  const search = (root, selector) => (root === document ? searchDocument : root.nodeType === 1 ? searchElement : searchFragment)(root, selector);

  // `document.open` drops the listeners of the window and the document, but not those of this object.
  const channel = performance;
  if (!send(channel, new Message('tabvalet-elements-hooked', { cancelable: true }))) return;
  const unhooked = new AbortController();
  const { signal } = unhooked;
  listen(channel, 'tabvalet-elements-hooked', (/** @type {Event} */ event) => event.preventDefault(), { signal });
  listen(channel, 'tabvalet-unhook', () => unhooked.abort(), { signal });

  /** @typedef {{ type: string, listener: unknown, capture: boolean, signal?: AbortSignal }} Listening */
  /** @type {WeakMap<object, Listening[]>} */
  const listeners = new WeakMap();
  /** @type {WeakMap<Element, ShadowRoot>} */
  const shadowRoots = new WeakMap();
  /** @type {WeakMap<Element, ElementInternals>} */
  const internals = new WeakMap();

  /**
   * Has `note` told of each successful call of a method. Nothing that goes wrong in `note` reaches the page.
   * @param {any} prototype
   * @param {string} name
   * @param {(self: any, args: any[], result: any) => void} note
   */
  const observe = (prototype, name, note) => {
    const original = prototype[name];
    const observed = new Proxy(original, {
      apply(_, self, args) {
        const result = apply(original, self, args);
        try {
          if (self) note(self, args, result);
        } catch {
          // The element then goes without a ref, as it would without this hook.
        }
        return result;
      },
    });
    prototype[name] = observed;
    listen(signal, 'abort', () => prototype[name] === observed && (prototype[name] = original));
  };

  /** @type {(options: any) => boolean} */
  const captures = (options) => Boolean(typeof options === 'object' ? options?.capture : options);

  /**
   * @param {object} target
   * @param {any[]} args of `addEventListener` or `removeEventListener`
   * @returns {Listening[]} the target's other listeners that are still in force
   */
  const otherListeners = (target, args) => {
    const [all, others] = [listeners.get(target) ?? [], /** @type {Listening[]} */ ([])];
    for (let index = 0; index < all.length; index++) {
      const { type, listener, capture, signal } = all[index];
      if (!signal?.aborted && !(type === args[0] && listener === args[1] && capture === captures(args[2]))) others[others.length] = all[index];
    }
    return others;
  };

  /** @type {(target: any, type: string) => boolean} */
  const isTracked = (target, type) => TYPE_BY_NAME[type] === type && target.nodeType === 1;

  /**
   * @param {object} target
   * @param {any[]} args of `addEventListener`
   */
  function noteListener(target, args) {
    if (!isTracked(target, args[0]) || !args[1]) return;
    const all = otherListeners(target, args);
    all[all.length] = { type: args[0], listener: args[1], capture: captures(args[2]), signal: args[2]?.signal };
    listeners.set(target, all);
  }

  observe(EventTarget.prototype, 'addEventListener', noteListener);
  observe(EventTarget.prototype, 'removeEventListener', (target, args) => {
    if (isTracked(target, args[0]) && listeners.has(target)) listeners.set(target, otherListeners(target, args));
  });
  observe(Element.prototype, 'attachShadow', (host, _, root) => shadowRoots.set(host, root));
  observe(HTMLElement.prototype, 'attachInternals', (element, _, attached) => {
    internals.set(element, attached);
    // The window's listener takes an element in a closed shadow root for its host. This later answer corrects that.
    listen(element, 'tabvalet-internals', () => reportInternals(element), { signal });
  });

  /** @param {any} element */
  function reportInternals(element) {
    let found = internals.get(element);
    // An element from before the hook usually keeps its internals in a property.
    const keys = found ? [] : ownKeys(element);
    for (let index = 0; index < keys.length; index++) if (element[keys[index]] instanceof Internals) found = element[keys[index]];
    if (!found) return;
    const declared = Object.create(null);
    for (let index = 0; index < ARIA_PROPERTIES.length; index++) declared[ARIA_PROPERTIES[index]] = /** @type {any} */ (found)[ARIA_PROPERTIES[index]] ?? undefined;
    send(channel, new Message('tabvalet-internals-answer', { detail: stringify(declared) }));
  }

  /**
   * @param {any} owner an element, or the document
   * @param {string} key where jQuery keeps the owner's data; before version 2.2, only a number that leads to it
   * @param {Map<Element, string>} delegated gains the event types of the elements that the owner's handlers are for
   * @returns {string} the types that the owner listens to only for the sake of those elements
   */
  function readJQueryHandlers(owner, key, delegated) {
    const events = owner[key]?.events ?? /** @type {any} */ (window).jQuery?._data?.(owner, 'events');
    let onlyDelegated = '';
    for (const type in events) {
      const handlers = TYPE_BY_NAME[type] === type ? events[type] : [];
      const count = handlers.delegateCount ?? 0;
      if (count > 0 && count === handlers.length) onlyDelegated += ` ${type} `;
      for (let index = 0; index < count; index++) {
        try {
          const found = search(owner, handlers[index].selector.replace(/^\s*>/, ':scope >'));
          for (let at = 0; at < found.length; at++) delegated.set(found[at], `${delegated.get(found[at]) ?? ''} ${type}`);
        } catch {
          // jQuery has selectors of its own, such as `:visible`.
        }
      }
    }
    return onlyDelegated;
  }

  /**
   * @param {any} element
   * @param {boolean} hasInlineHandler
   * @param {Map<Element, string>} delegated
   * @returns {string} the event types that it handles, each after a space
   */
  function handledTypesOf(element, hasInlineHandler, delegated) {
    let types = delegated.get(element) ?? '';
    let onlyDelegated = '';
    const keys = ownKeys(element);
    for (let index = 0; index < keys.length; index++) {
      const [key, name] = [keys[index], String(keys[index])];
      if (name in TYPE_BY_NAME && (name[0] === '_' || name[0] === '$')) {
        if (element[key]) types += ` ${TYPE_BY_NAME[name]}`;
      } else if (JQUERY_DATA.test(name)) {
        onlyDelegated += readJQueryHandlers(element, name, delegated);
      } else if (HANDLER_OBJECT.test(name)) {
        const handlers = element[key];
        for (const handler in handlers) {
          const type = typeof handlers[handler] === 'function' && TYPE_BY_NAME[handler.toLowerCase()];
          if (type) types += ` ${type}`;
        }
      }
    }
    const added = listeners.get(element);
    for (let index = 0; added && index < added.length; index++) {
      if (!added[index].signal?.aborted && !onlyDelegated.includes(` ${added[index].type} `)) types += ` ${added[index].type}`;
    }
    for (let index = 0; index < PROPERTIES.length; index++) {
      // Reading the property would compile an inline handler, and report its syntax errors to the page.
      if ((hasInlineHandler && hasAttribute(element, PROPERTIES[index])) || element[PROPERTIES[index]]) types += ` ${PROPERTY_TYPES[index]}`;
    }
    return types;
  }

  /** Answers on each root with lines such as `17 click mousedown`, where 17 is an index among the root's elements. */
  function reportHandlers() {
    /** @type {Map<Element, string>} */
    const delegated = new Table();
    const keys = ownKeys(document);
    for (let index = 0; index < keys.length; index++) if (JQUERY_DATA.test(String(keys[index]))) readJQueryHandlers(document, String(keys[index]), delegated);
    /** @type {Node[]} */
    const roots = [document];
    for (let at = 0; at < roots.length; at++) {
      const [elements, inline] = [search(roots[at], '*'), search(roots[at], INLINE_HANDLERS)];
      let lines = '';
      for (let index = 0, count = elements.length, nextInline = 0, inlineElement = inline[0]; index < count; index++) {
        const element = elements[index];
        const types = handledTypesOf(element, element === inlineElement, delegated);
        if (element === inlineElement) inlineElement = inline[++nextInline];
        if (types) lines += `${index}${types}\n`;
        const root = shadowRoots.get(element) ?? element.shadowRoot;
        if (root) roots[roots.length] = root;
      }
      if (lines) send(roots[at], new Message('tabvalet-handlers-answer', { detail: lines }));
    }
  }

  /** @type {(answer: (event: Event) => void) => (event: Event) => void} */
  const quietly = (answer) => (event) => {
    try {
      answer(event);
    } catch {
      // The page has broken something that the answer needs. It must not get an error event for our question.
    }
  };
  /** @param {any} event from `browser/workarounds/listeners.js` */
  const noteEarlierListeners = ({ detail }) => {
    for (let index = 0; index < detail.length; index++) noteListener(detail[index][0], detail[index][1]);
  };
  listen(channel, 'tabvalet-earlier-listeners', quietly(noteEarlierListeners), { signal });
  listen(channel, 'tabvalet-handlers', quietly(reportHandlers), { signal });
  listen(window, 'tabvalet-internals', quietly((event) => reportInternals(event.composedPath()[0])), { capture: true, signal });
}
