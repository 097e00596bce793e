import { getRequestListener } from '@hono/node-server';
import { expect } from 'chai';
import { defer, finalize, NEVER, of, startWith } from 'rxjs';
import { cors } from '../../examples/dashboard/servers/serve.js';
import { createStoreHandler } from '../../src/remote/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { replica } from '../durable/support.js';
import { install, INSTALL_MS } from '../interop/conda.js';
import { freePort, startNginx } from '../interop/nginx.js';
import { cleanUp, onCleanUp, until } from '../support/servers.js';
import { inEachBrowser, serveBundle } from './browsers.js';

// What the page has. The functions given to `page.evaluate` run there.
declare const remote: typeof import('rxmcp/remote');
declare const store: import('rxmcp/remote').RemoteStore;

const echo = (args) => of({ type: 'result', result: { content: [], structuredContent: args } });

inEachBrowser('a remote store behind nginx with its default settings', (openPage) => {
  let bin, site, url, s, current, holders;

  function startReplica(storage) {
    const { mcp, calls } = replica(s, storage, { approval: true });
    onCleanUp(() => mcp.close());
    current = { mcp, calls, storage };
  }
  const held$ = defer(() => {
    holders++;
    return NEVER.pipe(
      startWith(current.calls),
      finalize(() => holders--),
    );
  });
  const handler = createStoreHandler(() => held$, { allowRun: true });
  const listener = getRequestListener((request) => handler(request), {
    overrideGlobalObjects: false,
  });

  before(async function () {
    this.timeout(INSTALL_MS);
    bin = await install('nginx', 'nginx');
    // With CORS open to all, only the handler stands between another origin and the calls.
    site = await serveBundle(
      { remote: 'rxmcp/remote' },
      (...both) => cors(...both) && listener(...both),
    );
  });
  beforeEach(async () => {
    [s, holders] = [fakeServer({ tools: { echo } }), 0];
    startReplica(new Map());
    url = `http://127.0.0.1:${await freePort()}`;
    const defaults = `listen ${new URL(url).host}; location /api/ { gzip off; proxy_pass ${site.url}; }`;
    await startNginx(bin, [site.url], defaults);
  });
  afterEach(cleanUp);
  after(() => site?.close());

  async function open(address, endpoint) {
    const page = await openPage(address);
    await page.evaluate((to) => void (globalThis.store = remote.createRemoteStore(to)), endpoint);
    const shows = (test) => until(() => page.evaluate(test));
    return { page, shows };
  }

  it('approves a call after a break, keeps its digits, and lets go when the page closes', async () => {
    const { page, shows } = await open(url, '/api/mcp');
    await page.evaluate(
      async () => void (await store.run('echo', { id: 2n ** 60n + 1n }, { id: 'a' })),
    );
    await shows(() => store.getSnapshot().calls[0]?.state === 'waiting');

    await page.evaluate(() => {
      globalThis.links = [];
      store.state$.subscribe(({ link }) => links.at(-1) === link || links.push(link));
    });
    const { mcp, storage } = current;
    startReplica(storage);
    await mcp.close();
    await shows(() => links.join() === 'live,offline,live');

    await page.evaluate(async () => void (await store.answer('a', '1', true)));
    const digits = await shows(() =>
      store.getSnapshot().calls[0].result?.structuredContent.id.toString(),
    );
    expect([digits, s.calls.length, holders]).to.deep.equal(['1152921504606846977', 1, 1]);
    await page.close();
    await until(() => holders === 0);
  });

  it('gives a page of another origin no state, and does not let it act', async () => {
    const { page, shows } = await open(site.url, `${url}/api/mcp`);
    await shows(() => store.getSnapshot().refusal === 'denied');
    const code = await page.evaluate(() => store.run('echo').catch((error) => error.code));
    expect([code, current.storage.size, holders]).to.deep.equal(['denied', 0, 0]);
  });
});
