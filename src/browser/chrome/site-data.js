/**
 * Tells whether the profile holds cookies or data of a site's. No value leaves this script.
 * @param {(method: string, params: object, to?: { sessionId?: string }) => Promise<{ result?: any, error?: unknown }>} ask
 */
(ask) => {
  /** The hidden pages that are looking at an origin, by session, each with what ends the wait for it. @type {Map<string | undefined, (why: Error) => void>} */
  const probes = new Map();

  /**
   * Chrome shows local storage only to a page of its origin. This one is empty, and nothing is fetched for it.
   * @param {string} sessionId
   * @param {string} origin
   */
  const lookAt = async (sessionId, origin) => {
    /** @type {(method: string, params?: object) => Promise<any>} */
    const call = async (method, params = {}) => {
      const { result, error } = await ask(method, params, { sessionId });
      if (error || result.errorText || result.exceptionDetails) throw new Error(`${method} failed`);
      return result;
    };
    if ((await call('Storage.getUsageAndQuota', { origin })).usage > 0) return true;
    await Promise.all([call('Network.enable'), call('Network.setBypassServiceWorker', { bypass: true }), call('Fetch.enable')]);
    await call('Page.navigate', { url: `${origin}/` });
    return (await call('Runtime.evaluate', { expression: 'localStorage.length' })).result.value > 0;
  };

  /** @param {{ origin: string, browserContextId?: string }} params */
  const probe = async ({ origin, browserContextId }) => {
    const hidden = { url: 'about:blank', hidden: true, background: true, browserContextId: browserContextId ?? undefined };
    const { result: target, error } = await ask('Target.createTarget', hidden, {});
    if (error) throw new Error(JSON.stringify(error));
    const { result: page } = await ask('Target.attachToTarget', { ...target, flatten: true }, {});
    try {
      const crash = new Promise((_, reject) => probes.set(page.sessionId, reject));
      void ask('Inspector.enable', {}, page);
      return await Promise.race([lookAt(page.sessionId, origin), crash]);
    } finally {
      void ask('Target.closeTarget', target, {}).then(() => probes.delete(page?.sessionId));
    }
  };

  return {
    /** @param {string} sessionId of any tab of the profile */
    async cookieHosts(sessionId) {
      const { result, error } = await ask('Network.getAllCookies', {}, { sessionId });
      /** @type {{ domain: string, sameSite?: string }[]} */
      const cookies = result?.cookies ?? [];
      const hosts = cookies.map(({ domain, sameSite = 'default' }) => ({ domain, sameSite: sameSite.toLowerCase() }));
      return { error, result: { cookies: hosts } };
    },

    /** A second look is for a page that crashed. @param {{ origin: string, browserContextId?: string }} params */
    async hasSiteData(params) {
      try {
        return { result: { found: await probe(params).catch(() => probe(params)) } };
      } catch (failure) {
        return { error: { message: String(failure) } };
      }
    },

    /** @param {string | undefined} sessionId */
    onCrashed: (sessionId) => probes.get(sessionId)?.(new Error('the page crashed')),

    /**
     * Returns whether the request was a probe's.
     * @type {(paused: any, sessionId: string | undefined) => boolean}
     */
    onPaused({ requestId }, sessionId) {
      const empty = { requestId, responseCode: 200, responseHeaders: [{ name: 'Content-Type', value: 'text/html' }], body: '' };
      if (probes.has(sessionId)) void ask('Fetch.fulfillRequest', empty, { sessionId });
      return probes.has(sessionId);
    },
  };
}
