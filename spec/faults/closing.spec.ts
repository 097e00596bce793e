import { expect } from 'chai';
import { cleanUp, failure, open, until } from '../support/servers.js';
import { connected, forEach, hold, HTTP, REMOTE, serverOf, SSE, WS } from '../transports/kinds.js';
import { neverAnswer } from './support.js';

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
});
