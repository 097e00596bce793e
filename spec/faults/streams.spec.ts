import { expect } from 'chai';
import { cleanUp, failure, jsonOf, namesOf, open, serveFaulty, until } from '../support/servers.js';
import { connected, forEach, hold, HTTP, MODERN_HTTP, MODERN_SSE } from '../transports/kinds.js';
import { MODERN_WS, ranAt, SSE, STATELESS, WS } from '../transports/kinds.js';
import {
  cutAll,
  expectToWork,
  onCalls,
  QUICK,
  startEvents,
  statesOf,
  streaming,
} from './support.js';

describe('a response that breaks', () => {
  afterEach(cleanUp);

  const KINDS = [
    HTTP,
    { ...HTTP, json: true },
    STATELESS,
    MODERN_HTTP,
    SSE,
    MODERN_SSE,
    WS,
    MODERN_WS,
  ];
  forEach(KINDS, (kind) => {
    it('fails its call with `interrupted`; the tool has run once, and the next call works', async () => {
      const { server, mcp } = await connected(kind, QUICK);
      const { outcome } = await hold(mcp, server, 'cut');
      cutAll(server);
      expect(await outcome).to.include({ code: 'interrupted' });
      await expectToWork(mcp);
      expect(ranAt(server)).to.deep.equal(['cut']);
    });
  });

  it('leaves the session and the other calls alone', async () => {
    const { url } = await serveFaulty('http', '--fault', 'drop-stream=2');
    const mcp = open({ connections: { s: { url } } });
    const calls = Array.from({ length: 5 }, () => mcp.callTool('sleep', { ms: 100 }));
    const outcomes = await Promise.all(
      calls.map((call) =>
        call.then(
          () => 'ok',
          ({ code }) => code,
        ),
      ),
    );
    expect(outcomes).to.have.members(['interrupted', 'interrupted', 'ok', 'ok', 'ok']);
    const { initialize, calls: ran } = jsonOf(await mcp.callTool('stats'));
    expect({ initialize, ran }).to.deep.equal({ initialize: 1, ran: { sleep: 5, stats: 1 } });
  });

  const json = (res) => res.writeHead(200, { 'content-type': 'application/json' });
  const ENDINGS = {
    'ends with no reply': (res) => startEvents(res).end(': bye\n\n'),
    'ends inside an event': (res) => startEvents(res).end('data: {"jsonrpc":"2.0","res'),
    'is half of a JSON body': (res) => json(res).end('{"jsonrpc":"2.0","res'),
    'answers another request': (res) => json(res).end('{"jsonrpc":"2.0","id":999,"result":{}}'),
  };
  for (const [what, answer] of Object.entries(ENDINGS)) {
    it(`fails its call when it ${what}`, async () => {
      const { server, mcp } = await connected(HTTP);
      server.intercept = onCalls(answer, 1);
      expect((await failure(mcp.callTool('echo'))).code).to.equal('interrupted');
      await expectToWork(mcp);
    });
  }
});

describe('a response that the server leaves open after its reply', () => {
  afterEach(cleanUp);

  it('is closed, so that sockets do not pile up', async () => {
    const { server, mcp } = await connected(HTTP);
    let open = 0;
    server.intercept = onCalls((res, { id }) => {
      open++;
      res.on('close', () => open--);
      startEvents(res).write(
        `data: ${JSON.stringify({ jsonrpc: '2.0', id, result: { content: [] } })}\n\n`,
      );
    });
    for (let count = 0; count < 5; count++) await mcp.callTool('echo');
    await until(() => open === 0);
  });
});

describe('a response that can be resumed', () => {
  afterEach(cleanUp);

  forEach(
    [
      { ...HTTP, resumable: true },
      { ...HTTP, sdk: 2, resumable: true },
    ],
    (kind) => {
      for (const closeStream of [false, true]) {
        it(`gives its result after ${closeStream ? 'the server ends it' : 'a break'}, and the tool runs once`, async () => {
          const { server, mcp } = await connected(kind);
          const { outcome } = await streaming(mcp, { id: 'resumed', closeStream });
          if (!closeStream) cutAll(server);
          await until(() => server.requests.some(({ headers }) => headers['last-event-id']));
          await mcp.callTool('release');
          expect(jsonOf(await outcome).arguments.id).to.equal('resumed');
          expect(ranAt(server)).to.deep.equal(['resumed']);
        });
      }

      it('fails with `interrupted` if the server has restarted meanwhile', async () => {
        const { server, mcp } = await connected(kind);
        const { outcome } = await streaming(mcp, { id: 'lost' });
        await server.kill();
        await server.revive();
        expect(await outcome).to.include({ code: 'interrupted' });
        await expectToWork(mcp);
        expect(ranAt(server)).to.deep.equal(['lost']);
      });
    },
  );
});

describe('a notification stream that breaks', () => {
  afterEach(cleanUp);

  forEach([HTTP, MODERN_HTTP], (kind) => {
    it('is opened again, and the change that fell into the gap is found', async () => {
      const { server, mcp } = await connected(kind);
      const other = open({ connections: { s: server.connection } });
      const [addTools] = (await other.tools()).filter(({ name }) => name === 'add_tools');
      const isStream = (req, body) =>
        req.method === 'GET' || body?.method === 'subscriptions/listen';
      let changed;
      server.intercept = async (req, _, body) => {
        if (isStream(req, body)) await (changed ??= addTools.call({ names: ['unseen'] }));
      };
      cutAll(server);
      await until(async () => (await namesOf(mcp)).includes('unseen'));
      expect(statesOf(mcp)).not.to.include('reconnecting');
    });
  });

  it('is opened later if the server could not give it at first', async () => {
    const { server, mcp } = await connected(HTTP);
    let refused = 0;
    server.intercept = ({ method }, res) =>
      method === 'GET' && !refused++ && !!res.writeHead(503).end();
    await mcp.connection('s').reconnect();
    await mcp.callTool('add_tools', { names: ['unseen'] });
    await until(async () => (await namesOf(mcp)).includes('unseen'));
  });
});
