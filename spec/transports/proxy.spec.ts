import { expect } from 'chai';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { inspect } from 'node:util';
import { proxyOf } from '../../src/transports/node/proxy.js';
import { cleanUp, failure, jsonOf, onCleanUp, open } from '../support/servers.js';
import { connected, forEach, HTTP, MODERN_HTTP, serverOf, SSE, WS } from './kinds.js';

const VARIABLES = /^(?:npm_config_)?(?:https?|wss?|all|no)_?proxy$/i;

/** Replaces all proxy variables until `cleanUp`. */
function setProxyVariables(values: Record<string, string>) {
  const before = Object.entries(process.env).filter(([name]) => VARIABLES.test(name));
  for (const [name] of before) delete process.env[name];
  Object.assign(process.env, values);
  onCleanUp(() => {
    for (const name of Object.keys(values)) delete process.env[name];
    Object.assign(process.env, Object.fromEntries(before));
  });
}

/** A proxy that forwards requests and opens tunnels, to loopback ports only. */
async function startProxy(login?: string) {
  const targets: string[] = [];
  const admits = ({ headers }) =>
    !login || headers['proxy-authorization'] === `Basic ${btoa(login)}`;
  const proxy = createServer((req, res) => {
    if (!admits(req)) return res.writeHead(407).end();
    const { host, port, pathname, search } = new URL(req.url);
    targets.push(host);
    const { method } = req;
    const { 'proxy-authorization': _, ...headers } = req.headers;
    const onward = request({ host: '127.0.0.1', port, path: pathname + search, method, headers });
    onward.on('response', (answer) => {
      res.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.pipe(res);
    });
    res.on('close', () => onward.destroy());
    req.pipe(onward.on('error', () => res.destroy()));
  });
  proxy.on('connect', (req, near) => {
    if (!admits(req)) return near.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    targets.push(req.url);
    const far = connect(Number(req.url.split(':')[1]), '127.0.0.1');
    near.write('HTTP/1.1 200 OK\r\n\r\n');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from
        .on('error', () => {})
        .on('close', () => to.destroy())
        .pipe(to);
    }
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onCleanUp(() => proxy.close().closeAllConnections());
  return { host: `127.0.0.1:${proxy.address().port}`, targets };
}

/** A server, and a client that knows it by a name which only the proxy can reach. */
async function behindProxy(kind) {
  const url = new URL((await serverOf(kind)).url);
  url.hostname = 'mcp.invalid';
  const mcp = open({ connections: { s: { url } } });
  await mcp.ready();
  return { mcp, host: url.host };
}

describe('a proxy that the environment names', () => {
  afterEach(cleanUp);

  forEach([HTTP, MODERN_HTTP, SSE, WS], (kind) => {
    it('carries the connection', async () => {
      const proxy = await startProxy();
      setProxyVariables({ HTTP_PROXY: `http://${proxy.host}` });
      const { mcp, host } = await behindProxy(kind);
      expect(jsonOf(await mcp.callTool('progress')).tool).to.equal('progress');
      expect(new Set(proxy.targets)).to.deep.equal(new Set([host]));
    });

    it('is passed by for a server on this machine', async () => {
      const proxy = await startProxy();
      setProxyVariables({ http_proxy: `http://${proxy.host}` });
      await connected(kind);
      expect(proxy.targets).to.deep.equal([]);
    });
  });

  it('is passed by for each spelling of this machine, and for a host in NO_PROXY', () => {
    setProxyVariables({ ALL_PROXY: 'http://127.0.0.1:1', NO_PROXY: 'inside.invalid' });
    const isProxied = (name) =>
      proxyOf(new URL(`https://${name}`), {}, { secrets: { note() {} } }) !== undefined;
    const direct = `localhost LOCALHOST. app.localhost 127.1 127.8.9.10 0.0.0.0 [::] [0::1]
      [::ffff:127.0.0.1] inside.invalid`.split(/\s+/);
    const proxied = ['localhost.invalid', 'notlocalhost', '127.0.0.1.invalid', '[::2]', '[::11]'];
    expect([...direct, ...proxied].filter(isProxied)).to.deep.equal(proxied);
  });

  it("is passed by for this machine when it is undici's global dispatcher too", async () => {
    const proxy = await startProxy();
    setProxyVariables({ HTTP_PROXY: `http://${proxy.host}` });
    const { EnvHttpProxyAgent, getGlobalDispatcher, setGlobalDispatcher } = await import('undici');
    const before = getGlobalDispatcher();
    onCleanUp(() => setGlobalDispatcher(before));
    setGlobalDispatcher(new EnvHttpProxyAgent());
    await connected(HTTP);
    expect(proxy.targets).to.deep.equal([]);
  });

  it('gets the login in its URL', async () => {
    const proxy = await startProxy('ann:open-sesame');
    setProxyVariables({ HTTP_PROXY: `http://ann:open-sesame@${proxy.host}` });
    const { host } = await behindProxy(HTTP);
    expect(proxy.targets).to.include(host);
  });

  it('is named in the error when it refuses, without its password', async () => {
    const proxy = await startProxy('ann:open-sesame');
    setProxyVariables({ HTTP_PROXY: `http://ann:wrong-password@${proxy.host}` });
    const error = await failure(behindProxy(HTTP));
    expect(error.message).to.match(/proxy/i).and.contain('407');
    expect(inspect(error, { depth: 9 })).not.to.contain('wrong-password');
  });
});
