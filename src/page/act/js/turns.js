// Letting the page take its turn, at the same speed whether or not it is on screen.

/** How long a visible page is given to draw. Some never do, such as a frame that is scrolled out of sight. */
const LONGEST_FRAME_MS = 100;

/** How many frames and timers the library has asked for. */
let ownRequests = 0;
/** How many the page had asked for when the last frame was awaited. */
let pagesRequestsAtFrame = NaN;

/** @returns {number} how many frames and timers the page has asked for: a document numbers each kind in order, in all realms */
function pagesRequests() {
  const [frame, timer] = [requestAnimationFrame(() => {}), setTimeout(() => {})];
  cancelAnimationFrame(frame);
  clearTimeout(timer);
  ownRequests += 2;
  return frame + timer - ownRequests;
}

/** @returns {boolean} whether the page has asked for a frame or a timer since the last frame that was awaited */
function pageAwaitsCallback() {
  return pagesRequests() !== pagesRequestsAtFrame;
}

/** @returns {Promise<void>} once a frame has begun, however long that takes */
async function frameBegins() {
  const before = pagesRequests();
  ownRequests += 1;
  await new Promise((begun) => requestAnimationFrame(begun));
  pagesRequestsAtFrame = before;
}

/**
 * Resolves after the tasks that are queued now. Unlike a timer, this is not slowed down in a hidden tab.
 * @returns {Promise<void>}
 */
function nextTask() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/**
 * Resolves once the page has drawn again, if it draws at all.
 * @returns {Promise<void>}
 */
function nextFrame() {
  if (document.hidden) return nextTask();
  return Promise.race([frameBegins(), pauseFor(LONGEST_FRAME_MS)]).then(nextTask);
}

/**
 * @param {number} ms
 * @returns {Promise<void>}
 */
function pauseFor(ms) {
  ownRequests += 1;
  return new Promise((resolve) => setTimeout(() => resolve(), ms));
}

/**
 * Runs `last` when the page's own listeners have had the event, but before the browser acts on it.
 * Call it while the event is being captured at the window.
 * @param {Event} event
 * @param {() => void} last
 */
function afterPageListeners(event, last) {
  const over = new AbortController();
  for (const stop of event.composedPath()) {
    /** @param {Event} seen */
    const listener = (seen) => {
      if (seen !== event || !(event.cancelBubble || stop === window)) return;
      over.abort();
      last();
    };
    stop.addEventListener(event.type, listener, { signal: over.signal });
  }
  nextTask().then(() => over.abort());
}
