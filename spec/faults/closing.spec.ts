import { expect } from 'chai';
import { cleanUp, failure, faulty, open, pidFile, until } from '../support/servers.js';
import { connected, forEach, hold, HTTP, REMOTE, serverOf, SSE, WS } from '../transports/kinds.js';
import { startHost } from './hosts.js';

/** Keeps a request waiting until the client hangs up, which the server sees only while it reads. */
const neverAnswer = ({ socket }) => !!socket.on('end', () => socket.destroy()).resume();

describe('close()', () => {
  afterEach(cleanUp);

  forEach(REMOTE, (kind) => {
    it('fails and cancels the call in flight, and leaves no session and no socket', async () => {
      const { server, mcp } = await connected(kind);
      const { outcome } = await hold(mcp, server, 'open');
      await mcp.close();
      expect(await outcome).to.include({ code: 'closed' });
      expect(await failure(mcp.callTool('echo'))).to.include({ code: 'closed' });
      await until(() => server.life.sockets.size === 0 && !server.life.sessions?.size);
      await until(() => server.noted('cancelled').length === 1);
    });
  });

  forEach([HTTP, SSE, WS], (kind) => {
    it('ends a handshake that hangs', async () => {
      const server = await serverOf(kind);
      server.intercept = neverAnswer;
      const mcp = open({
        connections: { s: { url: server.url, ...(kind === SSE && { type: 'sse' }) } },
      });
      const ready = failure(mcp.ready());
      await until(() => server.requests.length > 0);
      await mcp.close();
      expect(await ready).to.include({ code: 'closed' });
      await until(() => server.life.sockets.size === 0);
    });
  });

  it('ends a session whose handshake is half done', async () => {
    const server = await serverOf(HTTP);
    let held = false;
    server.intercept = (req, _, body) => body?.method === 'tools/list' && (held = true);
    const mcp = open({ connections: { s: server.connection } });
    await until(() => held);
    await mcp.close();
    expect(server.life.sessions.size).to.equal(0);
  });

  it('lets a program end by itself, whatever its connections were doing', async () => {
    const pids = pidFile();
    const [down, hanging] = [await serverOf(HTTP), await serverOf(HTTP)];
    const connections = { stdio: faulty('--fault', 'grandchild', ...pids.args) };
    for (const [index, kind] of REMOTE.entries()) {
      connections[`remote${index}`] = (await serverOf(kind)).connection;
    }
    await down.kill();
    hanging.intercept = neverAnswer;
    const host = await startHost('close', {
      connections: { ...connections, down: down.connection, hanging: hanging.connection },
      // Any timer that is left would outlast this spec.
      requestTimeoutMs: 600_000,
      reconnect: { initialDelayMs: 600_000, maxDelayMs: 600_000, livenessMs: 600_000 },
      startupWaitMs: 1000,
    });
    expect(await host.ended).to.deep.equal({ code: 0, signal: null, stderr: '' });
    expect(pids.running()).to.deep.equal([]);
  });
});
