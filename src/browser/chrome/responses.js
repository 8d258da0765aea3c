/**
 * Looks at the response for each page of a held tab, before Chrome acts on it, and takes its sign-in challenges.
 * @param {(method: string, params: object, to?: { sessionId?: string }) => Promise<{ result?: any, error?: unknown }>} ask
 * @param {(method: string, params: object) => void} announce sends the daemon a BiDi event
 */
(ask, announce) => {
  /** @typedef {{ sessionId?: string }} To */

  const MOST_KEPT_BYTES = 32 * 2 ** 20;
  const OWN_SCHEMES = /^(https?|blob|data|about|javascript|file|filesystem|chrome|chrome-extension):$/;
  /** Chrome's viewers do not give a file back, and asking again may fail or send a form twice. By tab. @type {Map<string, { url: string, base64: string }>} */
  const files = new Map();
  /** Challenges that wait for the daemon, by the id that it was told. @type {Map<string, To | undefined>} */
  const challenges = new Map();

  /** @type {(tabId: string, paused: any) => object} the part of a BiDi network event that says which request it is */
  const exchangeOf = (tabId, { requestId, request: { url, method }, frameId, resourceType }) => ({
    context: tabId,
    navigation: resourceType === 'Document' && frameId === tabId ? requestId : null,
    isBlocked: true,
    request: { request: requestId, url, method },
  });

  return {
    /** @type {(tabId: string, paused: any, to?: To) => Promise<unknown>} */
    async onResponse(tabId, paused, to) {
      const { requestId, request, frameId, responseStatusCode: status, responseHeaders = [] } = paused;
      /** @param {string} wanted */
      const header = (wanted) => responseHeaders.find((/** @type {any} */ { name }) => name.toLowerCase() === wanted)?.value ?? '';
      const next = status >= 300 && status < 400 && URL.parse(header('location'), request.url);
      if (next && !OWN_SCHEMES.test(next.protocol)) {
        const headers = [{ name: 'location', value: { type: 'string', value: next.href } }];
        announce('network.responseStarted', { ...exchangeOf(tabId, paused), isBlocked: false, response: { status, headers } });
        return ask('Fetch.failRequest', { requestId, errorReason: 'Aborted' }, to);
      }
      // Other kinds of file can be fetched again from the cache, and may be streams that never end.
      const kept = request.method === 'GET' ? /^application\/pdf/i : /^(application\/pdf|image\/)/i;
      const isShown = frameId === tabId && status === 200 && !/^attachment/i.test(header('content-disposition'));
      if (isShown) files.delete(tabId);
      if (isShown && kept.test(header('content-type')) && Number(header('content-length')) <= MOST_KEPT_BYTES) {
        const { result } = await ask('Fetch.getResponseBody', { requestId }, to);
        if (result?.base64Encoded && result.body.length <= (MOST_KEPT_BYTES * 4) / 3 + 4) files.set(tabId, { url: request.url, base64: result.body });
      }
      return ask('Fetch.continueRequest', { requestId }, to);
    },

    /** @type {(tabId: string | undefined, paused: any, to?: To) => unknown} */
    onChallenge(tabId, paused, to) {
      const { requestId, authChallenge } = paused;
      if (!tabId) return ask('Fetch.continueWithAuth', { requestId, authChallengeResponse: { response: 'Default' } }, to);
      challenges.set(requestId, to);
      const response = { status: authChallenge.source === 'Proxy' ? 407 : 401, authChallenges: [authChallenge] };
      return announce('network.authRequired', { ...exchangeOf(tabId, paused), response });
    },

    /** @param {{ request: string, action: string, credentials?: { username: string, password: string } }} params as BiDi's */
    async answerChallenge({ request, action, credentials }) {
      const to = challenges.get(request);
      if (!challenges.delete(request)) return undefined;
      const response = { provideCredentials: 'ProvideCredentials', cancel: 'CancelAuth' }[action] ?? 'Default';
      const authChallengeResponse = { response, username: credentials?.username, password: credentials?.password };
      return ask('Fetch.continueWithAuth', { requestId: request, authChallengeResponse }, to);
    },

    /** @param {{ targetId: string, url: string }} params */
    async shownFile({ targetId, url }) {
      const file = files.get(targetId);
      return { result: { base64: file?.url === url.split('#')[0] ? file.base64 : null } };
    },

    /** @param {string} tabId */
    onGone: (tabId) => files.delete(tabId),
  };
}
