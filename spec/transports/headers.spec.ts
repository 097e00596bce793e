import { expect } from 'chai';
import { cleanUp, failure, jsonOf, open } from '../support/servers.js';
import { connected, forEach, HTTP, OVER_HTTP, REMOTE, serverOf, WS } from './kinds.js';

const credentialsAt = ({ requests }) => requests.map(({ headers }) => headers.authorization);
const callsAt = ({ requests }) => requests.filter(({ body }) => body?.method === 'tools/call');

describe('headers', () => {
  afterEach(cleanUp);

  describe('as a map', () => {
    forEach(REMOTE, (kind) => {
      it("go with each of that connection's requests, and with no other's", async () => {
        const [own, other] = [await serverOf(kind), await serverOf(kind)];
        const headers = { Authorization: 'Bearer t' };
        const mcp = open({ connections: { a: { url: own.url, headers }, b: other.connection } });
        await Promise.all(['a', 'b'].map((name) => mcp.connection(name).callTool('echo')));
        await mcp.close();

        expect(new Set(credentialsAt(own))).to.deep.equal(new Set(['Bearer t']));
        expect(new Set(credentialsAt(other))).to.deep.equal(new Set([undefined]));
        if (kind === HTTP) {
          expect(own.requests.map(({ method }) => method)).to.include.members(['GET', 'DELETE']);
        }
      });
    });
  });

  describe('as a function', () => {
    forEach(OVER_HTTP, (kind) => {
      it("are made for each request, from its own call's context", async () => {
        const headers = async (context) => ({
          Authorization: `Bearer ${context?.exchange.user ?? 'service'}`,
        });
        const { server, mcp } = await connected(kind, { headers });
        expect(new Set(credentialsAt(server))).to.deep.equal(new Set(['Bearer service']));

        const users = ['ann', 'bob', 'cy'];
        await Promise.all(
          users.map((id) => mcp.callTool('echo', { id }, { context: { exchange: { user: id } } })),
        );
        expect(callsAt(server)).to.have.length(3);
        for (const { headers, body } of callsAt(server)) {
          expect(headers.authorization).to.equal(`Bearer ${body.params.arguments.id}`);
          expect(body.params._meta).not.to.have.property('exchange');
          expect(Object.keys(headers).join()).not.to.contain('rxmcp');
        }
      });
    });

    it('are made anew for each WebSocket', async () => {
      let count = 0;
      const headers = () => ({ Authorization: `Bearer ${++count}` });
      const { server, mcp } = await connected(WS, { headers });
      await mcp.connection('s').reconnect();
      expect(credentialsAt(server)).to.deep.equal(['Bearer 1', 'Bearer 2']);
    });

    const BAD = {
      throws: () => Promise.reject(new Error('the vault is locked')),
      'gives a line break': () => ({ 'X-User': 'ann\r\nX-Admin: 1' }),
    };
    for (const [what, make] of Object.entries(BAD)) {
      it(`fail only the call for which it ${what}`, async () => {
        const headers = (context) => (context ? make() : {});
        const { server, mcp } = await connected(HTTP, { headers });
        const error = await failure(mcp.callTool('echo', {}, { context: { user: 1 } }));
        expect(error.code).to.equal('config');
        expect(callsAt(server)).to.deep.equal([]);
        expect(jsonOf(await mcp.callTool('echo')).tool).to.equal('echo');
      });
    }
  });

  it("carry a URL's user and password", async () => {
    const server = await serverOf(HTTP);
    const url = server.url.replace('//', '//ann:p%40ss@');
    await open({ connections: { s: { url } } }).ready();
    expect(new Set(credentialsAt(server))).to.deep.equal(new Set([`Basic ${btoa('ann:p@ss')}`]));
  });
});
