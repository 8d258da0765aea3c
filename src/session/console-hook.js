/**
 * Runs in the page's own realm, and holds back a flood of console calls and uncaught errors. Each is an event that every
 * later reply of the browser has to wait behind. The last calls of a flood are passed on late, after a line that counts the others.
 */
() => {
  const [BURST, PER_SECOND, KEPT, LATE_MS, LONGEST_TEXT] = [1200, 100, 50, 500, 50_000];
  const channel = performance;
  if (!channel.dispatchEvent(new CustomEvent('tabvalet-console-hooked', { cancelable: true }))) return;
  const unhooked = new AbortController();
  const { signal } = unhooked;
  channel.addEventListener('tabvalet-console-hooked', (event) => event.preventDefault(), { signal });
  channel.addEventListener('tabvalet-unhook', () => unhooked.abort(), { signal });

  const [now, later, warn] = [channel.now.bind(channel), setTimeout, console.warn];
  let [allowance, reckonedAt, heldBack] = [BURST, now(), 0];
  /** @type {(() => void)[]} */
  const latest = [];

  function passOn() {
    if (heldBack > latest.length) warn(`tabvalet left out ${heldBack - latest.length} console messages, which came too fast`);
    heldBack = 0;
    for (const call of latest.splice(0)) call();
  }

  /** @returns {boolean} whether one more may pass now; if not, it is counted as held back */
  function admit() {
    allowance = Math.min(BURST, allowance + ((now() - reckonedAt) * PER_SECOND) / 1000);
    reckonedAt = now();
    const mayPass = allowance >= 1 && heldBack === 0;
    if (mayPass) allowance--;
    else if (heldBack++ === 0) later(passOn, LATE_MS);
    return mayPass;
  }

  /** @param {unknown} value */
  const shortened = (value) => (typeof value === 'string' && value.length > LONGEST_TEXT ? `${value.slice(0, LONGEST_TEXT)}…` : value);

  /** @type {ProxyHandler<(...args: unknown[]) => void>} */
  const limited = {
    apply(original, self, args) {
      if (signal.aborted) return Reflect.apply(original, self, args);
      if (admit()) return Reflect.apply(original, self, args.map(shortened));
      if (latest.push(() => Reflect.apply(original, self, args.map(shortened))) > KEPT) latest.shift();
    },
  };
  // Cancelling the event keeps the error from the console. The page's own listeners still get it.
  addEventListener('error', (event) => event instanceof ErrorEvent && !admit() && event.preventDefault(), { signal });
  addEventListener('unhandledrejection', (event) => admit() || event.preventDefault(), { signal });
  for (const name of /** @type {const} */ (['debug', 'log', 'info', 'warn', 'error', 'trace', 'dir', 'table'])) {
    const original = /** @type {(...args: unknown[]) => void} */ (console[name]);
    const hooked = (console[name] = new Proxy(original, limited));
    signal.addEventListener('abort', () => console[name] === hooked && (console[name] = original));
  }
}
