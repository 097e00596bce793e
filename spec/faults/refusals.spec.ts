import { expect } from 'chai';
import { cleanUp, failure, open, until, warningsOf } from '../support/servers.js';
import { connected, forEach, HTTP, MODERN_HTTP, OVER_HTTP, ranAt } from '../transports/kinds.js';
import { reaches, serverOf, SSE, WS } from '../transports/kinds.js';
import { expectEachRunsOnce, expectToWork, onCalls, QUICK, statesOf } from './support.js';

const tooMany = (retryAfter) => (res) => res.writeHead(429, { 'retry-after': retryAfter }).end();

describe('a 429', () => {
  afterEach(cleanUp);

  forEach(OVER_HTTP, (kind) => {
    it('is invisible to 20 calls in flight', async () => {
      const { server, mcp } = await connected(kind);
      server.intercept = onCalls(tooMany('0'), 30);
      await expectEachRunsOnce(mcp, server, 20);
      expect(statesOf(mcp)).not.to.include('reconnecting');
      expect(warningsOf(mcp)[0]).to.contain('429');
    });
  });

  const LATER = { seconds: '3600', 'a date': new Date(Date.now() + 3_600_000).toUTCString() };
  for (const [form, retryAfter] of Object.entries(LATER)) {
    it(`is obeyed past the deadline, with Retry-After as ${form}`, async () => {
      const { server, mcp } = await connected(HTTP);
      server.intercept = onCalls(tooMany(retryAfter), 1);
      const error = await failure(mcp.callTool('echo', { id: 'held back' }, { timeoutMs: 250 }));
      expect(error.code).to.equal('timeout');
      await expectToWork(mcp);
      expect(ranAt(server)).to.deep.equal([]);
    });
  }

  for (const method of [
    'server/discover',
    'initialize',
    'notifications/initialized',
    'tools/list',
  ]) {
    it(`for ${method} does not fail the first attempt`, async () => {
      const server = await serverOf(method === 'server/discover' ? MODERN_HTTP : HTTP);
      let refused = 0;
      server.intercept = (_, res, body) =>
        body?.method === method && !refused++ && !!tooMany('0')(res);
      await open({ connections: { s: server.connection } }).ready();
      expect(refused).to.equal(2);
    });
  }
});

describe('a refused credential', () => {
  afterEach(cleanUp);

  forEach([HTTP, MODERN_HTTP, SSE, WS], (kind) => {
    for (const status of [401, 403]) {
      it(`is failed at once on ${status}, until reconnect()`, async () => {
        const server = await serverOf(kind);
        server.intercept = (_, res) => (res.writeHead(status).end(), true);
        const mcp = open({ connections: { s: server.connection } });
        expect(await failure(mcp.ready())).to.include({ code: 'unauthorized', connection: 's' });
        expect(mcp.status().s).to.include({ state: 'failed', attempt: 1 });
        expect(server.requests).to.have.length(1);

        server.intercept = undefined;
        await mcp.connection('s').reconnect();
        await expectToWork(mcp);
      });
    }
  });

  forEach([HTTP, MODERN_HTTP, SSE], (kind) => {
    it('fails the connection when it is revoked', async () => {
      const { server, mcp } = await connected(kind, { headers: { Authorization: 'Bearer old' } });
      server.intercept = (_, res) => !!res.writeHead(401).end();
      expect((await failure(mcp.callTool('echo'))).code).to.equal('unauthorized');
      await reaches(mcp, 'failed');
    });

    it("fails only the call when it is one user's", async () => {
      const headers = (context) => ({ Authorization: `Bearer ${context?.user ?? 'service'}` });
      const { server, mcp } = await connected(kind, { headers });
      server.intercept = ({ headers }, res) =>
        headers.authorization === 'Bearer eve' && !!res.writeHead(401).end();
      const error = await failure(mcp.callTool('echo', {}, { context: { user: 'eve' } }));
      expect(error.code).to.equal('unauthorized');
      await expectToWork(mcp);
      expect(statesOf(mcp).at(-1)).to.equal('ready');
    });

    it('is replaced once for all calls by an authProvider', async () => {
      let issued = 1;
      const authProvider = {
        token: async () => `token-${issued}`,
        onUnauthorized: async () => void issued++,
      };
      const { server, mcp } = await connected(kind, { authProvider });
      server.intercept = ({ headers }, res) =>
        headers.authorization === 'Bearer token-1' && !!res.writeHead(401).end();
      await expectEachRunsOnce(mcp, server, 10);
      expect(issued).to.equal(2);
    });
  });
});

describe('a 5xx', () => {
  afterEach(cleanUp);

  forEach([HTTP, MODERN_HTTP, SSE], (kind) => {
    it('fails a call with `interrupted`, which is not sent again', async () => {
      const { server, mcp } = await connected(kind);
      server.intercept = onCalls((res) => res.writeHead(502).end('Bad Gateway'), 1);
      const error = await failure(mcp.callTool('echo', { id: 'unsure' }));
      expect(error.code).to.equal('interrupted');
      expect(error.message).to.contain('HTTP 502');
      await expectToWork(mcp);
      expect(ranAt(server)).to.deep.equal([]);
    });

    it('in the handshake is tried again', async () => {
      const server = await serverOf(kind);
      server.intercept = (_, res) => !!res.writeHead(503).end();
      const mcp = open({ connections: { s: server.connection }, ...QUICK });
      await until(() => mcp.status().s.error);
      expect(mcp.status().s.error.message).to.contain('HTTP 503');
      server.intercept = undefined;
      await reaches(mcp, 'ready');
    });
  });
});
