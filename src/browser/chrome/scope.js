/**
 * Stands between Google's BiDi mapper and Chrome, so that the mapper attaches only to admitted tabs: those that it
 * creates, their popups, and those named by `Tabvalet.admit`. Left alone it would attach to every tab of the person's.
 * @param {string} mapperTargetId
 * @param {(ask: any, deliver: (text: string) => void) => (text: string) => void} mendRestores restore.js
 */
(mapperTargetId, mendRestores) => {
  /** @typedef {{ id?: number, method?: string, params?: any, result?: any, error?: unknown, sessionId?: string }} Message */
  /** @typedef {{ send(text: string): void, onmessage?: (text: string) => void }} Port */

  /** @type {Port} */
  const port = Reflect.get(window, 'cdp');
  const sendToChrome = port.send;
  /** @type {(text: string) => void} */
  let sendToMapper = () => {};

  /** The mapper's session with the browser. @type {string | undefined} */
  let browserSession;
  /** Admitted tabs, each with the outcome of attaching to it. @type {Map<string, Promise<Message>>} */
  const admitted = new Map();
  /** Every attached target, frames and workers too, by session. @type {Map<string, { targetId: string, parent?: string, subtype?: string }>} */
  const attached = new Map();
  /** What to do with the replies that are ours to see. @type {Map<number, (reply: Message) => void>} */
  const awaited = new Map();
  let nextId = 2 ** 30;

  // The mapper ignores a target that it has seen before, and keeps their ids in a private set. Catch that set as the
  // mapper puts its own id into it, so that a tab can be admitted a second time.
  /** @type {Set<unknown> | undefined} */
  let seenByMapper;
  const add = Set.prototype.add;
  Set.prototype.add = function (/** @type {unknown} */ value) {
    if (value === mapperTargetId) [seenByMapper, Set.prototype.add] = [this, add];
    return add.call(this, value);
  };

  /**
   * @param {string} method
   * @param {object} params
   * @param {{ sessionId?: string }} [to] by default the mapper's session with the browser
   * @returns {Promise<Message>}
   */
  const ask = (method, params, to = { sessionId: browserSession }) =>
    new Promise((resolve) => {
      awaited.set(nextId, resolve);
      sendToChrome(JSON.stringify({ id: nextId++, method, params, ...to }));
    });

  /** @param {string} targetId */
  const admit = async (targetId) => {
    if (!admitted.has(targetId)) admitted.set(targetId, ask('Target.attachToTarget', { targetId, flatten: true }));
    const outcome = await admitted.get(targetId);
    if (outcome?.error) admitted.delete(targetId);
    return outcome;
  };

  /** @param {string} targetId */
  const release = async (targetId) => {
    const sessionId = (await admitted.get(targetId))?.result?.sessionId;
    return sessionId ? ask('Target.detachFromTarget', { sessionId }) : undefined;
  };

  /**
   * The page of a `tab` target, which Chrome names only by attaching to it. The mapper does not listen to this session.
   * @param {string} targetId
   * @returns {Promise<Message>}
   */
  const pageOf = async (targetId) => {
    const { result: tab, error } = await ask('Target.attachToTarget', { targetId, flatten: true }, {});
    if (error) return { error };
    await ask('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: false, flatten: true }, tab);
    const children = [...attached].filter(([, { parent }]) => parent === tab.sessionId);
    for (const [sessionId] of children) attached.delete(sessionId);
    await ask('Target.detachFromTarget', tab, {});
    return { result: { targetId: children.find(([, { subtype }]) => !subtype)?.[1].targetId } };
  };

  /**
   * Chrome does not report the frames and workers that go with a detached tab.
   * @param {string} sessionId
   */
  const forget = (sessionId) => {
    for (const [child, { targetId, parent }] of attached) {
      if (parent !== sessionId) continue;
      forget(child);
      const params = { sessionId: child, targetId };
      sendToMapper(JSON.stringify({ method: 'Target.detachedFromTarget', params, sessionId }));
    }
    const targetId = attached.get(sessionId)?.targetId ?? '';
    attached.delete(sessionId);
    admitted.delete(targetId);
    seenByMapper?.delete(targetId);
  };

  /**
   * @param {Message} command
   * @param {Promise<Message | undefined>} [outcome]
   */
  const answer = async ({ id, sessionId }, outcome) => {
    const { error, result = {} } = (await outcome) ?? {};
    sendToMapper(JSON.stringify(error ? { id, sessionId, error } : { id, sessionId, result }));
  };

  /** @param {string} text */
  const fromMapper = (text) => {
    // Parsing every message would slow large ones down; the mapper writes the method near the start.
    if (!/^\{"id":\d+,"method":"(Target|Tabvalet)\./.test(text)) return sendToChrome(text);
    /** @type {Message & { id: number }} */
    const command = JSON.parse(text);
    if (command.method === 'Target.setDiscoverTargets') browserSession = command.sessionId;
    if (command.method === 'Target.setAutoAttach' && command.sessionId === browserSession) return void answer(command);
    if (command.method === 'Tabvalet.admit') return void answer(command, admit(command.params.targetId));
    if (command.method === 'Tabvalet.release') return void answer(command, release(command.params.targetId));
    if (command.method === 'Tabvalet.pageOf') return void answer(command, pageOf(command.params.targetId));
    if (command.method === 'Target.createBrowserContext') {
      // So that Chrome closes a session's signed-out tabs, and forgets their cookies, even if the daemon is killed.
      return sendToChrome(JSON.stringify({ ...command, params: { ...command.params, disposeOnDetach: true } }));
    }
    if (command.method === 'Target.createTarget') {
      awaited.set(command.id, (reply) => {
        sendToMapper(JSON.stringify(reply));
        if (reply.result) void admit(reply.result.targetId);
      });
    }
    sendToChrome(text);
  };

  /**
   * The mapper drops a console call whose format specifiers and arguments differ in number, and prints errors as
   * "error". An empty first argument keeps it from formatting; the daemon does that.
   * @param {string} text
   */
  const plainConsoleCall = (text) => {
    const event = JSON.parse(text);
    /** @type {{ type: string, subtype?: string, value?: unknown, description?: string }[]} */
    const given = event.params.args;
    const args = given.map((arg) => (arg.subtype === 'error' ? { type: 'string', value: arg.description } : arg));
    if (args[0]?.type === 'string' && String(args[0].value).includes('%')) args.unshift({ type: 'string', value: '' });
    return JSON.stringify({ ...event, params: { ...event.params, args } });
  };

  /** @param {string} text */
  const fromChrome = (text) => {
    const id = Number(/^\{"id":(\d+)/.exec(text)?.[1]);
    const waiting = awaited.get(id);
    if (waiting) {
      awaited.delete(id);
      return waiting(JSON.parse(text));
    }
    if (text.startsWith('{"method":"Target.')) {
      /** @type {Message} */
      const { method, params, sessionId } = JSON.parse(text);
      const target = params.targetInfo;
      if (method === 'Target.targetCreated' && target.type === 'page' && admitted.has(target.openerId)) {
        void admit(target.targetId);
      } else if (method === 'Target.attachedToTarget') {
        attached.set(params.sessionId, { targetId: target.targetId, parent: sessionId, subtype: target.subtype });
      } else if (method === 'Target.detachedFromTarget') {
        forget(params.sessionId);
      }
    }
    sendToMapper(text.startsWith('{"method":"Runtime.consoleAPICalled"') ? plainConsoleCall(text) : text);
  };

  // Chrome delivers to `window.cdp.onmessage`, which the mapper is about to set.
  port.send = fromMapper;
  Object.defineProperty(port, 'onmessage', {
    get: () => fromChrome,
    set(receive) {
      sendToMapper = mendRestores(ask, receive);
    },
  });
}
