// Puts a question to the person in a window of the extension's own, which neither a page nor an agent can reach.

import { api, bringForward, originOf, QUESTION_SIZE as SIZE } from '../api.js';
import { onSettings, readSettings } from '../settings.js';
import { remember, standingAnswer } from './answers.js';

/** @typedef {{ question: Question, origin?: string, window?: number, settle: (reply: Decision) => void }} Open */

/** @type {Map<string, Open>} */
const open = new Map();

/** Room for a picture of the page. */
const ACTION_HEIGHT = 660;

/** Requests for a loan or an action come before the person one at a time, whichever sessions make them. @type {Promise<unknown>} */
let lastRequest = Promise.resolve();
let openedAt = -Infinity;

/** @returns {number} when the latest question's window opened; infinity while one is opening */
export function lastQuestionAt() {
  return openedAt;
}

/**
 * @param {(entry: Open) => boolean} matches
 * @param {Decision['answer']} answer
 */
function settleWhere(matches, answer) {
  for (const entry of open.values()) if (matches(entry)) entry.settle({ answer });
}

api.windows.onRemoved.addListener((id) => settleWhere(({ window }) => window === id, 'no'));
api.tabs.onRemoved.addListener((id) => {
  settleWhere(({ question }) => 'tab' in question && question.tab === id, 'tab_changed');
});
// The person must never approve one site and lend another.
api.tabs.onUpdated.addListener((id, { url }) => {
  if (!url) return;
  settleWhere(
    ({ question, origin }) => question.kind === 'borrow' && question.tab === id && origin !== originOf(url),
    'tab_changed',
  );
});
onSettings(({ allow_help }) => settleWhere(({ question }) => question.kind === 'help' && !allow_help, 'disabled'));

/**
 * @param {Question} question
 * @param {AbortSignal} withdrawn
 * @returns {Promise<Decision>}
 */
export async function ask(question, withdrawn) {
  const settings = await readSettings();
  if (question.kind === 'borrow' && !settings.confirm_borrows) return { answer: 'yes' };
  if (question.kind === 'help' && !settings.allow_help) return { answer: 'disabled' };
  if (question.kind === 'help' && question.tab !== undefined) await bringForward(question.tab);
  if (question.kind === 'help' || question.kind === 'confirm') return show(question, withdrawn);
  const reply = lastRequest.then(() => askUnlessAnswered(question, withdrawn));
  lastRequest = reply.catch(() => {});
  return reply;
}

/**
 * @param {Question} question
 * @param {AbortSignal} withdrawn
 * @returns {Promise<Decision>}
 */
async function askUnlessAnswered(question, withdrawn) {
  const sites = 'sites' in question ? question.sites : [];
  const standing = await standingAnswer(sites);
  if (standing) return standing;
  const reply = await show(question, withdrawn);
  await remember(sites, reply);
  return reply;
}

/**
 * @param {Question} question
 * @param {AbortSignal} withdrawn
 * @returns {Promise<Decision>}
 */
async function show(question, withdrawn) {
  const origin = question.kind === 'borrow' ? originOf((await api.tabs.get(question.tab)).url) : undefined;
  withdrawn.throwIfAborted();

  const id = crypto.randomUUID();
  /** @type {PromiseWithResolvers<Decision>} */
  const { promise: reply, resolve: settle } = Promise.withResolvers();
  /** @type {Open} */
  const entry = { question, origin, settle };
  open.set(id, entry);
  withdrawn.addEventListener('abort', () => settle({ answer: 'withdrawn' }));
  try {
    const url = api.runtime.getURL(`ui/ask.html#${id}`);
    const size = question.kind === 'action' ? { ...SIZE, height: ACTION_HEIGHT } : SIZE;
    openedAt = Infinity;
    entry.window = (await api.windows.create({ url, type: 'popup', ...size }).finally(() => (openedAt = Date.now())))?.id;
    // A Chrome that was started with --window-size gives every new window that size. The person may be quicker.
    await api.windows.update(Number(entry.window), size).catch(() => {});
    return await reply;
  } finally {
    open.delete(id);
    // The person may have closed it already.
    if (entry.window !== undefined) await api.windows.remove(entry.window).catch(() => {});
  }
}

/** @param {{ id: string }} params */
export function questionById({ id }) {
  return open.get(id)?.question;
}

/** @param {{ id: string, reply: Decision }} params */
export function answerQuestion({ id, reply }) {
  open.get(id)?.settle(reply);
}

/** @returns {Overview['asking']} */
export function openQuestions() {
  return [...open.values()].flatMap(({ question, window }) =>
    window === undefined ? [] : [{ session: question.asker.session, window }],
  );
}
