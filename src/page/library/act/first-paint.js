// Waiting until the browser lets input into a new page.

import { frameBegins, nextFrame, pauseFor } from './turns.js';

/** Chrome shows a page that has no text or picture this long after it could first have drawn it. */
const PAINT_HOLDING_MS = 500;
/** Firefox keeps input from a visible page until it has had this many frames, and this much time. */
const INPUT_DELAY = { frames: 3, ms: 100 };

export async function awaitFirstPaint() {
  const isHeldBack = () => !document.hidden && performance.getEntriesByName('first-contentful-paint').length === 0;
  if (!isHeldBack()) return;
  await frameBegins();
  const [timing] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  const shownAt = (timing?.loadEventStart || performance.now()) + PAINT_HOLDING_MS;
  while (isHeldBack() && performance.now() < shownAt) await frameBegins();
  // The first frame after that time lets the input in.
  if (isHeldBack()) await frameBegins();
}

export async function awaitInputDelay() {
  if (document.hidden) return;
  const elapsed = pauseFor(INPUT_DELAY.ms);
  for (let frame = 0; frame < INPUT_DELAY.frames; frame++) await nextFrame();
  await elapsed;
}
