// Scripts that have arrived and not yet run. Firefox compiles a large one on another thread, while the page seems at rest.

import { lifetime } from '../core.js';

/** One that has not run by then never will. */
const LONGEST_COMPILING_MS = 2500;

/** @type {PerformanceResourceTiming[]} */
let arrivedScripts = [];
/** @type {WeakSet<EventTarget>} */
const finishedScripts = new WeakSet();
/** @type {PerformanceObserver} */
let resourceObserver;

/** @param {PerformanceEntry[]} entries */
function noteResources(entries) {
  const resources = [...arrivedScripts, .../** @type {PerformanceResourceTiming[]} */ (entries)];
  arrivedScripts = resources.filter(({ initiatorType, responseEnd }) => initiatorType === 'script' && performance.now() - responseEnd < LONGEST_COMPILING_MS);
}

export function watchScripts() {
  resourceObserver = new PerformanceObserver((entries) => noteResources(entries.getEntries()));
  resourceObserver.observe({ type: 'resource' });
  lifetime.signal.addEventListener('abort', () => resourceObserver.disconnect());
  for (const type of ['load', 'error']) {
    document.addEventListener(type, ({ target }) => target && finishedScripts.add(target), { capture: true, signal: lifetime.signal });
  }
}

export function hasScriptToRun() {
  noteResources(resourceObserver.takeRecords());
  return [...document.querySelectorAll('script')].some((script) => !finishedScripts.has(script) && arrivedScripts.some(({ name }) => name === script.src));
}
