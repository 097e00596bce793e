import { expect } from 'chai';
import { setTimeout as delay } from 'node:timers/promises';
import { cleanUp, failure, faulty, jsonOf, namesOf, open, quirky } from '../support/servers.js';
import { serve, serveFaulty } from '../support/servers.js';
import {
  connected,
  forEach,
  HTTP,
  MODERN_HTTP,
  MODERN_STDIO,
  reaches,
} from '../transports/kinds.js';
import { serverOf, STDIO, VERSIONS } from '../transports/kinds.js';
import { expectToWork } from './support.js';

const versionOf = async (mcp) =>
  (await mcp.connection('s').info()).initializeResult.protocolVersion;

describe('a slow server, with default settings', () => {
  afterEach(cleanUp);

  forEach([STDIO, MODERN_STDIO, { ...MODERN_STDIO, era: 'both' }], (kind) => {
    it('connects in one process when it starts after the probe is given up', async () => {
      const { server, mcp } = await connected({ ...kind, 'start-ms': 3500 });
      await expectToWork(mcp);
      expect(server.noted('start')).to.have.length(1);
      if (kind.era !== 'both')
        expect(await versionOf(mcp)).to.equal(VERSIONS[kind.era ?? 'legacy']);
    });
  });

  it('connects as modern over HTTP when its first answer comes after the probe is given up', async () => {
    const server = await serverOf(MODERN_HTTP);
    const awake = delay(3500);
    server.intercept = () => awake;
    const mcp = open({ connections: { s: server.connection } });
    await mcp.ready();
    expect(await versionOf(mcp)).to.equal(VERSIONS.modern);
  });

  it('connects when it answers nothing at all before `initialize`', async () => {
    const { url } = await serve('quirky.mjs', 'deaf-until-initialize', '--transport', 'http');
    await open({ connections: { stdio: quirky('deaf-until-initialize'), http: { url } } }).ready();
  });

  it('connects at the second attempt when the probe has hung it', async () => {
    const mcp = open({ connections: { s: quirky('hang-after-probe') }, requestTimeoutMs: 2000 });
    expect((await failure(mcp.ready())).code).to.equal('timeout');
    await reaches(mcp, 'ready');
  });

  it('may take 6 s for its handshake, or for its list', async () => {
    const connections = { a: faulty('--fault', 'slow-init=6000'), b: quirky('slow-list', '6000') };
    const mcp = open({ connections });
    await mcp.ready();
    expect(await namesOf(mcp)).to.include.members(['echo', 'alt_1_echo']);
  });

  it('holds the first catalog back for a while only, when it hangs', async () => {
    const mcp = open({ connections: { hanging: faulty('--fault', 'hang-init'), s: faulty() } });
    await expectToWork(mcp);
    expect(mcp.status().hanging.state).to.equal('connecting');
  });

  for (const transport of ['http', 'sse'] as const) {
    it(`is asked again after its Retry-After, on ${transport}`, async () => {
      const { url } = await serveFaulty(transport, '--fault', '429-once');
      const mcp = open({ connections: { s: { url } } });
      await expectToWork(mcp);
      expect(jsonOf(await mcp.callTool('stats')).calls).to.deep.equal({ echo: 1, stats: 1 });
    });
  }
});

describe('progress', () => {
  afterEach(cleanUp);

  forEach([STDIO, HTTP, MODERN_HTTP], (kind) => {
    it('keeps a call alive past its timeout, but not past maxCallMs', async () => {
      const { mcp } = await connected(kind, { maxCallMs: 3000 });
      const run = (steps) => mcp.callTool('progress', { steps, delayMs: 50 }, { timeoutMs: 600 });
      const [short, endless] = await Promise.all([run(20), failure(run(10_000))]);
      expect(jsonOf(short).arguments.steps).to.equal(20);
      expect(endless.code).to.equal('timeout');
      expect(endless.message).to.contain('maxCallMs');
    });
  });
});
