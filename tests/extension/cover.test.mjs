// A press meets the lifting of the last cover only by chance, so here the two are made to meet.

import assert from 'node:assert/strict';
import test from 'node:test';
import { event } from './event.mjs';

const [PERSONS, AGENTS] = [1, 2];
const [PAGE, COVER] = [10, 11];

const turn = () => new Promise(setImmediate);
let selected = PAGE;
/** Answers in the order of the calls, a moment later, as a browser does. */
const call = (answer) => (...args) => turn().then(() => answer(...args));
const tab = (id) => ({ id, windowId: AGENTS, active: id === selected });
globalThis.browser = {
  runtime: { getURL: String },
  windows: { onFocusChanged: event(), getLastFocused: call(() => ({ id: PERSONS, focused: true })) },
  tabs: {
    onRemoved: event(),
    create: call(() => tab(COVER)),
    get: call(tab),
    query: call(({ active }) => (active ? [tab(selected)] : [])),
    update: call((id) => (selected = id)),
  },
};
const { cover, uncoverSoon } = await import('../../extension-lite/background/cover.js');

test('a press is covered although the last cover is due to be lifted, and is lifted afterwards', async ({ mock: { timers } }) => {
  timers.enable({ apis: ['setTimeout'] });
  const params = { window: AGENTS, launched: false };
  const press = () => cover(params);
  const linger = async () => timers.tick(2000);
  const settle = async () => {
    for (let i = 0; i < 10; i++) await turn();
  };
  await press();
  for (const steps of [[linger, press], [press, linger]]) {
    uncoverSoon(params);
    await Promise.all(steps.map((step) => step()));
    await settle();
    assert.equal(selected, COVER, steps.map(({ name }) => name).join(', then '));
  }
  uncoverSoon(params);
  await linger();
  await settle();
  assert.equal(selected, PAGE);
});
