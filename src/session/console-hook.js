/**
 * Runs in the page's own realm, and holds back a flood of console calls. Each call is an event that every later reply of
 * the browser has to wait behind. The last calls of a flood are passed on late, after a line that counts the others.
 */
() => {
  const [BURST, PER_SECOND, KEPT, LATE_MS] = [1200, 100, 50, 500];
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
    if (heldBack > KEPT) warn(`tabvalet left out ${heldBack - KEPT} console messages, which came too fast`);
    heldBack = 0;
    for (const call of latest.splice(0)) call();
  }

  /** @type {ProxyHandler<(...args: unknown[]) => void>} */
  const limited = {
    apply(original, self, args) {
      allowance = Math.min(BURST, allowance + ((now() - reckonedAt) * PER_SECOND) / 1000);
      reckonedAt = now();
      if (signal.aborted || (allowance >= 1 && heldBack === 0)) {
        allowance--;
        return Reflect.apply(original, self, args);
      }
      if (heldBack++ === 0) later(passOn, LATE_MS);
      if (latest.push(() => Reflect.apply(original, self, args)) > KEPT) latest.shift();
    },
  };
  for (const name of /** @type {const} */ (['debug', 'log', 'info', 'warn', 'error', 'trace', 'dir', 'table'])) {
    const original = /** @type {(...args: unknown[]) => void} */ (console[name]);
    const hooked = (console[name] = new Proxy(original, limited));
    signal.addEventListener('abort', () => console[name] === hooked && (console[name] = original));
  }
}
