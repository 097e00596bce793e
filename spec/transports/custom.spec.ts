import { InMemoryTransport as InMemory2 } from '@modelcontextprotocol/client';
import { InMemoryTransport as InMemory1 } from '@modelcontextprotocol/sdk/inMemory.js';
import { expect } from 'chai';
import { createApp } from '../servers/sdk-app.mjs';
import { cleanUp, failure, jsonOf, open } from '../support/servers.js';
import { behavesAsATransport } from './contract.js';
import { forEach, HTTP, MODERN_HTTP, MODERN_STDIO, MODERN_WS, SSE, STDIO, WS } from './kinds.js';
import { connectedThrough } from './sdkTransports.js';

async function inMemory(Transport, kind) {
  const journal = [];
  const app = await createApp({ ...kind, note: (entry) => journal.push(entry) });
  const [ours, theirs] = Transport.createLinkedPair();
  await app.serve(theirs);
  const mcp = open({ connections: { s: { transport: () => ours } } });
  await mcp.ready();
  return { mcp, server: { noted: (type) => journal.filter((entry) => entry.type === type) } };
}

describe("the SDK's own transports", () => {
  describe('of 1.x', () => {
    forEach([MODERN_STDIO, HTTP, SSE, WS, MODERN_WS], (kind) =>
      behavesAsATransport(kind, () => connectedThrough(1, kind)),
    );
  });

  describe('of 2.x', () => {
    forEach([STDIO, HTTP, MODERN_HTTP, SSE], (kind) =>
      behavesAsATransport(kind, () => connectedThrough(2, kind)),
    );
  });

  for (const [line, Transport] of Object.entries({ 1: InMemory1, 2: InMemory2 })) {
    for (const kind of [STDIO, MODERN_STDIO]) {
      describe(`of ${line}.x, in memory, ${kind.era ?? 'legacy'}`, () => {
        behavesAsATransport(kind, () => inMemory(Transport, kind));
      });
    }
  }

  describe('at their limits', () => {
    afterEach(cleanUp);

    it("works with a server of both eras through 1.x's Streamable HTTP, which knows only one", async () => {
      const { mcp } = await connectedThrough(1, { ...MODERN_HTTP, era: 'both' });
      expect(jsonOf(await mcp.callTool('echo')).tool).to.equal('echo');
    });

    it('reports a factory that throws', async () => {
      const transport = () => {
        throw new Error('no such pipe');
      };
      const error = await failure(open({ connections: { s: { transport } } }).ready());
      expect(error).to.include({ code: 'connect', connection: 's' });
      expect(error.message).to.contain('no such pipe');
    });
  });
});
