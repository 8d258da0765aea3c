// The answers that outlast their question: Always, Never and Deny, and the pause that stops a flood of questions.

import { api, DENIAL_MS } from '../api.js';
import { changeSettings, readSettings } from '../settings.js';
import { tell } from './link.js';

/** After this many requests for a loan or an action that got no yes, within `PAUSE_MS`, none is shown for that long. */
const MOST_UNWELCOME = 4;
const PAUSE_MS = 10 * 60_000;

/**
 * The answer that the person has in effect given already, if any.
 * @param {string[]} sites those that the question would lend
 * @returns {Promise<Decision | undefined>}
 */
export async function standingAnswer(sites) {
  const { denied_until, sign_ins, muted_until_ms } = await readSettings();
  if (sites.some((site) => denied_until[site] > Date.now() || sign_ins[site] === 'never')) return { answer: 'no' };
  return muted_until_ms > Date.now() ? { answer: 'muted' } : undefined;
}

/**
 * Stores what follows from a question that the person was shown. The daemon hears of it before it gets the reply.
 * @param {string[]} sites those that the question would lend
 * @param {Decision} reply
 */
export async function remember(sites, { answer, choice }) {
  const { denied_until, sign_ins } = await readSettings();
  /** @template T @param {T} value */
  const forEachSite = (value) => Object.fromEntries(sites.map((site) => [site, value]));
  if (choice === 'always' || choice === 'never') {
    await changeSettings({ sign_ins: { ...sign_ins, ...forEachSite(choice) } });
  } else if (answer === 'no') {
    const running = Object.fromEntries(Object.entries(denied_until).filter(([, until]) => until > Date.now()));
    await changeSettings({ denied_until: { ...running, ...forEachSite(Date.now() + DENIAL_MS) } });
  }
  await countUnwelcome(answer !== 'yes');
  tell('settings', { settings: await readSettings() });
}

/**
 * The count is stored, since an agent can start new sessions and restart the daemon.
 * @param {boolean} wasUnwelcome
 */
async function countUnwelcome(wasUnwelcome) {
  const { unwelcome } = /** @type {{ unwelcome: number[] }} */ (await api.storage.local.get({ unwelcome: [] }));
  const recent = wasUnwelcome ? [...unwelcome.filter((at) => at + PAUSE_MS > Date.now()), Date.now()] : [];
  const isFlood = recent.length >= MOST_UNWELCOME;
  await api.storage.local.set({ unwelcome: isFlood ? [] : recent });
  if (isFlood) await changeSettings({ muted_until_ms: Date.now() + PAUSE_MS });
}
