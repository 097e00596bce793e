import { expect } from 'chai';
import { cleanUp, failure, open, quirky, serve, until } from '../support/servers.js';
import {
  connected,
  flagsOf,
  forEach,
  HTTP,
  MODERN_HTTP,
  MODERN_STDIO,
} from '../transports/kinds.js';
import { ranAt, REMOTE, serverOf, SSE, STDIO, WS } from '../transports/kinds.js';
import { relayTo } from './relay.js';
import { expectToWork, statesOf } from './support.js';

const livenessMs = 500;
const reconnect = { livenessMs };
const errorsOf = ({ events }) => events.flatMap(({ status }) => status?.error?.message ?? []);

async function behindRelay(kind, settings = { reconnect }) {
  const server = await serverOf(kind);
  const relay = await relayTo(server.url);
  const mcp = open({ connections: { s: { url: relay.url } }, ...settings });
  await mcp.ready();
  return { server, relay, mcp };
}

describe('a link that goes silent', () => {
  afterEach(cleanUp);

  forEach(REMOTE, (kind) => {
    it('is noticed with no call made, and replaced', async () => {
      const { relay, mcp } = await behindRelay(kind);
      relay.silence();
      await until(() => errorsOf(mcp).length > 0);
      expect(errorsOf(mcp)[0]).to.contain('silent');
      await expectToWork(mcp);
    });
  });

  forEach([STDIO, MODERN_STDIO], (kind) => {
    it('is noticed when the process is stopped, and that process is ended', async () => {
      const { server, mcp } = await connected(kind, { reconnect });
      const [{ pid }] = server.noted('start');
      process.kill(pid, 'SIGSTOP');
      await until(() => server.noted('start').length === 2);
      await expectToWork(mcp);
      await mcp.close();
      expect(() => process.kill(pid, 0)).to.throw('ESRCH');
    });
  });

  it('is noticed with default settings', async () => {
    const { relay, mcp } = await behindRelay(WS, {});
    relay.silence();
    await new Promise((resolve) => mcp.async.status$.subscribe(({ s }) => s.error && resolve(s)));
    await expectToWork(mcp);
  });

  it('is noticed although calls keep coming, and none of them is sent twice', async () => {
    const { server, relay, mcp } = await behindRelay(WS, { reconnect, requestTimeoutMs: 1000 });
    relay.silence();
    const calls = [];
    await until(() => {
      calls.push(mcp.callTool('echo', { id: `call ${calls.length}` }).catch((error) => error));
      return ranAt(server).length > 0;
    });
    const codes = (await Promise.all(calls)).map(({ code }) => code);
    expect(codes).to.include.members(['timeout', 'interrupted']);
    expect(new Set(ranAt(server)).size).to.equal(ranAt(server).length);
  });

  it('is noticed when a child closes its stdout and lives on', async () => {
    const mcp = open({ connections: { s: quirky('close-stdout') } });
    expect((await failure(mcp.callTool('fail'))).code).to.equal('interrupted');
    await expectToWork(mcp);
  });
});

describe('a server that is not dead', () => {
  afterEach(cleanUp);

  forEach([STDIO, MODERN_STDIO, HTTP, MODERN_HTTP, SSE, WS], (kind) => {
    it('is not killed for a long call in which it answers nothing', async () => {
      const s =
        kind.transport === 'stdio'
          ? (await serverOf(kind)).connection
          : { url: (await serve('sdk.mjs', ...flagsOf(kind))).url };
      const mcp = open({ connections: { s }, reconnect });
      const { content } = await mcp.callTool('block', { ms: 5 * livenessMs });
      expect(content[0].text).to.equal('done');
      await expectToWork(mcp);
      expect(statesOf(mcp)).not.to.include('reconnecting');
    });
  });

  it('is not given up for ignoring pings, since it answers a list', async () => {
    const { server, mcp } = await connected(HTTP, { reconnect: { livenessMs: 3000 } });
    let pings = 0;
    server.intercept = (_, __, body) => body?.method === 'ping' && ++pings > 0;
    await until(() => pings === 1);
    await until(() => pings === 2);
    expect(errorsOf(mcp)).to.deep.equal([]);
  });

  forEach([HTTP, MODERN_HTTP], (kind) => {
    it('is not given up while it answers everything with 429', async () => {
      const { server, mcp } = await connected(kind, { reconnect });
      let refused = 0;
      server.intercept = (_, res) =>
        refused++ < 2 && !!res.writeHead(429, { 'retry-after': '2' }).end();
      await until(() => refused > 0);
      await mcp.callTool('echo', { id: 'patient' });
      expect(ranAt(server)).to.deep.equal(['patient']);
      expect(errorsOf(mcp)).to.deep.equal([]);
    });
  });
});
