// Waiting until Chrome has put a new page on the screen.

import { frameBegins } from './turns.js';

/** Chrome shows a page that has no text or picture this long after it could first have drawn it. */
const PAINT_HOLDING_MS = 500;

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
