import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { cleanUp, scratchFile, serveFaulty, until } from '../support/servers.js';
import { connect, gateway, HOSTS, launch, MODERN, TOKEN, urlOf } from './support.js';

const talker = {
  command: process.execPath,
  args: [fileURLToPath(new URL('talker.mjs', import.meta.url))],
};
const HELLO = {
  protocolVersion: '2025-11-25',
  capabilities: {},
  clientInfo: { name: 'h', version: '1' },
};
const BIG = '9007199254740993';
const message = (id, method, params) =>
  `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${typeof params === 'string' ? params : JSON.stringify(params)}}`;
const flood = (kind, done) => ({
  name: 'talk',
  arguments: { flood: kind, times: 20_000, size: 10_000, done },
  _meta: { progressToken: 1 },
});

/** A host that reads only when it is told to. */
function rawHost(child) {
  const send = (...parts) => child.stdin.write(`${message(...parts)}\n`);
  send(1, 'initialize', HELLO);
  async function replyTo(id) {
    for await (const line of createInterface(child.stdout))
      if (JSON.parse(line).id === id) return line;
  }
  return { send, replyTo };
}

async function post(url, body, headers = {}) {
  const accept = 'application/json, text/event-stream';
  const all = {
    accept,
    'content-type': 'application/json',
    authorization: `Bearer ${TOKEN}`,
    ...headers,
  };
  const [response] = await once(
    request(url, { method: 'POST', headers: all }).end(body),
    'response',
  );
  return response;
}
const session = async (url) => ({
  'mcp-session-id': (await post(url, message(1, 'initialize', HELLO))).resume().headers[
    'mcp-session-id'
  ],
});

/** Flags under which a process's long timers run a thousand times as fast. */
function fastClock() {
  const file = scratchFile('clock.cjs');
  writeFileSync(
    file,
    `let ahead = 0;
    const now = performance.now.bind(performance);
    performance.now = () => now() + ahead;
    for (const name of ['setTimeout', 'setInterval']) {
      const real = globalThis[name];
      globalThis[name] = (run, ms) => ms > 100_000 ? real(() => ((ahead += ms), run()), ms / 1000) : real(run, ms);
    }`,
  );
  return ['--require', file];
}

