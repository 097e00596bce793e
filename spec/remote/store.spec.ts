import { expect } from 'chai';
import { BehaviorSubject, map, NEVER, of, Subject } from 'rxjs';
import { durableCalls } from '../../src/durable/index.js';
import { createAsyncClient, createClientPool, createSyncClient } from '../../src/index.js';
import { createRemoteStore, createStoreHandler } from '../../src/remote/index.js';
import { createMcpStore } from '../../src/store/index.js';
import { fakeServer, textResult } from '../../src/testing/index.js';
import { brief, buyer, replica, YES } from '../durable/support.js';
import { cleanUp, failure, onCleanUp, until } from '../support/servers.js';
import { eventsOf, pageOf } from './support.js';

function backend(s, storage = new Map(), options = {}) {
  const { mcp, calls } = replica(s, storage, options);
  onCleanUp(() => mcp.close());
  return { mcp, calls, handler: createStoreHandler(() => calls, { allowRun: true }) };
}
const callIs = (word) => (state) => state.calls[0] && brief(state.calls[0]) === word;

describe('a remote store', () => {
  afterEach(cleanUp);

  it("has the members of a client's store, and starts empty", async () => {
    const { mcp, handler } = backend(fakeServer({ tools: { t: {} } }));
    const page = pageOf(handler);
    const empty = { link: 'connecting', connections: {}, tools: [], calls: [] };
    expect(page).to.include.keys(Object.keys(createMcpStore(mcp)));
    expect(page.getSnapshot()).to.deep.equal(empty);
    const { connections, tools } = await page.live();
    const local = createMcpStore(mcp).getSnapshot();
    expect([connections, tools]).to.deep.equal([local.connections, local.tools]);
    expect(page.getServerSnapshot()).to.deep.equal(empty);
  });

  it('runs a call, approves it and fills in its form', async () => {
    const s = fakeServer({ tools: { buy: buyer(() => 100) } });
    const page = pageOf(backend(s, new Map(), { approval: true }).handler);
    const { id } = await page.run('buy', {}, { id: 'once' });
    await page.run('buy', {}, { id: 'once' });
    await page.when(callIs('approval'));
    expect((await failure(page.answer(id, '1', 'yes'))).code).to.equal('invalid-arguments');
    await page.answer(id, '1', true);
    await page.when(callIs('elicitation'));
    await page.answer(id, '2', YES);
    expect((await page.when(callIs('bought at 100'))).calls).to.have.length(1);
  });

  it("cancels a call at its server, but not another user's", async () => {
    const s = fakeServer({ tools: { t: () => NEVER } });
    const storage = new Map();
    const [ada, bob] = ['ada', 'bob'].map((key) => pageOf(backend(s, storage, { key }).handler));
    const { id } = await ada.run('t');
    await until(() => s.calls.length);
    expect((await failure(bob.cancel(id))).code).to.equal('unknown-call');
    expect((await bob.live()).calls).to.deep.equal([]);
    await ada.cancel(id);
    await ada.when(callIs('aborted/maybe'));
    expect(s.calls[0].cancelled).to.equal(true);
  });

  it('keeps the digits of arguments and results, and leaves the numbers of a schema alone', async () => {
    const big = 2n ** 63n + 1n;
    const inputSchema = { type: 'object', properties: { id: { maximum: 2 ** 64 } } };
    const run = (args) => of({ type: 'result', result: { content: [], structuredContent: args } });
    const s = fakeServer({ tools: { t: { inputSchema, run } } });
    const { handler } = backend(s);
    expect((await pageOf(handler).run('t', { id: big })).args).to.deep.equal({ id: big });
    const { calls, tools } = await pageOf(handler).when(({ calls }) => calls[0]?.result);
    expect([calls[0].args.id, calls[0].result.structuredContent.id]).to.deep.equal([big, big]);
    expect(tools[0].definition.inputSchema).to.deep.equal(inputSchema);
  });

  it('refuses an argument that JSON would change', async () => {
    const page = pageOf(backend(fakeServer({ tools: { t: {} } })).handler);
    for (const value of [NaN, new Map()])
      expect((await failure(page.run('t', { value }))).code).to.equal('invalid-arguments');
  });

  it('goes on at another replica after a break, which takes a running task over', async () => {
    const work = new Subject();
    const s = fakeServer({ tools: { t: { task: true, run: () => work } } });
    const storage = new Map();
    const [first, second] = [backend(s, storage), backend(s, storage)];
    const routes = [first.handler, first.handler, async () => new Response('', { status: 502 })];
    const page = pageOf((request) => (routes.shift() ?? second.handler)(request));
    const { tools, connections } = await page.live();
    await page.run('t');
    await until(() => work.observed);
    await first.mcp.close();
    expect((await page.when(({ link }) => link === 'offline')).calls).to.have.length(1);
    work.next(textResult('built'));
    work.complete();
    const state = await page.when(callIs('built'));
    expect([state.link, s.calls.length]).to.deep.equal(['live', 1]);
    expect(state.tools).to.equal(tools);
    expect(state.connections).to.deep.equal(connections);
  });

  it('shows calls while a server is still starting, and is live once the tools are known', async () => {
    const connect = new Subject();
    const connections = { s: fakeServer({ tools: { t: {} }, connect }) };
    const mcp = createAsyncClient({ connections });
    onCleanUp(() => mcp.close());
    const calls = durableCalls(mcp, { storage: new Map(), key: 'ada' });
    const page = pageOf(createStoreHandler(() => calls));
    expect((await page.when((state) => state.connections.s)).link).to.equal('connecting');
    connect.next(0);
    expect((await page.live()).tools).to.have.length(1);
  });

  it('drops its data when the user is signed out, and says why', async () => {
    const user = new BehaviorSubject(backend(fakeServer({ tools: { t: {} } })).calls);
    const page = pageOf(createStoreHandler(() => user));
    await page.live();
    user.next(undefined);
    const { refusal, link, tools } = await page.when((state) => state.refusal);
    expect([refusal, link, tools]).to.deep.equal(['unauthorized', 'offline', []]);
    expect((await failure(page.cancel('x'))).code).to.equal('unauthorized');
  });

  it("tells a response that is not the handler's, and a network that is down", async () => {
    const html = pageOf(async () => new Response('<html>'));
    expect((await failure(html.cancel('x'))).message).to.include("not the store handler's");
    const down = pageOf(() => Promise.reject(new TypeError('Failed to fetch')));
    expect((await failure(down.cancel('x'))).code).to.equal('connect');
  });

  it('stays as it is in server rendering', async () => {
    const store = createRemoteStore('/api/mcp');
    await failure(store.cancel('x'));
    expect(store.getSnapshot()).to.equal(store.getServerSnapshot());
  });

  describe('on a pool', () => {
    let pool, handler, tools;
    beforeEach(() => {
      tools = { a: {} };
      const storage = new Map();
      const create = () =>
        createSyncClient({ connections: { s: fakeServer({ tools }) }, idleMs: 20 });
      pool = createClientPool({ create });
      onCleanUp(() => pool.close());
      handler = createStoreHandler(async () =>
        pool.client$('ada').pipe(map((mine) => durableCalls(mine, { storage, key: 'ada' }))),
      );
    });

    it('lets its server sleep, follows an eviction, and releases the client when it closes', async () => {
      const page = pageOf(handler);
      await page.when(({ connections, tools }) => connections.s?.state === 'idle' && tools.length);
      const links = new Set();
      page.state$.subscribe(({ link }) => links.add(link));
      tools = { b: {} };
      await pool.evict('ada');
      await page.when((state) => state.tools[0]?.name === 'b');
      expect([[...links], pool.stats().held]).to.deep.equal([['live'], 1]);
      page.close();
      await until(() => pool.stats().held === 0);
    });

    it('does not hold a drain up', async () => {
      const next = await eventsOf(handler);
      await pool.close({ drainMs: 600_000 });
      expect(await next()).to.equal('');
    });
  });
});
