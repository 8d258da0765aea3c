// What the person has denied for now, each with Lift. The popup and the settings page both show it.

import { changeSettings, readSettings } from '../settings.js';
import { drawRows, duration, fill, find } from './dom.js';

/** @typedef {{ what: string, state: string, until: number, lift: () => void }} Denial */

/** @param {string} site */
async function liftDenial(site) {
  const { denied_until } = await readSettings();
  delete denied_until[site];
  await changeSettings({ denied_until });
}

/** @param {import('../settings.js').Settings} settings */
export function drawDenials({ denied_until, muted_until_ms }) {
  /** @type {Denial[]} */
  const denials = [
    {
      what: 'Too many requests',
      state: 'No agent may ask',
      until: muted_until_ms,
      lift: () => changeSettings({ muted_until_ms: 0 }),
    },
    ...Object.entries(denied_until).map(([site, until]) => {
      return { what: site, state: 'Denied to every agent', until, lift: () => liftDenial(site) };
    }),
  ];
  const running = new Map(denials.filter(({ until }) => until > Date.now()).map((denial) => [denial.what, denial]));
  drawRows(find('#denials', Element), 'denial', running, (row, { what, state, until, lift }) => {
    fill(row, { what, state: `${state} for ${duration(until - Date.now())}` });
    Object.assign(find('button', HTMLElement, row), { onclick: lift, ariaLabel: `Lift: ${what}` });
  });
}
