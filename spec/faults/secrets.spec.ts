import { expect } from 'chai';
import { inspect } from 'node:util';
import { cleanUp, failure, open, quirky, scratchFile, until } from '../support/servers.js';
import { connected, forEach, HTTP, MODERN_HTTP, serverOf, SSE, WS } from '../transports/kinds.js';

// Each secret holds this, whichever way a server encodes the rest.
const MARK = 'hunter2';
const headers = { Authorization: `Bearer ${MARK}-header`, 'X-Tenant': `${MARK}-tenant` };
const QUERY = `?key=${MARK}%2Fquery%20a`;

/** Looks through errors, with their causes and hidden properties, and through all events and states. */
function expectNoSecret(mcp, ...errors) {
  const limits = { depth: 20, maxArrayLength: null, maxStringLength: null };
  const all = inspect([errors, mcp.events, mcp.status()], { ...limits, showHidden: true });
  expect(all.split('\n').filter((line) => line.includes(MARK))).to.deep.equal([]);
}

const quoting = (status) => (req, res) => (
  res.writeHead(status).end(`${req.url} ${req.headers.authorization} ${req.headers['x-tenant']}`),
  true
);

describe('secrets are in no error, cause or event', () => {
  afterEach(cleanUp);

  forEach([HTTP, SSE, WS], (kind) => {
    it('when the server is down', async () => {
      const server = await serverOf(kind);
      await server.kill();
      const url = server.url.replace('//', `//ann:${MARK}-password@`) + QUERY;
      const mcp = open({
        connections: { own: { url, headers }, ...(kind !== WS && { s: { url, headers, fetch } }) },
      });
      await mcp.tools();
      expectNoSecret(mcp, await failure(mcp.ready()));
    });

    for (const status of [401, 404, 500]) {
      it(`when a ${status} quotes the request`, async () => {
        const server = await serverOf(kind);
        server.intercept = quoting(status);
        const mcp = open({ connections: { s: { url: server.url + QUERY, headers } } });
        const error = await failure(mcp.ready());
        expect(error.message).to.contain(status);
        expectNoSecret(mcp, error);
      });
    }
  });

  forEach([HTTP, MODERN_HTTP, WS], (kind) => {
    it("when the server's errors and logs quote them", async () => {
      const { mcp } = await connected(kind, { headers });
      const error = await failure(mcp.callTool('reject', { message: `bad ${MARK}-header` }));
      expect(error.message).to.contain('bad ***');
      await mcp.callTool('log', { levels: ['error'], data: { seen: [headers['X-Tenant']] } });
      await until(() => mcp.events.some(({ type }) => type === 'log'));
      expectNoSecret(mcp, error);
    });
  });

  it('when they were made for one call, or by an authProvider', async () => {
    const perCall = (context) => ({ 'X-Tenant': context?.exchange.tenant });
    const authProvider = { token: async () => `${MARK}-token` };
    const { server, mcp } = await connected(HTTP, { headers: perCall, authProvider });
    server.intercept = quoting(500);
    const context = { exchange: { tenant: `${MARK}-tenant` } };
    expectNoSecret(mcp, await failure(mcp.callTool('echo', {}, { context })));
  });

  it("when a user's own fetch throws the whole request", async () => {
    const server = await serverOf(HTTP);
    const fetch = (url, init) => Promise.reject(Object.assign(new Error(`${url}`), { init }));
    const mcp = open({ connections: { s: { url: server.url + QUERY, headers, fetch } } });
    expectNoSecret(mcp, await failure(mcp.ready()));
  });

  const VALUES = { plain: `${MARK}-env`, 'that JSON escapes': `${MARK}"\\env` };
  for (const [what, SECRET] of Object.entries(VALUES)) {
    it(`when a child prints a value ${what} on stdout and stderr`, async () => {
      const mcp = open({ connections: { s: { ...quirky('leak'), env: { SECRET } } } });
      const error = await failure(mcp.callTool('crash'));
      expect(error.message).to.contain('exited with code 3').and.contain('using ***');
      expectNoSecret(mcp, error);
    });
  }

  it('when a child cannot be started', async () => {
    const s = { command: scratchFile('missing'), args: [`--key=${MARK}`], env: { KEY: MARK } };
    const mcp = open({ connections: { s } });
    expectNoSecret(mcp, await failure(mcp.ready()));
  });
});
