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
  /** Chrome needs about this long to check a file that it then lets pass. */
  const CHECKED_WITHIN_MS = 3000;
  /** The downloads under way, by id. @type {Map<string, { url: string, receivedAt?: number }>} */
  const running = new Map();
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

  /** @param {Record<string, any>} params of a download's start or progress */
  const noteProgress = ({ guid, url, state = 'inProgress', receivedBytes, totalBytes }) => {
    const download = running.get(guid) ?? { url, receivedAt: undefined };
    if (totalBytes > 0 && receivedBytes === totalBytes) download.receivedAt ??= performance.now();
    if (state === 'inProgress') running.set(guid, download);
    else running.delete(guid);
  };

  return {
    /**
     * Chrome holds back a file that it finds insecure or dangerous until the person keeps it, and tells no one else.
     * @param {{ url: string }} params
     */
    async isHeldBack({ url }) {
      const waits = (/** @type {number | undefined} */ since) => since !== undefined && performance.now() - since > CHECKED_WITHIN_MS;
      return { result: { held: [...running.values()].some((download) => download.url === url && waits(download.receivedAt)) } };
    },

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
      noteProgress(event.params);
      last = last.then(() => credited(event)).then(deliver);
    },
  };
}
