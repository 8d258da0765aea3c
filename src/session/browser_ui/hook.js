/**
 * Runs in the page's own realm, and holds the calls that would bring up a dialog of the browser's or another
 * application. The page library passes each to the daemon, which lets it proceed only if it is the person's.
 * @param {(source: Document) => string} copyForPrint print-copy.js
 */
(copyForPrint) => {
  /** @typedef {{ proceed: () => unknown, decline?: () => unknown }} Ways */

  /** The library may come a little after the page's first scripts. If it never does, the page must still work. */
  const LIBRARY_COMES_WITHIN_MS = 3000;
  const OWN_SCHEMES = /^(https?|blob|data|about|javascript|file|filesystem|view-source|chrome|[a-z]+-extension):$/;

  const [Message, { parse, stringify }, { apply }] = [CustomEvent, JSON, Reflect];
  const { dispatchEvent: dispatch, addEventListener: listen } = EventTarget.prototype;
  const own = performance;
  if (!dispatch.call(own, new Message('tabvalet-ui-hooked', { cancelable: true }))) return;
  const gone = new AbortController();
  const { signal } = gone;
  listen.call(own, 'tabvalet-ui-hooked', (event) => event.preventDefault(), { signal });

  // A frame may be removed as soon as it has printed. So its calls go to the outermost document of its origin.
  /** @type {Window} */
  let outermost = window;
  while (outermost.frameElement) outermost = outermost.parent;
  const line = outermost.performance;
  /** @type {(type: string, detail?: object) => Event} */
  const messageOf = (type, detail) => new Message(type, { cancelable: true, detail: stringify(detail) });
  /** @type {(type: string, detail?: object) => boolean} whether the library cancelled it, which means yes */
  const ask = (type, detail) => !dispatch.call(line, messageOf(type, detail));

  /** @type {Map<number, Ways>} */
  const held = new Map();
  /** Frames share a line, so their ids must differ. */
  let lastId = Math.floor(Math.random() * 2 ** 31);
  /** @param {object} request */
  const tell = (request) => ask('tabvalet-ui', request);

  /** @param {{ id: number, proceed: boolean }} verdict */
  const settle = ({ id, proceed }) => {
    const ways = held.get(id);
    if (held.delete(id)) (proceed ? ways?.proceed : ways?.decline)?.();
  };
  /** @param {Event} event */
  const onVerdict = (event) => settle(parse(/** @type {CustomEvent} */ (event).detail));
  listen.call(own, 'tabvalet-unhook', () => {
    gone.abort();
    for (const id of held.keys()) settle({ id, proceed: false });
  }, { signal });

  /**
   * @param {{ kind: string, about?: string, copy?: string, is_own_page?: boolean }} request
   * @param {Ways} ways
   * @returns {() => void} withdraws it
   */
  const hold = (request, ways) => {
    const id = ++lastId;
    held.set(id, ways);
    listen.call(line, 'tabvalet-ui-settle', onVerdict, { signal });
    if (signal.aborted) settle({ id, proceed: true });
    else if (!tell({ id, ...request })) {
      const timer = setTimeout(settle, LIBRARY_COMES_WITHIN_MS, { id, proceed: true });
      listen.call(line, 'tabvalet-ui-ready', () => held.has(id) && tell({ id, ...request }) && clearTimeout(timer), { once: true, signal });
    }
    return () => void (held.delete(id) && tell({ id, kind: 'withdrawn' }));
  };

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(original: () => any, args: any[], self: any) => unknown} handle
   */
  const hook = (owner, name, handle) => {
    const before = owner && Object.getOwnPropertyDescriptor(owner, name);
    if (!before) return;
    const part = before.set ? 'set' : 'value';
    const hooked = new Proxy(before[part], { apply: (original, self, args) => handle(() => apply(original, self, args), args, self) });
    Object.defineProperty(owner, name, { [part]: hooked });
    signal.addEventListener('abort', () => Object.getOwnPropertyDescriptor(owner, name)?.[part] === hooked && Object.defineProperty(owner, name, before));
  };

  /**
   * A real print dialog would stop the page's script, so pages undo their print layout as soon as the call returns.
   * @param {Window} view
   * @param {() => void} proceed
   */
  const holdPrint = (view, proceed) => {
    const isOwnPage = view === window && view === top;
    // The person's own print must come while the page has its print layout.
    if (signal.aborted || ask('tabvalet-ui-is-persons')) return proceed();
    view.dispatchEvent(new Event('beforeprint'));
    const job = { kind: 'print', copy: copyForPrint(view.document), is_own_page: isOwnPage };
    hold(job, { proceed });
    try {
      // A popup that closes at once may take its message with it.
      if (isOwnPage && opener) dispatch.call(opener.performance, messageOf('tabvalet-ui', { ...job, id: 0, is_own_page: false }));
    } catch {
      // The opener is of another origin.
    }
    view.dispatchEvent(new Event('afterprint'));
    if (!isOwnPage) return;
    const changes = new MutationObserver(() => (changes.disconnect(), tell({ id: 0, kind: 'changed_after_print' })));
    changes.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  };
  hook(window, 'print', (original) => holdPrint(window, original));
  hook(Document.prototype, 'execCommand', (original, [command], { defaultView }) =>
    defaultView && String(command).toLowerCase() === 'print' ? (holdPrint(defaultView, original), true) : original(),
  );

  /**
   * @param {unknown} address
   * @param {() => unknown} [proceed]
   * @returns {boolean} whether it is another application's, and so was held
   */
  const holdIfForeign = (address, proceed) => {
    const url = URL.parse(String(address ?? ''), document.baseURI);
    if (!url || OWN_SCHEMES.test(url.protocol) || url.href === letThrough) return false;
    hold({ kind: 'application', about: url.href }, { proceed: proceed ?? (() => (location.href = letThrough = url.href)) });
    return true;
  };
  /** The address that is on its way to its application, with the person's leave. */
  let letThrough = '';
  /** @type {(target: EventTarget | undefined, type: string, addressOf: (event: any) => unknown) => void} */
  const watch = (target, type, addressOf) =>
    target?.addEventListener(type, (event) => event.cancelable && holdIfForeign(addressOf(event)) && event.preventDefault(), { capture: true, signal });
  /** @param {unknown} node */
  const isLink = (node) => node instanceof HTMLAnchorElement || node instanceof HTMLAreaElement;
  watch(window, 'click', (event) => event.composedPath().find(isLink)?.href);
  watch(window, 'submit', ({ submitter, target }) => submitter?.getAttribute('formaction') ?? target.getAttribute('action'));
  watch(Reflect.get(window, 'navigation'), 'navigate', (event) => event.destination.url);
  hook(HTMLElement.prototype, 'click', (original, _, self) => (!self.isConnected && isLink(self) && holdIfForeign(self.href, original) ? undefined : original()));
  hook(HTMLIFrameElement.prototype, 'src', (original, [address]) => holdIfForeign(address, original) || original());
  hook(window, 'open', (original, [address]) => {
    const popup = holdIfForeign(address, original) ? null : original();
    try {
      // A popup may print and close before it gets hooks of its own. Its first page of this origin keeps this one.
      if (popup && popup !== window) hook(popup, 'print', (print) => holdPrint(popup, print));
    } catch {
      // It is a window of another origin that was open already.
    }
    return popup;
  });

  /**
   * @param {{ kind: string, about?: string }} request
   * @param {() => Promise<unknown>} original
   * @param {() => Promise<unknown>} [declined]
   * @param {AbortSignal} [aborted]
   */
  const holdPromise = (request, original, declined, aborted) =>
    new Promise((resolve, reject) => {
      const decline = () => (declined ? resolve(declined()) : reject(new DOMException('Permission denied', 'NotAllowedError')));
      const withdraw = hold(request, { proceed: () => resolve(original()), decline });
      aborted?.addEventListener('abort', () => (withdraw(), reject(aborted.reason)));
    });
  for (const name of ['get', 'create']) {
    hook(globalThis.CredentialsContainer?.prototype, name, (original, [options]) =>
      // A conditional request only offers passkeys in a field's suggestions.
      options?.publicKey && options.mediation !== 'conditional' ? holdPromise({ kind: 'passkey' }, original, undefined, options.signal) : original(),
    );
  }
  hook(globalThis.MediaDevices?.prototype, 'getUserMedia', (original, [wanted]) => {
    const about = [wanted?.video && 'camera', wanted?.audio && 'microphone'].filter(Boolean).join(' and ');
    return about ? holdPromise({ kind: 'permission', about }, original) : original();
  });
  hook(globalThis.MediaDevices?.prototype, 'getDisplayMedia', (original) => holdPromise({ kind: 'permission', about: 'screen' }, original));
  hook(globalThis.Notification, 'requestPermission', (original, [callback]) => {
    const declined = async () => (callback?.('denied'), 'denied');
    return Notification.permission === 'default' ? holdPromise({ kind: 'permission', about: 'notifications' }, original, declined) : original();
  });

  /** The watches that were held, by the id that the page got: each ends the real one, or withdraws it. @type {Map<number, () => void>} */
  const watches = new Map();
  const DENIED = { code: 1, message: 'User denied Geolocation', PERMISSION_DENIED: 1, POSITION_UNAVAILABLE: 2, TIMEOUT: 3 };
  const asksForLocation = { kind: 'permission', about: 'location' };
  hook(Geolocation.prototype, 'getCurrentPosition', (proceed, [, failure]) => void hold(asksForLocation, { proceed, decline: () => failure?.(DENIED) }));
  hook(Geolocation.prototype, 'watchPosition', (original, [, failure], self) => {
    const id = 2 ** 30 + watches.size;
    const proceed = () => watches.set(id, self.clearWatch.bind(self, original()));
    const withdraw = hold(asksForLocation, { proceed, decline: () => failure?.(DENIED) });
    if (!watches.has(id)) watches.set(id, withdraw);
    return id;
  });
  hook(Geolocation.prototype, 'clearWatch', (original, [id]) => (watches.get(id) ?? original)());
}
