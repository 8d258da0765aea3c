// A browser sends its focus events in the wrong order only now and then, so here they are played to the extension.

import assert from 'node:assert/strict';
import test from 'node:test';
import { event } from './event.mjs';

const [PERSONS, AGENTS, NEW, NONE] = [1, 2, 3, -1];

const raised = [];
let [lastFocused, hasFocus] = [PERSONS, true];
const windows = {
  WINDOW_ID_NONE: NONE,
  onFocusChanged: event(),
  onRemoved: event(),
  getLastFocused: async () => ({ id: lastFocused, focused: hasFocus }),
  update: async (id) => raised.push(id),
};
const tabs = { onCreated: event(), onRemoved: event(), onUpdated: event() };
globalThis.browser = { windows, tabs, storage: { local: { onChanged: event() } } };
const { keepBehindPerson, returnFocus } = await import('../../extension-lite/background/focus.js');

/** The windows that are given the focus when a popup opens some seconds after these focus events. */
async function raisedAfter(clock, events) {
  events.forEach(windows.onFocusChanged.send);
  clock.tick(5000);
  await new Promise(setImmediate);
  tabs.onCreated.send({ windowId: AGENTS });
  windows.onFocusChanged.send(AGENTS);
  await returnFocus({ window: AGENTS });
  return raised.splice(0);
}

test('a popup gives the focus back only to a window that had it', async ({ mock: { timers } }) => {
  timers.enable({ apis: ['setTimeout', 'Date'] });
  assert.deepEqual(await raisedAfter(timers, [NONE, PERSONS]), [PERSONS]);
  assert.deepEqual(await raisedAfter(timers, [PERSONS, NONE]), [PERSONS], 'the loss was told late');
  hasFocus = false;
  assert.deepEqual(await raisedAfter(timers, [PERSONS, NONE]), [], 'the person is in another application');
});

test("the person's window is raised above a new one, also if that has kept the focus", async () => {
  for (const events of [[PERSONS, NEW, PERSONS], [PERSONS, NEW]]) {
    events.forEach(windows.onFocusChanged.send);
    [lastFocused, hasFocus] = [events.at(-1), true];
    await keepBehindPerson({ window: NEW });
    assert.deepEqual(raised.splice(0), [PERSONS]);
  }
  hasFocus = false;
  await keepBehindPerson({ window: NEW });
  assert.deepEqual(raised, [], 'the person is in another application');
});
