// Gives the page library's unit tests a DOM. It lays nothing out, so what depends on geometry is tested in browsers.

import fc from 'fast-check';
import { JSDOM } from 'jsdom';

fc.configureGlobal({ seed: Number(process.env.SEED ?? 1), numRuns: 300 });

const { window } = new JSDOM('<!doctype html><html lang="en"><body>');
const names = Object.getOwnPropertyNames(window).filter((name) => /^(HTML|SVG|CSS|Element$|Event$|Node$|ShadowRoot$|MutationObserver$)/.test(name));
for (const name of [...names, 'window', 'top', 'document']) globalThis[name] = window[name];
// No hook in a page's realm answers the library's questions here.
globalThis.performance = Object.assign(new window.EventTarget(), { now: performance.now.bind(performance) });

/** The inherited properties that the library reads and jsdom does not pass down, with their initial values. */
const INHERITED = { 'white-space': 'normal', 'white-space-collapse': 'collapse', 'text-wrap-mode': 'wrap', 'font-family': 'serif' };

globalThis.getComputedStyle = (element, pseudo) => {
  if (pseudo) return { content: 'none' };
  const style = window.getComputedStyle(element);
  style.display ||= 'inline';
  for (const [name, initial] of Object.entries(INHERITED)) {
    style.setProperty(name, element.closest(`[style*="${name}:"]`)?.style.getPropertyValue(name) ?? initial);
  }
  return style;
};

window.Element.prototype.checkVisibility = function ({ visibilityProperty } = {}) {
  for (let box = this; box; box = box.parentElement) if (getComputedStyle(box).display === 'none') return false;
  return !visibilityProperty || getComputedStyle(this).visibility === 'visible';
};

Object.defineProperty(window.HTMLElement.prototype, 'isContentEditable', {
  get() {
    return ['', 'true'].includes(this.closest('[contenteditable]')?.getAttribute('contenteditable'));
  },
});

// Some modules import each other, so they are loaded in the order that the bundle has.
await import('../../src/page/library/main.js');

/** Replaces the page's content, and returns its element with the id `it`. */
export async function render(html) {
  document.body.innerHTML = html;
  // The library caches what it reads until the running script ends.
  await Promise.resolve();
  return document.getElementById('it');
}
