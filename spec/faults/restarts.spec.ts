import { expect } from 'chai';
import { cleanUp, failure, faulty, jsonOf, namesOf, open, until } from '../support/servers.js';
import { serveFaulty } from '../support/servers.js';
import { connected, EVERY, forEach, hold, HTTP, MODERN_HTTP, ranAt } from '../transports/kinds.js';
import { reaches, REMOTE, serverOf, SSE, STATELESS, WS } from '../transports/kinds.js';

describe('a server that dies in a call and comes back', () => {
  forEach(EVERY, (kind) => {
    let server, mcp, echo, outcome, watch;
    const contents = [];
    before(async () => {
      ({ server, mcp } = await connected(kind));
      [echo] = await mcp.tools();
      await mcp.callTool('add_tools', { names: ['short_lived'] });
      await until(async () => (await namesOf(mcp)).includes('short_lived'));
      await mcp.connection('s').setLogLevel('error');
      watch = mcp.async.connection('s').watchResource('test://counter');
      watch.subscribe((read) => contents.push(read.contents[0].text));
      await until(() => contents.length > 0);

      const held = await hold(mcp, server, 'cut off');
      await server.kill();
      outcome = await held.outcome;
      await until(() => mcp.status().s.state === 'reconnecting');
    });
    after(cleanUp);

    it('fails that call with `interrupted`, and keeps the tools listed', async () => {
      expect(outcome).to.include({ code: 'interrupted', connection: 's' });
      expect(await namesOf(mcp)).to.include('echo');
    });

    it('holds a new call, on an old tool object, until it is back', async () => {
      const waiting = echo.call({ id: 'waited' });
      await server.revive();
      expect(jsonOf(await waiting).arguments).to.deep.equal({ id: 'waited' });
      expect(ranAt(server)).to.deep.equal(['cut off', 'waited']);
      expect(mcp.status().s)
        .to.include({ state: 'ready', attempt: 0 })
        .and.not.have.property('error');
    });

    it('has a fresh list, in which an unchanged tool is the same object', async () => {
      expect(await namesOf(mcp)).not.to.include('short_lived');
      expect((await mcp.tools())[0]).to.equal(echo);
    });

    // Without sessions, a legacy server can keep no log level and no subscription.
    if (kind === STATELESS) return;

    it('has its log level again', async () => {
      await mcp.callTool('log', { levels: ['info', 'error'] });
      const levels = () => mcp.events.flatMap((event) => (event.type === 'log' ? event.level : []));
      await until(() => levels().includes('error'));
      expect(levels()).to.deep.equal(['error']);
    });

    it('has its subscription again', async () => {
      await until(() => contents.length > 1);
      await mcp.callTool('bump');
      await until(() => contents.at(-1) === '1');
      expect(contents).to.deep.equal(['0', '0', '1']);
    });
  });
});

describe('a server that restarts between calls', () => {
  afterEach(cleanUp);

  forEach(
    REMOTE.filter((kind) => kind !== STATELESS),
    (kind) => {
      it('is noticed with no call made, and listed anew', async () => {
        const { server, mcp } = await connected(kind);
        await mcp.callTool('add_tools', { names: ['short_lived'] });
        await until(async () => (await namesOf(mcp)).includes('short_lived'));
        await server.kill();
        await server.revive();
        await until(async () => !(await namesOf(mcp)).includes('short_lived'));
        expect(jsonOf(await mcp.callTool('echo')).tool).to.equal('echo');
      });
    },
  );

  for (const transport of ['http', 'sse'] as const) {
    it(`gets a new handshake when it is a process on ${transport} that has crashed`, async () => {
      const { url, port } = await serveFaulty(transport);
      const mcp = open({ connections: { s: { url } } });
      expect(await failure(mcp.callTool('crash'))).to.include({ code: 'interrupted' });
      await serveFaulty(transport, '--port', port);
      const { initialize, calls } = jsonOf(await mcp.callTool('stats'));
      expect({ initialize, calls }).to.deep.equal({ initialize: 1, calls: { stats: 1 } });
    });
  }
});

describe('a server that is not there', () => {
  afterEach(cleanUp);

  forEach([HTTP, MODERN_HTTP, SSE, WS], (kind) => {
    it('joins the catalog when it starts', async () => {
      const server = await serverOf(kind);
      await server.kill();
      const mcp = open({ connections: { s: server.connection } });
      expect(await mcp.tools()).to.deep.equal([]);
      expect(mcp.status().s.state).to.equal('connecting');
      expect(mcp.status().s.error.message).to.contain('ECONNREFUSED');
      expect((await failure(mcp.callTool('echo'))).message).to.contain('"s" (connecting)');

      await server.revive();
      await reaches(mcp, 'ready');
      expect(jsonOf(await mcp.callTool('echo')).tool).to.equal('echo');
    });
  });

  it('lets a waiting call time out, and never sends it afterwards', async () => {
    const { server, mcp } = await connected(HTTP);
    await server.kill();
    await reaches(mcp, 'reconnecting');
    const error = await failure(mcp.callTool('echo', { id: 'late' }, { timeoutMs: 50 }));
    expect(error.code).to.equal('timeout');
    expect(error.message).to.contain('reconnecting');
    await server.revive();
    await mcp.callTool('echo', { id: 'next' });
    expect(ranAt(server)).to.deep.equal(['next']);
  });

  it('stays failed with `reconnect: false`, until reconnect()', async () => {
    const mcp = open({ connections: { s: faulty() }, reconnect: false });
    await failure(mcp.callTool('crash'));
    await reaches(mcp, 'failed');
    expect(await mcp.tools()).to.deep.equal([]);
    await mcp.connection('s').reconnect();
    expect(jsonOf(await mcp.callTool('echo')).tool).to.equal('echo');
  });

  it('keeps backing off while it crashes after each start', async () => {
    const mcp = open({ connections: { s: faulty() }, reconnect: { initialDelayMs: 10 } });
    for (const attempt of [1, 2, 3]) {
      await failure(mcp.callTool('crash'));
      expect(mcp.status().s).to.include({ state: 'reconnecting', attempt });
    }
  });

  it("takes nothing from another server's tools, dead or hanging", async () => {
    const mcp = open({
      connections: {
        dead: faulty('--fault', 'exit-at-start'),
        hanging: faulty('--fault', 'hang-init'),
        s: faulty('--name', 'healthy'),
      },
      startupWaitMs: 100,
    });
    await reaches(mcp, 'ready');
    await until(() => mcp.status().dead.attempt >= 2);
    expect(jsonOf(await mcp.callTool('echo')).server).to.equal('healthy');
    expect(mcp.status().hanging).to.include({ state: 'connecting', attempt: 0 });
    expect(mcp.status().dead.error.message)
      .to.contain('exited with code 1')
      .and.contain('fatal: missing configuration');
  });
});
