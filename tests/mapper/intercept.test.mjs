// Chrome's queue of requests outlasts a cookie lookup only about once in 200 closings, so here it is made to.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { runInNewContext } from 'node:vm';

const source = readFileSync(new URL('../../src/browser/chrome/intercept.js', import.meta.url), 'utf8');

test("a closing page's requests are all announced, although lookups overtake them", async () => {
  const queue = [null, 'beacon', 'image', null, 'pixel'];
  const announced = [];
  const window = { sendBidiResponse: (event) => announced.push(JSON.parse(event).params.request.url) };
  const intercept = runInNewContext(source, { window })({
    attached: new Map([['session', { targetId: 'tab', type: 'page' }]]),
    makeResponses: () => ({}),
    async ask(method) {
      const url = method === 'Network.getCookies' && queue.shift();
      if (url) intercept.onPaused({ request: { url, headers: { Cookie: 'a=b' } }, resourceType: 'Ping' }, 'session');
      return {};
    },
  });
  await intercept.intercept({ targetId: 'tab', sockets: [] });
  await intercept.awaitAnnounced('session');
  assert.deepEqual(announced, ['beacon', 'image', 'pixel']);
});
