import { expect } from 'chai';
import { cleanUp, failure, faulty, jsonOf, open } from '../support/servers.js';
import { connected, EVERY, forEach, hold, HTTP, MODERN_HTTP, STDIO } from '../transports/kinds.js';
import { SSE, WS } from '../transports/kinds.js';
import { expectToWork, QUICK } from './support.js';

const maxMessageBytes = 100_000;

describe('maxMessageBytes', () => {
  afterEach(cleanUp);

  forEach([...EVERY, { ...HTTP, json: true }, { ...HTTP, resumable: true }], (kind) => {
    it('lets a result under it through, fails one over it, and the next call works', async () => {
      const { mcp } = await connected(kind, { maxMessageBytes, ...QUICK });
      const { content } = await mcp.callTool('big', { bytes: 99_000, of: '世' });
      expect(content[0].text).to.equal('世'.repeat(33_000));

      // It has fewer characters than the limit, and more bytes.
      const error = await failure(mcp.callTool('big', { bytes: 102_000, of: '世' }));
      expect(error).to.include({ code: 'too-large', connection: 's' });
      expect(error.message).to.contain('100000 bytes');
      await expectToWork(mcp);
    });
  });

  forEach([STDIO, HTTP, MODERN_HTTP], (kind) => {
    it('spares the other calls in flight', async () => {
      const { server, mcp } = await connected(kind, { maxMessageBytes, ...QUICK });
      const { outcome } = await hold(mcp, server, 'bystander');
      expect((await failure(mcp.callTool('big', { bytes: 500_000 }))).code).to.equal('too-large');
      await mcp.callTool('release');
      expect(jsonOf(await outcome).arguments.id).to.equal('bystander');
    });
  });

  forEach([SSE, WS], (kind) => {
    it('fails all calls in flight, since they share the stream', async () => {
      const { server, mcp } = await connected(kind, { maxMessageBytes, ...QUICK });
      const { outcome } = await hold(mcp, server, 'bystander');
      await failure(mcp.callTool('big', { bytes: 500_000 }));
      expect(await outcome).to.include({ code: 'too-large' });
    });
  });

  it('keeps the process of a server that puts the id first', async () => {
    const mcp = open({ connections: { s: faulty() }, maxMessageBytes });
    expect((await failure(mcp.callTool('big'))).code).to.equal('too-large');
    expect(jsonOf(await mcp.callTool('stats')).calls).to.deep.equal({ big: 1, stats: 1 });
  });

  it("holds with a user's own fetch", async () => {
    const { mcp } = await connected(HTTP, { maxMessageBytes, fetch });
    expect((await failure(mcp.callTool('big', { bytes: 500_000 }))).code).to.equal('too-large');
    await expectToWork(mcp);
  });
});
