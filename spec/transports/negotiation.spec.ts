import { expect } from 'chai';
import { cleanUp, failure, jsonOf, open, pidFile, quirky, serve } from '../support/servers.js';
import { until, warningsOf } from '../support/servers.js';
import { connected, forEach, HTTP, MODERN_HTTP, MODERN_STDIO, MODERN_WS } from './kinds.js';
import { serverOf, SSE, STATELESS, titleOf, VERSIONS, WS } from './kinds.js';

const versionOf = async (mcp) =>
  (await mcp.connection('s').info()).initializeResult.protocolVersion;
const methodsAt = ({ requests }) => requests.flatMap(({ body }) => body?.method ?? []);

/** Connects at the first attempt, and gives the version. */
async function connect(connection) {
  const mcp = open({ connections: { s: connection } });
  await mcp.ready();
  expect(jsonOf(await mcp.callTool('echo')).tool).to.equal('echo');
  expect(warningsOf(mcp)).to.deep.equal([]);
  return versionOf(mcp);
}

describe('finding out the protocol era', () => {
  afterEach(cleanUp);

  describe('of a legacy stdio server', () => {
    const STARTS = {
      'ignore-probe': 1,
      'parse-error-on-probe': 1,
      'invalid-params-on-probe': 1,
      'empty-result-on-probe': 1,
      'exit-on-probe': 2,
    };
    for (const [quirk, starts] of Object.entries(STARTS)) {
      it(`connects despite ${quirk}, in ${starts === 1 ? 'one process' : 'a second process'}`, async () => {
        const pids = pidFile();
        expect(await connect(quirky(quirk, ...pids.args))).to.equal(VERSIONS.legacy);
        expect(pids.all()).to.have.length(starts);
      });
    }

    it('connects again to a server that exits on every probe', async () => {
      const mcp = open({ connections: { s: quirky('exit-on-probe') } });
      await mcp.ready();
      await mcp.connection('s').reconnect();
      expect(await versionOf(mcp)).to.equal(VERSIONS.legacy);
    });
  });

  describe('of a legacy HTTP server', () => {
    const ANSWERS = {
      'a bare 400': (res) => res.writeHead(400).end(),
      'a 404': (res) => res.writeHead(404).end(),
      'a 500': (res) => res.writeHead(500).end('Internal Server Error'),
      'a 202': (res) => res.writeHead(202).end(),
      'a page': (res) => res.writeHead(200, { 'content-type': 'text/html' }).end('<p>Hello'),
      'a broken socket': (res) => res.destroy(),
    };
    for (const [what, answer] of Object.entries(ANSWERS)) {
      it(`connects when the probe gets ${what}`, async () => {
        const server = await serverOf(HTTP);
        server.intercept = (_, res, body) => body?.method === 'server/discover' && !!answer(res);
        expect(await connect(server.connection)).to.equal(VERSIONS.legacy);
      });
    }

    it('connects over SSE when the probe is ignored', async () => {
      const { url } = await serve('quirky.mjs', 'ignore-probe', '--transport', 'sse');
      expect(await connect({ url })).to.equal(VERSIONS.legacy);
    });
  });

  it('waits for a modern server that is slow to start, and starts it once', async () => {
    const server = await serverOf({ ...MODERN_STDIO, 'start-ms': 500 });
    expect(await connect(server.connection)).to.equal(VERSIONS.modern);
    expect(server.noted('start')).to.have.length(1);
  });

  it('is not led to legacy by a credential that was refused at first', async () => {
    const server = await serverOf({ ...MODERN_HTTP, era: 'both' });
    server.intercept = (_, res) => !!res.writeHead(401).end();
    const mcp = open({ connections: { s: server.connection } });
    await failure(mcp.ready());
    server.intercept = undefined;
    await mcp.connection('s').reconnect();
    expect(await versionOf(mcp)).to.equal(VERSIONS.modern);
  });

  describe('of a server that is replaced without a gap', () => {
    /** Connects to one kind of server, and then lets another take over its address. */
    async function replaced(before, after) {
      const { server, mcp } = await connected(before);
      const { life } = await serverOf(after);
      server.intercept = async (req, res, body) => (await life.route(req, res, body), true);
      return { server, mcp };
    }

    for (const [before, after] of [
      [HTTP, MODERN_HTTP],
      [STATELESS, MODERN_HTTP],
      [MODERN_HTTP, HTTP],
    ]) {
      it(`is found out by the next call: from ${titleOf(before)} to ${titleOf(after)}`, async () => {
        const { mcp } = await replaced(before, after);
        expect(jsonOf(await mcp.callTool('echo')).tool).to.equal('echo');
        expect(await versionOf(mcp)).to.equal(VERSIONS[after.era ?? 'legacy']);
      });
    }

    it('is found out when its standing stream is no longer offered', async () => {
      const { server, mcp } = await replaced(HTTP, { ...MODERN_HTTP, era: 'both' });
      for (const socket of server.life.sockets) socket.destroy();
      await until(async () => (await versionOf(mcp)) === VERSIONS.modern);
    });
  });

  describe('when `protocol` is pinned', () => {
    forEach([MODERN_HTTP, MODERN_WS], (modern) => {
      for (const protocol of ['legacy', 'modern']) {
        it(`speaks ${protocol} to a server of both eras`, async () => {
          const { connection } = await serverOf({ ...modern, era: 'both' });
          expect(await connect({ ...connection, protocol })).to.equal(VERSIONS[protocol]);
        });
      }

      it('fails as legacy, and says what the server speaks', async () => {
        const error = await failure(connected(modern, { protocol: 'legacy' }));
        expect(error.code).to.equal('connect');
        expect(error.message).to.match(/protocol version/i);
      });
    });

    forEach([HTTP, SSE, WS], (legacy) => {
      it('fails as modern, and names the version', async () => {
        const type = legacy === SSE ? 'sse' : undefined;
        const error = await failure(connected(legacy, { protocol: 'modern', type }));
        expect(error.code).to.equal('connect');
        expect(error.message).to.contain(VERSIONS.modern);
      });
    });

    it('sends no probe as legacy', async () => {
      const { server } = await connected(HTTP, { protocol: 'legacy' });
      expect(methodsAt(server)).to.eql(['initialize', 'notifications/initialized', 'tools/list']);
    });
  });
});
