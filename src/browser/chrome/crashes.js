/**
 * Chrome leaves the commands for a crashed page unanswered until it is reloaded. If the mapper is setting that page up,
 * it sends nothing more for any tab. So such commands fail here.
 * @param {(method: string, params: object, to?: { sessionId?: string }) => Promise<unknown>} ask
 * @param {(reply: object) => void} answerMapper
 */
(ask, answerMapper) => {
  /** The browser process answers these, and some of them revive the page. */
  const NEEDS_NO_PAGE = /^(Page\.(navigate|reload|getNavigationHistory|bringToFront|close)|Target\.(?!setAutoAttach)|Fetch\.)/;
  /** The sessions of the mapper's commands that are under way, by id. @type {Map<number, string>} */
  const unanswered = new Map();
  /** @type {Set<string>} */
  const crashed = new Set();
  /** The tabs that the mapper has opened, and whose first load it awaits. @type {Set<string | undefined>} */
  const opening = new Set();

  /** @param {string} session */
  const failAll = (session) => {
    for (const [id, sessionId] of unanswered) {
      if (sessionId !== session) continue;
      unanswered.delete(id);
      answerMapper({ id, sessionId, error: { code: -32001, message: 'the page has crashed or closed' } });
    }
  };

  return {
    /** @param {string} targetId */
    onOpened: (targetId) => void opening.add(targetId),

    /** @param {{ id: number, method?: string, sessionId?: string }} command of the mapper's */
    onCommand({ id, method = '', sessionId }) {
      if (!sessionId || NEEDS_NO_PAGE.test(method)) return;
      unanswered.set(id, sessionId);
      if (crashed.has(sessionId)) queueMicrotask(() => failAll(sessionId));
    },

    /**
     * @param {{ id?: number, method?: string, params?: any, sessionId?: string }} message from Chrome
     * @param {string | undefined} targetId that it comes from
     */
    onMessage({ id = -1, method, params, sessionId = '' }, targetId) {
      unanswered.delete(id);
      switch (method) {
        case 'Target.attachedToTarget':
          // Its answer is preceded by the event if the page has crashed already.
          if (params.targetInfo.type === 'page') void ask('Inspector.enable', {}, { sessionId: params.sessionId });
          break;
        case 'Inspector.targetCrashed':
          crashed.add(sessionId);
          failAll(sessionId);
          if (opening.delete(targetId)) void ask('Target.closeTarget', { targetId });
          break;
        case 'Inspector.targetReloadedAfterCrash':
          crashed.delete(sessionId);
          break;
        case 'Page.lifecycleEvent':
          if (params.name === 'load') opening.delete(targetId);
          break;
        case 'Target.detachedFromTarget':
          crashed.delete(params.sessionId);
          opening.delete(params.targetId);
          failAll(params.sessionId);
      }
    },
  };
}
