/**
 * Chrome credits a download to the tab that was opened for it, and closes that tab at once. It belongs to the opener.
 * @param {(method: string, params: object, to?: { sessionId?: string }) => Promise<{ result?: any, error?: unknown }>} ask
 * @param {(targetId: string) => Promise<string | undefined>} sessionOf
 */
(ask, sessionOf) => {
  const MOST_POPUPS_KEPT = 64;
  /** A tab that closes while it is asked never answers. */
  const ANSWER_WITHIN_MS = 500;
  /** By popup. It is kept after the popup has closed, which may come first. @type {Map<string, string>} */
  const openers = new Map();
  /** Keeps a download's end behind its start. @type {Promise<unknown>} */
  let last = Promise.resolve();

  /** @param {string} popup */
  const showsPage = async (popup) => {
    const sessionId = await sessionOf(popup);
    const tree = sessionId ? await ask('Page.getFrameTree', {}, { sessionId }) : {};
    return /^(https?|file|blob):/.test(tree.result?.frameTree.frame.url ?? '');
  };

  /** @param {{ params: { frameId: string } }} event */
  const credited = async (event) => {
    const opener = openers.get(event.params.frameId);
    if (!opener) return event;
    const silence = new Promise((resolve) => setTimeout(resolve, ANSWER_WITHIN_MS, false));
    if (await Promise.race([showsPage(event.params.frameId), silence])) return event;
    return { ...event, params: { ...event.params, frameId: opener } };
  };

  return {
    /**
     * @param {string} popup
     * @param {string} opener
     */
    onPopup(popup, opener) {
      openers.set(popup, opener);
      if (openers.size > MOST_POPUPS_KEPT) openers.delete([...openers.keys()][0]);
    },

    /**
     * @param {{ params: { frameId: string } }} event about a download
     * @param {(event: object) => void} deliver
     */
    onEvent(event, deliver) {
      last = last.then(() => credited(event)).then(deliver);
    },
  };
}
