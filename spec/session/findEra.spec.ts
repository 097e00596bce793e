import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { reach } from '../support/scripted.js';
import { cleanUp, until } from '../support/servers.js';

const onProbe = (answer) => (x) => x.method === 'server/discover' && answer(x);
const versionOf = async (s) => (await s.info()).initializeResult.protocolVersion;

describe('the era of a server', () => {
  afterEach(cleanUp);

  it('is remembered, and the session that the probe opened is ended', async () => {
    const { server, s } = await reach({
      on: onProbe((x) => x.status(400, '', { 'mcp-session-id': 'stray' })),
    });
    await s.reconnect();
    expect(server.of('server/discover')).to.have.length(1);
    const { headers } = await until(() => server.of('DELETE')[0]);
    expect(headers)
      .to.include({ 'mcp-session-id': 'stray' })
      .and.not.have.property('mcp-protocol-version');
  });

  it('is modern if it refuses the probe, but names our version as supported', async () => {
    let refusals = 1;
    const data = { supported: ['2026-07-28'] };
    const { server } = await reach({
      modern: true,
      on: onProbe((x) => refusals-- > 0 && x.error(-32022, 'Unsupported', 400, data)),
    });
    expect(server.of('server/discover')).to.have.length(2);
    expect(server.of('initialize')).to.deep.equal([]);
  });

  it("is not decided by a gateway's failure", async () => {
    let failures = 1;
    const { server, s } = await reach({
      modern: true,
      on: onProbe((x) => failures-- > 0 && x.status(503)),
    });
    expect(await versionOf(s)).to.equal('2026-07-28');
    expect(server.of('initialize')).to.deep.equal([]);
  });

  it('is legacy where a firewall refuses only the probe', async () => {
    const { s } = await reach({ on: onProbe((x) => x.status(403, 'Blocked')) });
    expect(await versionOf(s)).to.equal('2025-11-25');
  });

  it('is decided by no timer on Streamable HTTP, however slow the probe', async () => {
    const on = async (x) => void (x.method === 'server/discover' && (await delay(1500)));
    const { server, s } = await reach({ modern: true, on }, { requestTimeoutMs: 2800 });
    expect(await versionOf(s)).to.equal('2026-07-28');
    expect(server.of('initialize')).to.deep.equal([]);
  });

  it('is legacy at once if the probe gets an error that is not JSON-RPC', async () => {
    const body = '{"error":"unknown method"}';
    const on = onProbe((x) => x.status(200, body, { 'content-type': 'application/json' }));
    const { s } = await reach({ on }, { requestTimeoutMs: 600_000 });
    expect(await versionOf(s)).to.equal('2025-11-25');
  });

  it('is not decided by a timer while the probe is being authorized', async () => {
    let token;
    const authProvider = {
      token: () => token,
      onUnauthorized: () => delay(800).then(() => void (token = 'good')),
    };
    const on = (x) => !x.headers.authorization && x.status(401);
    const { server } = await reach({ modern: true, on }, { authProvider, requestTimeoutMs: 1400 });
    expect(server.of('initialize')).to.deep.equal([]);
  });
});
