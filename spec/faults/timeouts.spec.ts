import { expect } from 'chai';
import { cleanUp, failure, faulty, isRunning, jsonOf, open, pidFile } from '../support/servers.js';
import { until } from '../support/servers.js';
import { connected, forEach, hold, HTTP, MODERN_HTTP, MODERN_WS } from '../transports/kinds.js';
import { reaches, serverOf, SSE } from '../transports/kinds.js';
import { expectToWork, QUICK, statesOf } from './support.js';

describe('a deadline', () => {
  afterEach(cleanUp);

  forEach([HTTP, MODERN_HTTP, SSE, MODERN_WS], (kind) => {
    it('cancels its call at the server, and leaves the connection as it is', async () => {
      const { server, mcp } = await connected(kind);
      const { outcome } = await hold(mcp, server, 'slow', { timeoutMs: 300 });
      expect(await outcome).to.include({ code: 'timeout' });
      await until(() => server.noted('cancelled').length === 1);
      await expectToWork(mcp);
      expect(statesOf(mcp)).not.to.include('reconnecting');
    });
  });

  it('fails one of three calls, and the others get their answers', async () => {
    const mcp = open({ connections: { s: faulty() } });
    await mcp.ready();
    const [first, second, third] = await Promise.all([
      mcp.callTool('echo', { n: 1 }),
      failure(mcp.callTool('sleep', { ms: 600_000 }, { timeoutMs: 50 })),
      mcp.callTool('echo', { n: 3 }),
    ]);
    expect([jsonOf(first).arguments.n, second.code, jsonOf(third).arguments.n]).to.eql([
      1,
      'timeout',
      3,
    ]);
    expect(jsonOf(await mcp.callTool('stats')).cancelled).to.equal(1);
  });

  it('ends a child that never finishes the handshake', async () => {
    const pids = pidFile();
    const s = faulty('--fault', 'hang-init', ...pids.args);
    const mcp = open({ connections: { s }, requestTimeoutMs: 300 });
    const error = await failure(mcp.ready());
    expect(error.code).to.equal('timeout');
    expect(error.message).to.contain('handshake');
    await until(() => pids.all().length > 1 && !isRunning(pids.all()[0]));
  });

  for (const method of ['initialize', 'notifications/initialized', 'tools/list']) {
    it(`covers ${method}, which is then tried again`, async () => {
      const server = await serverOf(HTTP);
      server.intercept = (_, __, body) => body?.method === method;
      const mcp = open({ connections: { s: server.connection }, requestTimeoutMs: 300, ...QUICK });
      expect((await failure(mcp.ready())).code).to.equal('timeout');
      server.intercept = undefined;
      await reaches(mcp, 'ready');
    });
  }
});
