/**
 * The mapper knows nothing of the back-forward cache. Chrome announces a restored page's realms before the page, and
 * its frames not at all, which leaves the tab unusable. So tell it again, in the order of a page that loads.
 * @param {(method: string, params: object, to: { sessionId?: string }) => Promise<{ result?: any }>} ask
 * @param {(message: object) => void} deliver to the mapper
 * @returns {(message: any) => void} what receives Chrome's messages in place of `deliver`
 */
(ask, deliver) => {
  /** @typedef {{ frame: { id: string, parentId?: string }, childFrames?: FrameTree[] }} FrameTree */

  const OF_INTEREST = /^(Page\.frame(StartedNavigating|Navigated)|Runtime\.executionContext(Created|sCleared)|Target\.(at|de)tached)/;

  /** Sessions that have started to go back or forward. @type {Set<string>} */
  const travelling = new Set();
  /** The realms that were announced between such a session's last page and its next. @type {Map<string, object[]>} */
  const early = new Map();
  /** The latest restore of each session, until a further page replaces it. @type {Map<string, object[]>} */
  const restoring = new Map();
  /** Sessions whose frames of other processes are being attached anew. @type {Set<string>} */
  const reattaching = new Set();

  /**
   * @param {string} sessionId
   * @param {object[]} realms
   */
  const retell = async (sessionId, realms) => {
    /** @type {(method: string, params: object) => void} */
    const tell = (method, params) => deliver({ method, params, sessionId });
    /** @param {FrameTree} tree */
    const tellOfFrame = ({ frame, childFrames }) => {
      tell('Page.frameAttached', { frameId: frame.id, parentFrameId: frame.parentId });
      tell('Page.frameNavigated', { frame, type: 'Navigation' });
      childFrames?.forEach(tellOfFrame);
    };
    restoring.set(sessionId, realms);
    const { result } = await ask('Page.getFrameTree', {}, { sessionId });
    result?.frameTree.childFrames?.forEach(tellOfFrame);
    reattaching.add(sessionId);
    for (const on of [false, true]) await ask('Target.setAutoAttach', { autoAttach: on, waitForDebuggerOnStart: on, flatten: true }, { sessionId });
    reattaching.delete(sessionId);
    // Last, because commands wait for these. By now the tab may have moved on.
    if (restoring.get(sessionId) !== realms) return;
    restoring.delete(sessionId);
    realms.forEach(deliver);
  };

  return (event) => {
    const { method, params, sessionId } = event;
    if (!OF_INTEREST.test(method)) return deliver(event);
    if (method === 'Target.attachedToTarget' && reattaching.has(sessionId)) {
      // The mapper takes this for the parent.
      params.targetInfo.openerFrameId = params.targetInfo.parentFrameId;
      return deliver(event);
    }
    const realms = early.get(sessionId);
    if (realms && method === 'Runtime.executionContextCreated') return void realms.push(event);
    deliver(event);
    if (params.navigationType === 'historyDifferentDocument') travelling.add(sessionId);
    if (method === 'Target.detachedFromTarget') [travelling, early, restoring].forEach((all) => all.delete(params.sessionId));
    if (method === 'Runtime.executionContextsCleared') {
      restoring.delete(sessionId);
      if (travelling.has(sessionId)) early.set(sessionId, []);
    }
    if (realms && method === 'Page.frameNavigated') {
      [travelling, early].forEach((all) => all.delete(sessionId));
      if (params.type === 'BackForwardCacheRestore') void retell(sessionId, realms);
      else realms.forEach(deliver);
    }
  };
}
