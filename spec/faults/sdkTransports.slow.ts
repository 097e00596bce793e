import { expect } from 'chai';
import { cleanUp } from '../support/servers.js';
import { forEach, HTTP, MODERN_HTTP, ranAt, reaches, SSE, STDIO, WS } from '../transports/kinds.js';
import { connectedThrough } from '../transports/sdkTransports.js';
import { cutAll, expectEachRunsOnce, expectToWork, forget, onCalls, streaming } from './support.js';

const KINDS = { 1: [STDIO, HTTP, SSE, WS], 2: [STDIO, HTTP, MODERN_HTTP, SSE] };

for (const line of [1, 2] as const) {
  describe(`behind a transport of the SDK's ${line}.x`, () => {
    afterEach(cleanUp);

    forEach(KINDS[line], (kind) => {
      it('a crash interrupts the call, and the server is connected again', async () => {
        const { server, mcp } = await connectedThrough(line, kind);
        const { outcome } = await streaming(mcp, { id: 'cut off' });
        await server.kill();
        expect(await outcome).to.include({ code: 'interrupted' });
        await reaches(mcp, 'reconnecting');
        await server.revive();
        await mcp.callTool('echo', { id: 'next' });
        expect(ranAt(server)).to.deep.equal(['cut off', 'next']);
      });

      if (kind === STDIO || kind === WS) return;

      it('a broken response interrupts its call', async () => {
        const { server, mcp } = await connectedThrough(line, kind);
        const { outcome } = await streaming(mcp, { id: 'cut' });
        cutAll(server);
        expect(await outcome).to.include({ code: 'interrupted' });
        await expectToWork(mcp);
      });

      it('a 429 is invisible', async () => {
        const { server, mcp } = await connectedThrough(line, kind);
        server.intercept = onCalls((res) => res.writeHead(429).end(), 3);
        await expectEachRunsOnce(mcp, server, 5);
      });

      if (kind === MODERN_HTTP) return;

      it('an expired session is invisible', async () => {
        const { server, mcp } = await connectedThrough(line, kind);
        forget(server, [404, '']);
        await expectEachRunsOnce(mcp, server, 5);
      });
    });
  });
}
