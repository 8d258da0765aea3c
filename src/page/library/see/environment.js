// What the page itself finds, by which `emulate` and `window resize` report what took effect.

import { afterDrawing } from './scrolling.js';

export async function environment() {
  await afterDrawing();
  return {
    viewport: { width: innerWidth, height: innerHeight },
    pixel_ratio: devicePixelRatio,
    user_agent: navigator.userAgent,
    locale: new Intl.DateTimeFormat().resolvedOptions().locale,
    timezone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
    offline: !navigator.onLine,
    color_scheme: matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light',
    reduced_motion: matchMedia('(prefers-reduced-motion: reduce)').matches,
    touch: navigator.maxTouchPoints > 0,
  };
}
