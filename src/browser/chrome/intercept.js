/**
 * Holds the requests of chosen tabs and of their popups, and announces each as BiDi's own intercept would. The mapper's
 * does not say whether a request carries cookies, comes too late for a popup, and never lets go of a favicon.
 * @param {object} scope
 * @param {(method: string, params: object, to?: { sessionId?: string }) => Promise<{ result?: any, error?: unknown }>} scope.ask
 * @param {Map<string, { targetId: string, parent?: string, type: string }>} scope.attached every target, by session
 * @param {(targetId: string) => Promise<unknown>} scope.admit
 * @param {(ask: any, announce: any) => Record<string, (...args: any[]) => any>} scope.makeResponses responses.js
 */
({ ask, attached, admit, makeResponses }) => {
  /** @typedef {{ sessionId?: string }} To */
  /** @typedef {{ sockets: object[], bypassServiceWorkers: boolean, holdsAll: boolean }} Rules */
  /** One without rules is only watched, for `responses.js`. @typedef {{ id: string, rules?: Rules, openOrigins: Set<string>, offline?: boolean, opener?: string, hasPaused?: boolean }} Tab */

  /** @type {Map<string, Tab>} */
  const tabs = new Map();
  /** Requests that wait for the daemon, by the id that it was told. @type {Map<string, { tab: Tab, paused: any, to?: To }>} */
  const held = new Map();
  let lastId = 0;
  const QUIET_LOOKUPS = 3;
  const DOCUMENTS = [{ resourceType: 'Document' }];
  /** The request headers that the daemon goes by, besides whether there is a cookie. */
  const TOLD_HEADERS = /^(origin|service-worker|access-control-request-.*)$/i;
  const isAnyHeld = () => [...tabs.values()].some(({ rules }) => rules);

  /**
   * @param {string | undefined} sessionId of a tab, or of one of its frames or workers
   * @returns {Tab | undefined}
   */
  const tabOf = (sessionId) => {
    const target = attached.get(sessionId ?? '');
    return target && (tabs.get(target.targetId) ?? tabOf(target.parent));
  };

  /**
   * No intercept sees a WebSocket, but an address that is made to be offline gets no handshake.
   * @param {Tab} tab
   */
  const conditionsOf = (tab) => ({ matchedNetworkConditions: tab.rules?.sockets ?? [] });

  /** @param {string} sessionId */
  const setUp = (sessionId) => {
    const [tab, type, to] = [tabOf(sessionId), attached.get(sessionId)?.type, { sessionId }];
    // Service workers and shared workers serve the person's tabs too.
    if (!tab || !['page', 'iframe', 'worker'].includes(type ?? '')) return undefined;
    if (!tab.rules) return type === 'worker' ? undefined : ask('Fetch.enable', { handleAuthRequests: true, patterns: DOCUMENTS }, to);
    if (!tab.offline) void ask('Network.emulateNetworkConditionsByRule', conditionsOf(tab), to);
    if (type === 'worker') return undefined;
    void ask('Network.setBypassServiceWorker', { bypass: tab.rules.bypassServiceWorkers }, to);
    return ask('Fetch.enable', { handleAuthRequests: true }, to);
  };

  /** @type {(method: string, params: object) => void} */
  const announce = (method, params) =>
    Reflect.get(window, 'sendBidiResponse')(JSON.stringify({ type: 'event', method, params }));

  const responses = makeResponses(ask, announce);

  /** @type {(paused: any, to?: To) => Promise<unknown>} */
  const letThrough = ({ requestId, resourceType }, to) => ask('Fetch.continueRequest', { requestId, interceptResponse: resourceType === 'Document' }, to);

  /**
   * @param {string} targetId
   * @returns {Promise<{ error?: unknown }> | undefined} the tab's own outcome, since a frame may be closing or busy
   */
  const setUpAll = (targetId) => [...attached.keys()].filter((sessionId) => tabOf(sessionId)?.id === targetId).map(setUp)[0];

  /** @param {{ url: string }} request */
  const originOf = ({ url }) => /^https?:\/\/[^/]+/.exec(url)?.[0] ?? url;

  /**
   * @param {Tab} tab
   * @param {any} paused
   * @param {To} [to]
   */
  const hold = (tab, paused, to) => {
    const { request, resourceType, frameId } = paused;
    tab.hasPaused = true;
    if ('responseStatusCode' in paused || 'responseErrorReason' in paused) return void responses.onResponse(tab.id, paused, to);
    // Only the domain rules can refuse a resource without cookies, and they have let its origin through before.
    const isPlain = resourceType !== 'Document' && !request.headers.Cookie && !tab.rules?.holdsAll;
    if (!tab.rules || (isPlain && tab.openOrigins.has(originOf(request)))) return void letThrough(paused, to);
    const id = `held-${++lastId}`;
    held.set(id, { tab, paused, to });
    const destination = resourceType !== 'Document' ? '' : frameId === tab.id ? 'document' : 'iframe';
    const told = Object.entries(request.headers).filter(([name]) => TOLD_HEADERS.test(name));
    if (request.headers.Cookie) told.push(['Cookie', '…']);
    const headers = told.map(([name, value]) => ({ name, value: { type: 'string', value } }));
    announce('network.beforeRequestSent', {
      context: tab.id,
      navigation: destination === 'document' ? id : null,
      isBlocked: true,
      redirectCount: 0,
      timestamp: Date.now(),
      request: { request: id, url: request.url, method: request.method, headers, destination },
    });
  };

  /**
   * A popup's first request starts before anything can be attached to it, so only an intercept of the whole browser
   * sees it. That one takes documents alone, and lets the person's go on from here.
   * @param {any} paused
   */
  const holdIfPopup = async (paused) => {
    const tab = tabs.get(paused.frameId);
    if (tab?.opener) await admit(tab.id);
    if (!tab?.opener || !tabs.has(tab.id)) return void ask('Fetch.continueRequest', { requestId: paused.requestId });
    // The mapper's own announcement may still be queued.
    const popup = { context: tab.id, originalOpener: tab.opener, url: 'about:blank', clientWindow: '' };
    announce('browsingContext.contextCreated', { ...popup, userContext: 'default', parent: null, children: null });
    hold(tab, paused);
  };

  return {
    /**
     * Begins to hold a tab's requests, or changes its rules.
     * @param {{ targetId: string } & Rules} params
     */
    async intercept({ targetId, ...rules }) {
      const whole = isAnyHeld() ? undefined : ask('Fetch.enable', { patterns: DOCUMENTS });
      tabs.set(targetId, { ...tabs.get(targetId), id: targetId, rules, openOrigins: new Set() });
      return (await Promise.all([whole, setUpAll(targetId)])).find((outcome) => outcome?.error);
    },

    /** @param {{ targetId: string }} params a tab whose responses and challenges `responses.js` is to see */
    async watch({ targetId }) {
      if (tabs.has(targetId)) return undefined;
      tabs.set(targetId, { id: targetId, openOrigins: new Set() });
      return setUpAll(targetId);
    },

    /** @type {(paused: any, sessionId: string | undefined) => void} */
    onChallenge: (paused, sessionId) => responses.onChallenge(tabOf(sessionId)?.id, paused, { sessionId }),
    answerChallenge: responses.answerChallenge,
    shownFile: responses.shownFile,

    /** @param {{ request: string, allow: boolean, response?: object }} params */
    async answer({ request, allow, response }) {
      const { tab, paused, to } = held.get(request) ?? {};
      if (!held.delete(request)) return undefined;
      const { requestId } = paused;
      if (response) return ask('Fetch.fulfillRequest', { requestId, ...response }, to);
      if (!allow) return ask('Fetch.failRequest', { requestId, errorReason: 'Failed' }, to);
      tab?.openOrigins.add(originOf(paused.request));
      return letThrough(paused, to);
    },

    /**
     * Chrome looks up a request's cookies before it tells of the request. Our lookups take turns with those, so its
     * queue is empty once ours pass with no request between them.
     * @param {string | undefined} sessionId
     */
    async awaitAnnounced(sessionId) {
      const tab = tabOf(sessionId);
      for (let quiet = 0; tab && quiet < QUIET_LOOKUPS; quiet = tab.hasPaused ? 0 : quiet + 1) {
        tab.hasPaused = false;
        await ask('Network.getCookies', { urls: ['http://tabvalet.invalid/'] }, { sessionId });
      }
      return undefined;
    },

    /** @type {(paused: any, sessionId: string | undefined) => void} */
    onPaused(paused, sessionId) {
      const tab = tabOf(sessionId);
      if (tab) hold(tab, paused, { sessionId });
      else if (attached.get(sessionId ?? '')?.type === 'browser') void holdIfPopup(paused);
      else void ask('Fetch.continueRequest', { requestId: paused.requestId }, { sessionId });
    },

    /** @type {(targetId: string, openerId: string) => void} */
    onPopup(targetId, openerId) {
      const opener = tabs.get(openerId);
      if (opener) tabs.set(targetId, { id: targetId, rules: opener.rules, openOrigins: new Set(), opener: openerId });
    },

    onAttached: setUp,

    /** @param {string} targetId of a tab that has closed, or is the person's from now on */
    onGone(targetId) {
      const wasHeld = tabs.get(targetId)?.rules;
      if (!tabs.delete(targetId)) return;
      responses.onGone(targetId);
      for (const [id, { tab, paused, to }] of held) {
        if (tab.id === targetId && held.delete(id)) void ask('Fetch.continueRequest', { requestId: paused.requestId }, to);
      }
      if (wasHeld && !isAnyHeld()) void ask('Fetch.disable', {});
    },

    /**
     * Chrome keeps one set of conditions for a target, so the mapper's going back online would lift the rules.
     * @type {(params: any, sessionId: string | undefined) => object}
     */
    mendConditions(params, sessionId) {
      const tab = tabOf(sessionId);
      if (tab) tab.offline = params.offline;
      return tab?.rules && !tab.offline ? conditionsOf(tab) : params;
    },
  };
}
