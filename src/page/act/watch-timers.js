// Runs in the page's own realm, for one observed action: only there can the page's timers be seen.
// `begin` wraps `setTimeout`; `wait` gives whether it had to wait for a short timer set since; `end` unwraps it.
(/** @type {'begin' | 'wait' | 'end'} */ step, /** @type {string} */ longestMs) => {
  const key = Symbol.for('tabvalet.timers');
  const running = Reflect.get(window, key);
  if (step === 'wait') return running?.wait() ?? false;
  running?.end();
  if (step === 'end') return false;

  const { setTimeout: set, clearTimeout: clear } = window;
  /** When each timer is due. @type {Map<unknown, { due: number, source: string }>} */
  const timers = new Map();
  /** A timer that is set again after it has fired is a clock or a poll, and never the last. @type {Set<string>} */
  const fired = new Set();
  const forgetFired = () =>
    timers.forEach(({ due, source }, id) => {
      if (due > performance.now()) return;
      fired.add(source);
      timers.delete(id);
    });
  const wrappedSet = new Proxy(set, {
    apply(target, self, words) {
      const id = Reflect.apply(target, self, words);
      const delay = Number(words[1]) || 0;
      const source = `${delay} ${String(words[0]).slice(0, 200)}`;
      forgetFired();
      if (delay <= Number(longestMs) && !fired.has(source)) timers.set(id, { due: performance.now() + delay - 1, source });
      return id;
    },
  });
  const wrappedClear = new Proxy(clear, {
    apply(target, self, words) {
      timers.delete(words[0]);
      return Reflect.apply(target, self, words);
    },
  });
  const wait = async () => {
    forgetFired();
    const last = Math.max(...[...timers.values()].map(({ due }) => due));
    if (timers.size === 0) return false;
    await new Promise((resolve) => set.call(window, resolve, last + 2 - performance.now()));
    return true;
  };
  const end = () => {
    // The page may have wrapped these in its turn.
    if (window.setTimeout === wrappedSet) window.setTimeout = set;
    if (window.clearTimeout === wrappedClear) window.clearTimeout = clear;
    Reflect.deleteProperty(window, key);
  };
  Object.assign(window, { setTimeout: wrappedSet, clearTimeout: wrappedClear });
  Object.defineProperty(window, key, { value: { wait, end }, configurable: true });
  return false;
}
