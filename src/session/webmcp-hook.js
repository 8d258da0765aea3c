/**
 * WebMCP (https://webmachinelearning.github.io/webmcp/): notes the tools that a page registers, and runs them for
 * `library/site-tools.js`. Where the browser has no `document.modelContext`, this is that object.
 */
() => {
  // The standard's default policy: a secure context, and no frame of another origin.
  if (!isSecureContext || (window !== top && !frameElement)) return;
  const channel = performance;
  if (!channel.dispatchEvent(new CustomEvent('tabvalet-tools-hooked', { cancelable: true }))) return;
  const unhooked = new AbortController();
  const { stringify } = JSON;
  /** @type {(type: string, listener: (event: any) => void) => void} */
  const listen = (type, listener) => channel.addEventListener(type, listener, { signal: unhooked.signal });
  /** @type {(type: string, detail: unknown) => void} */
  const answer = (type, detail) => void channel.dispatchEvent(new CustomEvent(type, { detail: stringify(detail) }));
  listen('tabvalet-tools-hooked', (event) => event.preventDefault());
  listen('tabvalet-unhook', () => unhooked.abort());

  /** @typedef {{ name: string, title?: string, description: string, inputSchema?: object, execute: Function, annotations?: { readOnlyHint?: boolean } }} Tool */
  /** @typedef {{ signal?: AbortSignal }} Options */
  /** @type {Map<string, { listed: object, execute: Function }>} */
  const tools = new Map();

  /** @type {(tool: Tool, options: Options | undefined, onChange: () => void) => void} */
  function note({ name, title, description, inputSchema, execute, annotations }, options, onChange) {
    const texts = { name: String(name), title: String(title ?? ''), description: String(description) };
    const listed = { ...texts, schema: JSON.stringify(inputSchema) ?? '', read_only: Boolean(annotations?.readOnlyHint) };
    tools.set(texts.name, { listed, execute });
    options?.signal?.addEventListener('abort', () => tools.delete(texts.name) && onChange());
    onChange();
  }

  class ModelContext extends EventTarget {
    /** @type {((event: Event) => void) | null} */
    ontoolchange = null;

    /** @type {(tool: Tool, options?: Options) => Promise<void>} */
    async registerTool(tool, options) {
      if (tool.name === undefined || tool.description === undefined || typeof tool.execute !== 'function') {
        throw new TypeError('A tool needs a name, a description and an execute function');
      }
      if (tools.has(String(tool.name)) || !/^[\w.-]{1,128}$/.test(tool.name) || tool.description === '') {
        throw new DOMException('The name is taken or invalid, or the description is empty', 'InvalidStateError');
      }
      options?.signal?.throwIfAborted();
      note(tool, options, () => setTimeout(() => this.dispatchEvent(new Event('toolchange'))));
    }
  }

  const native = Reflect.get(document, 'modelContext');
  if (native) {
    const prototype = Object.getPrototypeOf(native);
    const original = prototype.registerTool;
    prototype.registerTool = new Proxy(original, {
      apply(_, self, /** @type {[Tool, Options?]} */ args) {
        const registered = Reflect.apply(original, self, args);
        const noteUnlessAborted = () => args[1]?.signal?.aborted || note(args[0], args[1], () => {});
        // A promise of its own, so that a refusal which the page ignores is still reported as unhandled.
        return Promise.resolve(registered).then((result) => (noteUnlessAborted(), result));
      },
    });
    unhooked.signal.addEventListener('abort', () => (prototype.registerTool = original));
  } else {
    const context = new ModelContext();
    context.addEventListener('toolchange', (event) => context.ontoolchange?.(event));
    // Writable, so that a page's own polyfill does not fail on it.
    Object.defineProperty(document, 'modelContext', { value: context, configurable: true, writable: true });
    unhooked.signal.addEventListener('abort', () => Reflect.get(document, 'modelContext') === context && Reflect.deleteProperty(document, 'modelContext'));
  }

  listen('tabvalet-tools', () => tools.size > 0 && answer('tabvalet-tools-answer', Array.from(tools.values(), ({ listed }) => listed)));
  listen('tabvalet-tool-call', async (event) => {
    const { op, name, input } = JSON.parse(event.detail);
    const { execute } = tools.get(name) ?? {};
    if (!execute) return;
    event.preventDefault();
    try {
      const result = await execute(JSON.parse(input), { signal: unhooked.signal });
      answer('tabvalet-tool-result', { op, failed: false, text: typeof result === 'string' ? result : (JSON.stringify(result) ?? '') });
    } catch (thrown) {
      answer('tabvalet-tool-result', { op, failed: true, text: String(thrown) });
    }
  });
}
