// Letting the page take its turn, at the same speed whether or not it is on screen.

/** How long a visible document is given to draw. A busy machine can be slow to; a frame that is out of sight never does. */
const LONGEST_FRAME_MS = window === top ? 1000 : 100;

/** @returns {Promise<void>} once a frame has begun, however long that takes */
export function frameBegins() {
  return new Promise((begun) => requestAnimationFrame(() => begun()));
}

/**
 * Resolves after the tasks that are queued now. Unlike a timer, this is not slowed down in a hidden tab.
 * @returns {Promise<void>}
 */
export function nextTask() {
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
export function nextFrame() {
  if (document.hidden) return nextTask();
  return Promise.race([frameBegins(), pauseFor(LONGEST_FRAME_MS)]).then(nextTask);
}

/**
 * @param {number} ms
 * @returns {Promise<void>}
 */
export function pauseFor(ms) {
  return new Promise((resolve) => setTimeout(() => resolve(), ms));
}

/**
 * Runs `last` when the page's own listeners have had the event, but before the browser acts on it.
 * Call it while the event is being captured at the window.
 * @param {Event} event
 * @param {() => void} last
 */
export function afterPageListeners(event, last) {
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
  // Firefox runs other tasks while a listener waits for a synchronous request.
  const giveUp = () => (event.eventPhase === Event.NONE ? over.abort() : void pauseFor(10).then(giveUp));
  nextTask().then(giveUp);
}
