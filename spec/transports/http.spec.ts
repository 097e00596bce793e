import { brotliCompressSync, deflateRawSync, gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { BehaviorSubject } from 'rxjs';
import { onCall, reach, scripted, text } from '../support/scripted.js';
import { cleanUp, failure, open, until } from '../support/servers.js';

describe('HTTP as servers and gateways speak it', () => {
  afterEach(cleanUp);

  it('follows a redirect to where the request has been only with a new cookie', async () => {
    const { server, mcp } = await reach({
      on: onCall((x) => x.status(307, '', { location: '/mcp' })),
    });
    await failure(mcp.callTool('t'));
    expect(server.of('tools/call')).to.have.length(1);
    const challenge = { location: '/mcp', 'set-cookie': 'seen=1' };
    server.on = onCall((x) => !x.headers.cookie && x.status(307, '', challenge));
    expect(await mcp.callTool('t')).to.deep.equal(text('done'));
  });

  it('sends a User-Agent, and reads a reply in any coding and under a wrong type', async () => {
    const { server, mcp } = await reach({ on: (x) => !x.headers['user-agent'] && x.status(403) });
    const json = { 'content-type': 'application/json' };
    for (const [headers, encode] of [
      [{ ...json, 'content-encoding': 'gzip' }, gzipSync],
      [{ ...json, 'content-encoding': 'deflate' }, deflateRawSync],
      [{ ...json, 'content-encoding': 'gzip, br' }, (body) => brotliCompressSync(gzipSync(body))],
      [{ 'content-type': 'text/plain' }, String],
      [{}, (body) => `\uFEFFdata: ${body}\n\n`],
    ]) {
      server.on = onCall((x) =>
        x.status(200, encode(JSON.stringify(x.reply(text('read')))), headers),
      );
      expect(await mcp.callTool('t')).to.deep.equal(text('read'));
    }
  });

  it('holds a compressed body to maxMessageBytes', async () => {
    const headers = { 'content-type': 'application/json', 'content-encoding': 'gzip' };
    const on = onCall((x) => x.status(200, gzipSync(' '.repeat(1e6)), headers));
    const { mcp } = await reach({ on }, { maxMessageBytes: 10_000 });
    expect((await failure(mcp.callTool('t'))).code).to.equal('too-large');
  });

  it('frees the socket of a failed call whose body never ends', async () => {
    let open = 0;
    const on = onCall(({ res, body }) => {
      open++;
      res
        .on('close', () => open--)
        .writeHead(body.params.arguments.status)
        .write('<html>');
    });
    const { mcp } = await reach({ on });
    await Promise.all([200, 404, 500].map((status) => failure(mcp.callTool('t', { status }))));
    await until(() => open === 0);
  });

  it("keeps a balancer's cookies for that connection alone", async () => {
    const server = await scripted({
      on: ({ res, headers }) =>
        void res.setHeader('set-cookie', [`lane=${headers['x-who']}`, 'own=theirs']),
    });
    const { url } = server;
    const mcp = open({
      connections: {
        a: { url, headers: { 'x-who': 'a' } },
        b: { url, headers: { 'x-who': 'b', cookie: 'own=mine' } },
        c: { url, headers: () => ({ 'x-who': 'c' }) },
        d: { url, headers: () => ({ 'x-who': 'd' }), cookies: true },
        e: { url, headers: { 'x-who': 'e' }, cookies: false },
      },
    });
    for (const name of 'abcde') await mcp.connection(name).callTool('t');
    expect(server.of('tools/call').map(({ headers }) => headers.cookie)).to.deep.equal([
      'lane=a; own=theirs',
      'own=mine; lane=b',
      'lane=c; own=theirs',
      'lane=d; own=theirs',
      undefined,
    ]);
  });

  for (const [source, settingsOf] of Object.entries({
    'a headers function': (user) => ({
      headers: () => ({ 'x-api-key': user(), 'x-request-id': crypto.randomUUID() }),
    }),
    'a token provider': (user) => ({ authProvider: { token: async () => user() } }),
  })) {
    it(`keeps cookies for each credential of ${source}`, async () => {
      let user = 'ada';
      const on = ({ res }) => void res.setHeader('set-cookie', `login=${user}`);
      const { server, mcp } = await reach(
        { on },
        settingsOf(() => user),
      );
      for (user of ['ada', 'bob', 'ada', 'bob']) await mcp.callTool('t');
      const sent = server.of('tools/call').map(({ headers }) => headers.cookie);
      expect(sent[1]).not.to.equal('login=ada');
      expect(sent.slice(2)).to.deep.equal(['login=ada', 'login=bob']);
    });
  }

  it("masks each user's token, for any number of calls in flight", async () => {
    const held = [];
    const on = onCall((x) => {
      if (held.push(x) === 300)
        for (const each of held)
          each.error(1, `${held[0].headers.authorization} ${each.headers.authorization}`);
    });
    const headers = (context) => ({
      authorization: context && `Bearer made-up-${context.exchange}`,
    });
    const { mcp } = await reach({ on }, { headers });
    const errors = await Promise.all(
      Array.from({ length: 300 }, (_, exchange) =>
        failure(mcp.callTool('t', {}, { context: { exchange } })),
      ),
    );
    expect([...new Set(errors.map(({ cause }) => cause.message))]).to.deep.equal(['*** ***']);
  });

  it('does not reconnect an entry whose URL object is new but equal', async () => {
    const server = await scripted();
    const connections = new BehaviorSubject({ s: { url: new URL(server.url) } });
    const mcp = open({ connections });
    await mcp.ready();
    connections.next({ s: { url: new URL(server.url) } });
    expect(mcp.status().s.state).to.equal('ready');
  });
});
