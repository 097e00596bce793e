import { expect } from 'chai';
import { cleanUp, failure, jsonOf, open } from '../support/servers.js';
import { connected, forEach, HTTP, MODERN_HTTP, serverOf, SSE, WS } from './kinds.js';

const connect = (s) => open({ connections: { s } }).ready();
const redirect = (status, location) => (req, res) =>
  req.url === '/mcp' && !!res.writeHead(status, { location }).end();

describe('a URL', () => {
  afterEach(cleanUp);

  forEach([HTTP, MODERN_HTTP, SSE, WS], (kind) => {
    it('is used as written, with its path and its query', async () => {
      const server = await serverOf(kind);
      const path = `/team/a${new URL(server.url).pathname}?key=k&q=a%20b`;
      await connect({ url: new URL(path, server.url).href });
      const asked = server.requests.map(({ url }) => url);
      expect(new Set(asked.filter((url) => !url.startsWith('/messages')))).to.eql(new Set([path]));
    });
  });

  describe('without a type', () => {
    it('is tried as Streamable HTTP, then as SSE', async () => {
      const { server } = await connected(SSE);
      const methods = server.requests.filter(({ url }) => url === '/sse').map((r) => r.method);
      expect(methods[0]).to.equal('POST');
      expect(methods.at(-1)).to.equal('GET');
    });

    it('fails with the status if it is neither', async () => {
      const server = await serverOf(HTTP);
      server.intercept = (_, res) => !!res.writeHead(404).end('No such page');
      const error = await failure(connect(server.connection));
      expect(error.code).to.equal('connect');
      expect(error.message).to.contain('HTTP 404').and.contain(server.url);
    });

    it('says so if it is a web page', async () => {
      const server = await serverOf(HTTP);
      server.intercept = (_, res) => !!res.writeHead(200, { 'content-type': 'text/html' }).end('<');
      expect((await failure(connect(server.connection))).message).to.contain('text/html');
    });
  });

  describe('with a type', () => {
    it('goes straight to SSE', async () => {
      const { server } = await connected(SSE, { type: 'sse' });
      expect(server.requests[0].method).to.equal('GET');
    });

    it('does not fall back from Streamable HTTP', async () => {
      const server = await serverOf(SSE);
      const error = await failure(connect({ url: server.url, type: 'http' }));
      expect(error.message).to.contain('HTTP 405');
      expect(server.requests.map(({ method }) => method)).not.to.include('GET');
    });
  });

  describe('that redirects', () => {
    it('is followed within its origin', async () => {
      const server = await serverOf(HTTP);
      server.intercept = redirect(307, '/mcp/');
      const mcp = open({ connections: { s: server.connection } });
      expect(jsonOf(await mcp.callTool('echo')).tool).to.equal('echo');
    });

    it('is not followed to another origin, with or without a fetch of our own', async () => {
      const [server, other] = [await serverOf(HTTP), await serverOf(HTTP)];
      server.intercept = redirect(307, other.url);
      for (const settings of [{}, { fetch }]) {
        const error = await failure(connect({ url: server.url, ...settings }));
        expect(error.message).to.contain('redirect');
      }
      expect(other.requests).to.deep.equal([]);
    });

    it('is not followed in a circle', async () => {
      const server = await serverOf(HTTP);
      server.intercept = redirect(307, '/mcp');
      expect((await failure(connect(server.connection))).message).to.contain('HTTP 307');
    });
  });

  it('gets no post when an SSE server names it as an endpoint on another origin', async () => {
    const [server, other] = [await serverOf(SSE), await serverOf(SSE)];
    server.intercept = (_, res) => {
      res.writeHead(200, { 'content-type': 'text/event-stream' });
      res.write(`event: endpoint\ndata: ${other.url}\n\n`);
      return true;
    };
    const error = await failure(connect({ url: server.url, type: 'sse' }));
    expect(error.message).to.contain('another origin');
    expect(other.requests).to.deep.equal([]);
  });
});
