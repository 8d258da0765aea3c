/**
 * Runs in the page's own realm, where its calls of the clipboard can be caught. It hands each one to the page library,
 * and lets the browser have it if the library says that it is the person's, or is not there.
 */
() => {
  /** @typedef {{ verdict: 'browser' | 'refused' | 'done', formats?: Record<string, string> }} Answer */

  // `document.open` drops the listeners of the window and the document, but not those of this object.
  const line = performance;
  const send = line.dispatchEvent.bind(line);
  const [Message, { parse, stringify }] = [CustomEvent, JSON];
  if (!send(new Message('tabvalet-hooked', { cancelable: true }))) return;

  const gone = new AbortController();
  const { signal } = gone;
  line.addEventListener('tabvalet-hooked', (event) => event.preventDefault(), { signal });
  line.addEventListener('tabvalet-unhook', () => gone.abort(), { signal });

  /** @type {Answer | undefined} */
  let answer;
  line.addEventListener('tabvalet-clipboard-answer', (event) => (answer = parse(/** @type {CustomEvent} */ (event).detail)), { signal });

  /**
   * @param {{ op: string, formats?: Record<string, string> }} request
   * @returns {Answer}
   */
  const ask = (request) => {
    answer = undefined;
    send(new Message('tabvalet-clipboard', { detail: stringify(request) }));
    return answer ?? { verdict: 'browser' };
  };

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(original: () => any, args: any[], self: unknown) => unknown} handle
   */
  const hook = (owner, name, handle) => {
    const original = owner?.[name];
    if (!original) return;
    const hooked = new Proxy(original, { apply: (_, self, args) => handle(() => Reflect.apply(original, self, args), args, self) });
    owner[name] = hooked;
    signal.addEventListener('abort', () => owner[name] === hooked && (owner[name] = original));
  };

  /**
   * @param {string} name of a method of `navigator.clipboard`
   * @param {'read' | 'claim'} op
   * @param {(formats: Record<string, string>, args: any[]) => unknown} carryOut
   */
  const hookAsync = (name, op, carryOut) =>
    hook(globalThis.Clipboard?.prototype, name, async (original, args) => {
      const { verdict, formats = {} } = ask({ op });
      if (verdict === 'refused') throw new DOMException('The clipboard can be used only after a click or a key.', 'NotAllowedError');
      return verdict === 'browser' ? original() : carryOut(formats, args);
    });

  hookAsync('readText', 'read', (formats) => formats['text/plain'] ?? '');
  hookAsync('read', 'read', (formats) => {
    const blobs = Object.entries(formats).map(([type, text]) => [type, new Blob([text], { type })]);
    return blobs.length > 0 ? [new ClipboardItem(Object.fromEntries(blobs))] : [];
  });
  hookAsync('writeText', 'claim', (_, [text]) => void ask({ op: 'write', formats: { 'text/plain': String(text) } }));
  hookAsync('write', 'claim', async (_, [items]) => {
    /** @type {ClipboardItem | undefined} */
    const item = [...items][0];
    const textual = item?.types.filter((type) => type.startsWith('text/')) ?? [];
    const texts = await Promise.all(textual.map(async (type) => [type, await (await item?.getType(type))?.text()]));
    ask({ op: 'write', formats: Object.fromEntries(texts) });
  });

  hook(Document.prototype, 'execCommand', (original, [command], self) => {
    const op = String(command).toLowerCase();
    const { verdict } = self === document && ['copy', 'cut', 'paste'].includes(op) ? ask({ op }) : { verdict: 'browser' };
    return verdict === 'browser' ? original() : verdict === 'done';
  });
}
