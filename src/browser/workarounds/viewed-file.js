/**
 * Runs in the realm of Firefox's PDF or JSON viewer, which has the file but an origin of its own.
 * @returns {Promise<string | null>} the file as base64, unless it is over 32 MiB
 */
async () => {
  const viewer = /** @type {any} */ (window);
  if (!origin.startsWith('resource://')) return null;
  /** @param {() => unknown} isReady */
  const until = async (isReady) => {
    while (!isReady()) await new Promise((resolve) => setTimeout(resolve, 20));
  };
  // The viewer's own scripts come after its document.
  await until(() => document.readyState !== 'loading' && (viewer.JSONView || viewer.PDFViewerApplication?.pdfLoadingTask?._transport));
  const json = viewer.JSONView?.json.textContent;
  const loading = viewer.PDFViewerApplication?.pdfLoadingTask;
  // Its worker has the file only once the document opens, fails or asks for a password.
  let isSettled = json !== undefined;
  const settle = () => (isSettled = true);
  loading?.promise.then(settle, settle);
  await until(() => isSettled || document.querySelector('#passwordDialog[open]'));
  const bytes = json === undefined ? await loading.getData() : new TextEncoder().encode(json);
  return bytes.length <= 32 * 2 ** 20 ? bytes.toBase64() : null;
}