describe('rxmcp serve as a process', () => {
  afterEach(cleanUp);

  for (const kind of ['progress', 'logs', 'stderr']) {
    it(`survives 200 MB of ${kind} that its host does not read, and ends with its host`, async () => {
      const done = scratchFile('done');
      const child = launch(gateway({ talker }), ['--max-old-space-size=128']);
      const host = rawHost(child);
      host.send(2, 'tools/call', flood(kind, done));
      while (!existsSync(done) && child.exitCode === null && !child.signalCode)
        await until(() => existsSync(done)).catch(() => {});
      expect(await host.replyTo(2)).to.contain('call 1');
      child.stdin.end();
      expect(await child.exited).to.deep.equal([0, null]);
    });
  }

  it('holds a bounded amount for a host on HTTP', async () => {
    const done = scratchFile('done');
    const url = await urlOf(
      launch(gateway({ talker }, '--http', '0'), ['--max-old-space-size=128']),
    );
    const response = await post(
      url,
      message(2, 'tools/call', flood('progress', done)),
      await session(url),
    );
    while (!existsSync(done)) await until(() => existsSync(done)).catch(() => {});
    const body = await text(response);
    expect(body.slice(-200)).to.contain('call 1');
    expect(body.length).to.be.below(20e6);
  });

  it('lets a silent call take longer than the usual timeout, and keeps its server awake', async () => {
    const host = rawHost(launch(gateway({ talker }), fastClock()));
    host.send(2, 'tools/call', { name: 'talk', arguments: { ms: 21_000 } });
    expect(await host.replyTo(2)).to.contain('call 1');
    await new Promise((resolve) => setTimeout(resolve, 1500));
    host.send(3, 'tools/call', { name: 'talk', arguments: {} });
    expect(await host.replyTo(3)).to.contain('call 2');
  });

  it('tells the host why a server stays down', async () => {
    const web = await serveFaulty('http');
    const host = rawHost(launch(gateway({ web: { url: web.url } })));
    host.send(2, 'tools/list', {});
    await host.replyTo(2);
    await web.kill();
    // The first call may meet a socket that has not yet been seen to close.
    let id = 2;
    const reply = await until(async () => {
      host.send(++id, 'tools/call', { name: 'echo', arguments: {} });
      return /The server is down.*/.exec(await host.replyTo(id))?.[0];
    });
    expect(reply).to.contain('not run').and.contain('"isError":true');
  });

  it('keeps a timeout that the user has set', async () => {
    const host = rawHost(launch(gateway({ talker }, '--timeout', '3')));
    host.send(2, 'tools/call', { name: 'talk', arguments: { ms: 60_000 } });
    expect(await host.replyTo(2)).to.contain('within 3000 ms');
  });

  it('keeps the digits of large integers', async () => {
    const params = (meta = '') =>
      `{"name":"raw","arguments":{"id":${BIG},"ids":[-${BIG}],"text":"${BIG}"}${meta}}`;
    const expected = `"structuredContent":{"id":${BIG},"ids":[-${BIG}],"text":"${BIG}"}`;
    const host = rawHost(launch(gateway({ talker })));
    host.send(2, 'tools/call', params());
    expect(await host.replyTo(2)).to.contain(expected);

    const url = await urlOf(launch(gateway({ talker }, '--http', '0')));
    expect(
      await text(await post(url, message(2, 'tools/call', params()), await session(url))),
    ).to.contain(expected);
    const key = 'io.modelcontextprotocol/';
    const meta = `,"_meta":{"${key}protocolVersion":"${MODERN}","${key}clientCapabilities":{}}`;
    const headers = {
      'mcp-protocol-version': MODERN,
      'mcp-method': 'tools/call',
      'mcp-name': 'raw',
    };
    expect(await text(await post(url, message(2, 'tools/call', params(meta)), headers))).to.contain(
      expected,
    );
  });

  it('answers a line that is too long, and goes on', async () => {
    const host = rawHost(launch(gateway({ talker })));
    host.send(2, 'tools/call', { name: 'talk', arguments: { text: 'x'.repeat(65 * 2 ** 20) } });
    expect(await host.replyTo(2)).to.contain('over 64 MiB');
    host.send(3, 'tools/call', { name: 'talk', arguments: {} });
    expect(await host.replyTo(3)).to.contain('call 1');
  });

  describe('with --http', () => {
    it('wants its token, its own name as Host, and no foreign Origin', async () => {
      const url = await urlOf(launch(gateway({}, '--http', '0')));
      const status = async (headers, body = message(1, 'initialize', HELLO)) =>
        (await post(url, body, headers)).resume().statusCode;
      expect(url.hostname).to.equal('127.0.0.1');
      expect(await status({})).to.equal(200);
      expect(await status({ authorization: '' })).to.equal(401);
      expect(await status({ authorization: `Bearer ${TOKEN}x` })).to.equal(401);
      expect(await status({ host: 'rebound.example' })).to.equal(403);
      expect(await status({ origin: 'https://page.example' })).to.equal(403);
      expect(await status({ origin: 'null' })).to.equal(403);
      expect(await status({}, '{')).to.equal(400);
      expect(await status({ 'mcp-session-id': 'gone' }, message(2, 'ping', {}))).to.equal(404);
    });

    it('makes and prints a token if it is given none, and ends on SIGTERM with a stream open', async () => {
      const entry = gateway({}, '--http', '0');
      const child = launch({ ...entry, env: { ...entry.env, RXMCP_TOKEN: '' } });
      let said = '';
      child.stderr.on('data', (chunk) => (said += chunk));
      const [, url, authorization] = await until(() =>
        /(http:\S+)[^]*Authorization: (Bearer \S{40,})\n/.exec(said),
      );
      const { client, Http } = HOSTS['SDK 2.x, modern']({});
      await client.connect(new Http(new URL(url), { requestInit: { headers: { authorization } } }));
      await client.listen({ toolsListChanged: true });
      child.kill();
      expect(await child.exited).to.deep.equal([143, null]);
      await client.close();
    });

    it('says so if its port is taken', async () => {
      const { port } = await urlOf(launch(gateway({}, '--http', '0')));
      const second = launch(gateway({}, '--http', port));
      expect(await text(second.stderr)).to.contain(`Port ${port} cannot be used (EADDRINUSE)`);
      expect(await second.exited).to.deep.equal([2, null]);
    });

    for (const kind of Object.keys(HOSTS)) {
      it(`tells ${kind} of a new server`, async () => {
        const entry = gateway({}, '--http', '0');
        const client = await connect(HOSTS[kind]({}), entry);
        const heard = [];
        client.fallbackNotificationHandler = async ({ method }) => void heard.push(method);
        if (kind.endsWith('modern')) await client.listen({ toolsListChanged: true });
        await client.listTools();
        writeFileSync(entry.args[2], JSON.stringify({ mcpServers: { talker } }));
        await until(() => heard.includes('notifications/tools/list_changed'));
      });
    }
  });

  it('starts no server for a host that lists everything, once it knows that the server has only tools', async () => {
    const starts = scratchFile('starts');
    const note = `data:text/javascript,import fs from 'node:fs';fs.appendFileSync(${JSON.stringify(starts)},'x')`;
    const entry = gateway({ talker: { ...talker, args: ['--import', note, ...talker.args] } });
    for (const run of ['first', 'second']) {
      const client = await connect(HOSTS['SDK 1.x']({ elicitation: {} }), entry);
      await client.setLoggingLevel('info');
      await Promise.all([
        client.listResources(),
        client.listResourceTemplates(),
        client.listPrompts(),
      ]);
      expect((await client.listTools()).tools, run).to.have.length(2);
      await until(() => readdirSync(entry.env.RXMCP_HOME).length > 2);
    }
    expect(readFileSync(starts, 'utf8')).to.equal('x');
  });
});
