import { expect } from 'chai';
import { cleanUp, failure, open, quirky } from '../support/servers.js';
import { connected, EVERY, forEach, HTTP, SSE } from '../transports/kinds.js';
import { expectToWork, onCalls, startEvents } from './support.js';

const MIB = 2 ** 20;

/** Writes for as long as the client reads, and counts the bytes. */
async function pour(res, start: string, poured: { bytes: number }) {
  const chunk = Buffer.alloc(MIB, 'x');
  res.write(start);
  while (!res.destroyed) {
    await new Promise((resolve) => res.write(chunk, resolve));
    poured.bytes += MIB;
  }
}

describe('with default settings', () => {
  afterEach(cleanUp);

  forEach([...EVERY, { ...HTTP, json: true }], (kind) => {
    it('32 MiB arrive, 65 MiB are `too-large`, and the next call works', async () => {
      const { mcp } = await connected(kind);
      const { content } = await mcp.callTool('big', { bytes: 32 * MIB });
      expect(content[0].text === 'x'.repeat(32 * MIB)).to.equal(true);
      expect((await failure(mcp.callTool('big', { bytes: 65 * MIB }))).code).to.equal('too-large');
      await expectToWork(mcp);
    });
  });

  describe('a message without end is `too-large`', () => {
    const RESPONSES = {
      'as JSON': (res) => [res.writeHead(200, { 'content-type': 'application/json' }), '{"a":"'],
      'as an event': (res) => [startEvents(res), 'data: '],
    };
    for (const [form, begin] of Object.entries(RESPONSES)) {
      it(`${form}, and little more than the limit is read`, async () => {
        const { server, mcp } = await connected(HTTP);
        const poured = { bytes: 0 };
        server.intercept = onCalls((res) => pour(...begin(res), poured), 1);
        expect((await failure(mcp.callTool('echo'))).code).to.equal('too-large');
        await expectToWork(mcp);
        expect(poured.bytes).to.be.within(60 * MIB, 96 * MIB);
      });
    }

    it('on SSE, and little more than the limit is read', async () => {
      const { server, mcp } = await connected(SSE);
      const [{ res: stream }] = server.life.sessions.values();
      const poured = { bytes: 0 };
      server.intercept = onCalls(
        (res) => (res.writeHead(202).end(), pour(stream, 'data: ', poured)),
        1,
      );
      expect((await failure(mcp.callTool('echo'))).code).to.equal('too-large');
      await expectToWork(mcp);
      expect(poured.bytes).to.be.within(60 * MIB, 96 * MIB);
    });

    it('on stdio, and what is past the limit is not kept', async () => {
      const mcp = open({ connections: { s: quirky('endless-line') } });
      await mcp.ready();
      const before = process.memoryUsage().heapUsed;
      let peak = 0;
      const sampling = setInterval(
        () => (peak = Math.max(peak, process.memoryUsage().heapUsed)),
        5,
      );
      const error = await failure(mcp.callTool('big')).finally(() => clearInterval(sampling));
      expect(error.code).to.equal('too-large');
      expect(peak - before).to.be.below(256 * MIB);
      await expectToWork(mcp);
    });
  });
});

describe('a raised maxMessageBytes', () => {
  afterEach(cleanUp);

  forEach(
    EVERY.filter(({ era }) => !era),
    (kind) => {
      it('is the only limit: 110 MiB arrive', async () => {
        const { mcp } = await connected(kind, {
          maxMessageBytes: 128 * MIB,
          requestTimeoutMs: 60_000,
        });
        const { content } = await mcp.callTool('big', { bytes: 110 * MIB });
        expect(content[0].text.length).to.equal(110 * MIB);
      });
    },
  );
});
