import { getRequestListener } from '@hono/node-server';
import { expect } from 'chai';
import express from 'express';
import { Hono } from 'hono';
import { map, of } from 'rxjs';
import { listen } from '../../examples/backend/listen.js';
import { durableCalls } from '../../src/durable/index.js';
import { createAsyncClient, createClientPool } from '../../src/index.js';
import { createStoreHandler } from '../../src/remote/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { cleanUp, failure, onCleanUp, until } from '../support/servers.js';
import { pageAt, post } from './support.js';

const onNode = (handler) => getRequestListener(handler, { overrideGlobalObjects: false });
const OPTIONS = { allowRun: true, maxBodyBytes: 10_000 };

/** Each has its user from a middleware. */
const frameworks = {
  Express: (callsOf) =>
    express()
      .use(express.json(), (request, _response, next) => ((request.user = 'ada'), next()))
      .all(
        '/api/mcp',
        onNode(createStoreHandler((_, { incoming }) => callsOf(incoming.user), OPTIONS)),
      ),
  Hono(callsOf) {
    const handler = createStoreHandler((_, user) => callsOf(user), OPTIONS);
    const app = new Hono()
      .use((c, next) => (c.set('user', 'ada'), next()))
      .all('/api/mcp', (c) => handler(c.req.raw, c.get('user')));
    return onNode(app.fetch);
  },
};

for (const [name, mount] of Object.entries(frameworks))
  describe(`a store handler in ${name}`, () => {
    afterEach(cleanUp);

    it('streams, acts, refuses what is too large, and releases the client of a closed page', async () => {
      const s = fakeServer({
        tools: {
          t: (args) => of({ type: 'result', result: { content: [], structuredContent: args } }),
        },
      });
      const pool = createClientPool({ create: () => createAsyncClient({ connections: { s } }) });
      const storage = new Map();
      const site = await listen(
        mount((key) => pool.client$(key).pipe(map((mcp) => durableCalls(mcp, { storage, key })))),
      );
      onCleanUp(() => Promise.all([site.close(), pool.close()]));
      const url = `${site.url}/api/mcp`;
      const page = pageAt(url);
      await page.run('t', { id: 2n ** 60n + 1n });
      const { calls } = await page.when((state) => state.calls[0]?.result);
      expect(calls[0].result.structuredContent).to.deep.equal({ id: 2n ** 60n + 1n });

      const text = 'x'.repeat(20_000);
      expect((await failure(page.run('t', { text }))).code).to.equal('too-large');
      const type = { 'content-type': 'application/vnd.rxmcp+json' };
      expect((await fetch(post(new Blob([text]).stream(), type, url))).status).to.equal(413);
      expect((await fetch(post('{', type, url))).status).to.equal(400);

      expect(pool.stats().held).to.equal(1);
      page.close();
      await until(() => pool.stats().held === 0);
    });
  });
