/* exported seemInFront */
/**
 * Runs in the page's own realm. Until an event of the given type comes, the page finds that it is seen and has the
 * focus, and it gets animation frames in a hidden tab, where Firefox soon gives none.
 * @param {number} frameMs
 * @param {string} offEvent
 */
function seemInFront(frameMs, offEvent) {
  const { requestAnimationFrame: request, cancelAnimationFrame: cancel, setTimeout: delay } = window;
  const isHidden = () => Reflect.get(Document.prototype, 'hidden', document);
  const wasAway = !document.hasFocus();
  /** @type {Map<number, FrameRequestCallback>} */
  const waiting = new Map();
  let isFrameDue = false;
  /** A worker's timers are not slowed down. It is null where the page forbids workers. @type {Worker | null | undefined} */
  let clock;

  const beginFrame = () => {
    isFrameDue = false;
    for (const [id, callback] of [...waiting]) {
      cancel(id);
      // Each by itself, so that one which throws does not stop the others.
      if (waiting.delete(id)) queueMicrotask(() => callback(performance.now()));
    }
  };
  const startClock = () => {
    const source = new Blob([`onmessage = () => setTimeout(() => postMessage(0), ${frameMs})`], { type: 'text/javascript' });
    try {
      return Object.assign(new Worker(URL.createObjectURL(source)), { onmessage: beginFrame, onerror: stopClock });
    } catch {
      return null;
    }
  };
  const stopClock = () => {
    clock = null;
    delay(beginFrame, frameMs);
  };
  const scheduleFrame = () => {
    if (isFrameDue || waiting.size === 0 || !isHidden()) return;
    isFrameDue = true;
    if (clock === undefined) clock = startClock();
    if (clock) clock.postMessage(0);
    else stopClock();
  };

  /** @type {typeof requestAnimationFrame} */
  const requestFrame = (callback) => {
    const id = request((time) => waiting.delete(id) && callback(time));
    waiting.set(id, callback);
    scheduleFrame();
    return id;
  };
  /** @type {typeof cancelAnimationFrame} */
  const cancelFrame = (id) => {
    waiting.delete(id);
    cancel(id);
  };
  const wasHidden = isHidden();
  const overrides = { hasFocus: () => true, hidden: false, visibilityState: 'visible' };
  for (const [name, value] of Object.entries(overrides)) Object.defineProperty(document, name, { value, configurable: true });
  Object.assign(window, { requestAnimationFrame: requestFrame, cancelAnimationFrame: cancelFrame });
  document.addEventListener('visibilitychange', scheduleFrame);
  // A page that is there already may be waiting for these.
  if (document.readyState !== 'loading' && wasHidden) document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
  if (document.readyState !== 'loading' && wasAway) dispatchEvent(new FocusEvent('focus'));

  const restore = () => {
    for (const name of Object.keys(overrides)) Reflect.deleteProperty(document, name);
    if (window.requestAnimationFrame === requestFrame) Object.assign(window, { requestAnimationFrame: request, cancelAnimationFrame: cancel });
    document.removeEventListener('visibilitychange', scheduleFrame);
    clock?.terminate();
    clock = null;
  };
  addEventListener(offEvent, restore, { once: true });
}
