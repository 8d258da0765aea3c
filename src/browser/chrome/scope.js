/**
 * Stands between Google's BiDi mapper and Chrome, so that the mapper attaches only to admitted tabs: those that it
 * creates, their popups, and those named by `Tabvalet.admit`. Left alone it would attach to every tab of the person's.
 * @param {string} mapperTargetId
 * @param {(ask: any, deliver: (message: any) => void) => (message: any) => void} mendRestores restore.js
 * @param {(scope: object) => Record<string, (...args: any[]) => any>} makeIntercept intercept.js
 * @param {(ask: any) => Record<string, (...args: any[]) => any>} makeSiteData site-data.js
 * @param {(ask: any, sessionOf: any) => Record<string, (...args: any[]) => any>} makeDownloads downloads.js
 * @param {unknown} makeResponses responses.js
 * @param {(ask: any, answerMapper: any) => Record<string, (...args: any[]) => any>} makeCrashes crashes.js
 */
(mapperTargetId, mendRestores, makeIntercept, makeSiteData, makeDownloads, makeResponses, makeCrashes) => {
  /** @typedef {{ id?: number, method?: string, params?: any, result?: any, error?: unknown, sessionId?: string }} Message */
  /** @typedef {{ send(message: any): void, onmessage?: (text: string) => void }} Port */

  /** @type {Port} */
  const port = Reflect.get(window, 'cdp');
  const sendText = port.send;
  /** @param {Message} message */
  const sendToChrome = (message) => sendText(JSON.stringify(message));
  /** The mapper is patched to send and receive objects, not text. @type {(message: Message) => void} */
  let sendToMapper = () => {};

  /** The mapper's session with the browser. @type {string | undefined} */
  let browserSession;
  /** Admitted tabs, each with the outcome of attaching to it. @type {Map<string, Promise<Message>>} */
  const admitted = new Map();
  /** Every attached target, frames and workers too, by session. @type {Map<string, { targetId: string, parent?: string, type: string, subtype?: string }>} */
  const attached = new Map();
  /** What to do with the replies that are ours to see. @type {Map<number, (reply: Message) => void>} */
  const awaited = new Map();
  let nextId = 2 ** 30;
  /** Links that an admitted tab has just sent to a new tab. @type {{ url: string, tab: string, at: number }[]} */
  let linksOpened = [];
  /** Chrome gives such a tab no opener, so these are worked out. @type {Map<string, string>} */
  const linkOpeners = new Map();
  const LINK_OPENS_WITHIN_MS = 2000;
  /** The request for such a worker's script has the worker's id. @type {Set<string>} */
  const sharedWorkers = new Set();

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
      sendToChrome({ id: nextId++, method, params, ...to });
    });

  /** @param {string} targetId */
  const admit = async (targetId) => {
    if (!admitted.has(targetId)) admitted.set(targetId, ask('Target.attachToTarget', { targetId, flatten: true }));
    const outcome = await admitted.get(targetId);
    if (outcome?.error) admitted.delete(targetId);
    return outcome;
  };

  const intercept = makeIntercept({ ask, attached, admit, makeResponses });
  const siteData = makeSiteData(ask);
  const crashes = makeCrashes(ask, (/** @type {Message} */ reply) => sendToMapper(reply));

  /** @param {string} targetId */
  const sessionOf = async (targetId) => (await admitted.get(targetId))?.result?.sessionId;
  const downloads = makeDownloads(ask, sessionOf);

  /** @param {string} targetId */
  const release = async (targetId) => {
    const sessionId = await sessionOf(targetId);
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
      sendToMapper({ method: 'Target.detachedFromTarget', params, sessionId });
    }
    const targetId = attached.get(sessionId)?.targetId ?? '';
    attached.delete(sessionId);
    admitted.delete(targetId);
    intercept.onGone(targetId);
    seenByMapper?.delete(targetId);
  };

  /**
   * @param {Message} command
   * @param {Promise<Message | undefined>} [outcome]
   */
  const answer = async ({ id, sessionId }, outcome) => {
    const { error, result = {} } = (await outcome) ?? {};
    sendToMapper(error ? { id, sessionId, error } : { id, sessionId, result });
  };

  /** The daemon's own commands. @type {Record<string, (params: any) => Promise<Message | undefined>>} */
  const COMMANDS = {
    'Tabvalet.admit': ({ targetId }) => admit(targetId),
    'Tabvalet.release': ({ targetId }) => release(targetId),
    'Tabvalet.pageOf': ({ targetId }) => pageOf(targetId),
    'Tabvalet.intercept': intercept.intercept,
    'Tabvalet.watch': intercept.watch,
    'Tabvalet.answer': intercept.answer,
    'Tabvalet.awaitAnnounced': async ({ targetId }) => intercept.awaitAnnounced(await sessionOf(targetId)),
    'Tabvalet.answerChallenge': intercept.answerChallenge,
    'Tabvalet.shownFile': intercept.shownFile,
    'Tabvalet.cookieHosts': async ({ targetId }) => siteData.cookieHosts(await sessionOf(targetId)),
    'Tabvalet.hasSiteData': siteData.hasSiteData,
    'Tabvalet.isHeldBack': downloads.isHeldBack,
  };

  /** @param {Message & { id: number }} command */
  const fromMapper = (command) => {
    if (command.method === 'Target.setDiscoverTargets') browserSession = command.sessionId;
    if (command.method === 'Target.setAutoAttach' && command.sessionId === browserSession) return void answer(command);
    if (command.method?.startsWith('Tabvalet.')) return void answer(command, COMMANDS[command.method](command.params));
    crashes.onCommand(command);
    if (command.method === 'Network.emulateNetworkConditionsByRule') {
      return sendToChrome({ ...command, params: intercept.mendConditions(command.params, command.sessionId) });
    }
    if (command.method === 'Target.createBrowserContext') {
      // So that Chrome closes a session's signed-out tabs, and forgets their cookies, even if the daemon is killed.
      return sendToChrome({ ...command, params: { ...command.params, disposeOnDetach: true } });
    }
    if (command.method === 'Target.createTarget') {
      awaited.set(command.id, (reply) => {
        sendToMapper(reply);
        if (!reply.result) return;
        crashes.onOpened(reply.result.targetId);
        void admit(reply.result.targetId);
      });
    }
    sendToChrome(command);
  };

  /**
   * The mapper drops a console call whose format specifiers and arguments differ in number, and prints errors as
   * "error". An empty first argument keeps it from formatting; the daemon does that.
   * @param {Message} event
   */
  const plainConsoleCall = (event) => {
    /** @type {{ type: string, subtype?: string, value?: unknown, description?: string }[]} */
    const given = event.params.args;
    const args = given.map((arg) => (arg.subtype === 'error' ? { type: 'string', value: arg.description } : arg));
    if (args[0]?.type === 'string' && String(args[0].value).includes('%')) args.unshift({ type: 'string', value: '' });
    return { ...event, params: { ...event.params, args } };
  };

  /**
   * @param {string | undefined} sessionId
   * @returns {string | undefined} the admitted tab that the session is, or is part of
   */
  const tabOf = (sessionId) => {
    const target = attached.get(sessionId ?? '');
    return target && (admitted.has(target.targetId) ? target.targetId : tabOf(target.parent));
  };

  /** @param {{ targetId: string, url: string, openerId?: string }} page that has just been created */
  const admitIfPopup = ({ targetId, url, openerId }) => {
    linksOpened = linksOpened.filter(({ at }) => at + LINK_OPENS_WITHIN_MS > performance.now());
    const link = openerId ? undefined : linksOpened.find((link) => link.url === url);
    linksOpened = linksOpened.filter((other) => other !== link);
    if (link) linkOpeners.set(targetId, link.tab);
    const opener = openerId ?? link?.tab;
    if (!opener || !admitted.has(opener)) return;
    intercept.onPopup(targetId, opener);
    downloads.onPopup(targetId, opener);
    void admit(targetId);
  };

  /** @param {string} text */
  const fromChrome = (text) => {
    /** @type {Message} */
    const message = JSON.parse(text);
    const { id = -1, method, params, sessionId } = message;
    crashes.onMessage(message, attached.get(sessionId ?? '')?.targetId);
    const waiting = awaited.get(id);
    if (waiting) {
      awaited.delete(id);
      return waiting(message);
    }
    switch (method) {
      case 'Fetch.requestPaused':
        return void (siteData.onPaused(params, sessionId) || intercept.onPaused(params, sessionId));
      case 'Fetch.authRequired':
        return void intercept.onChallenge(params, sessionId);
      case 'Browser.downloadWillBegin':
      case 'Browser.downloadProgress':
        return downloads.onEvent(message, sendToMapper);
      case 'Inspector.targetCrashed':
        siteData.onCrashed(sessionId);
        break;
      case 'Runtime.consoleAPICalled':
        return sendToMapper(plainConsoleCall(message));
      case 'Page.frameRequestedNavigation': {
        const tab = params.disposition.startsWith('new') && tabOf(sessionId);
        if (tab) linksOpened.push({ url: params.url, tab, at: performance.now() });
        break;
      }
      case 'Target.targetCreated':
        if (params.targetInfo.type === 'page') admitIfPopup(params.targetInfo);
        if (params.targetInfo.type === 'shared_worker') sharedWorkers.add(params.targetInfo.targetId);
        break;
      case 'Target.targetDestroyed':
        sharedWorkers.delete(params.targetId);
        break;
      case 'Network.requestWillBeSent':
      case 'Network.requestWillBeSentExtraInfo':
        // Only the worker, which is never admitted, hears the answer. To the tab the request would be under way for ever.
        if (sharedWorkers.has(params.requestId)) return;
        break;
      case 'Target.attachedToTarget': {
        const { targetId, type, subtype } = params.targetInfo;
        attached.set(params.sessionId, { targetId, parent: sessionId, type, subtype });
        void intercept.onAttached(params.sessionId);
        params.targetInfo.openerId ??= linkOpeners.get(targetId);
        linkOpeners.delete(targetId);
        break;
      }
      case 'Target.detachedFromTarget':
        forget(params.sessionId);
    }
    sendToMapper(message);
  };

  // A page can put megabytes into an error, a logged object or an address. The daemon would keep only the start.
  const [sendFrame, LARGEST_EVENT, LONGEST_TEXT] = [Reflect.get(window, 'sendBidiResponse'), 1 << 20, 50_000];
  /** @type {(key: string, value: unknown) => unknown} */
  const shortened = (_, value) => (typeof value === 'string' ? value.slice(0, LONGEST_TEXT) : Array.isArray(value) ? value.slice(0, 100) : value);
  Reflect.set(window, 'sendBidiResponse', (/** @type {string} */ frame) => {
    const large = frame.length > LARGEST_EVENT && JSON.parse(frame);
    sendFrame(/^(log|network)\./.test(large.method) ? JSON.stringify(large, shortened) : frame);
  });

  // Chrome delivers to `window.cdp.onmessage`, which the mapper is about to set.
  port.send = fromMapper;
  Object.defineProperty(port, 'onmessage', {
    get: () => fromChrome,
    set(receive) {
      sendToMapper = mendRestores(ask, receive);
    },
  });
}
