import { expect } from 'chai';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { inspect } from 'node:util';
import { cleanUp, failure, jsonOf, onCleanUp } from '../support/servers.js';
import { connected, forEach, HTTP, MODERN_HTTP, SSE, WS } from './kinds.js';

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

describe('a proxy that the environment names', () => {
  afterEach(cleanUp);

  forEach([HTTP, MODERN_HTTP, SSE, WS], (kind) => {
    it('carries the connection', async () => {
      const proxy = await startProxy();
      setProxyVariables({ HTTP_PROXY: `http://${proxy.host}` });
      const { server, mcp } = await connected(kind);
      expect(jsonOf(await mcp.callTool('progress')).tool).to.equal('progress');
      expect(new Set(proxy.targets)).to.deep.equal(new Set([new URL(server.url).host]));
    });

    it('is passed by for a host in NO_PROXY', async () => {
      const proxy = await startProxy();
      setProxyVariables({ http_proxy: `http://${proxy.host}`, NO_PROXY: '127.0.0.1' });
      await connected(kind);
      expect(proxy.targets).to.deep.equal([]);
    });
  });

  it('gets the login in its URL', async () => {
    const proxy = await startProxy('ann:open-sesame');
    setProxyVariables({ HTTP_PROXY: `http://ann:open-sesame@${proxy.host}` });
    const { server } = await connected(HTTP);
    expect(proxy.targets).to.include(new URL(server.url).host);
  });

  it('is named in the error when it refuses, without its password', async () => {
    const proxy = await startProxy('ann:open-sesame');
    setProxyVariables({ HTTP_PROXY: `http://ann:wrong-password@${proxy.host}` });
    const error = await failure(connected(HTTP));
    expect(error.message).to.match(/proxy/i).and.contain('407');
    expect(inspect(error, { depth: 9 })).not.to.contain('wrong-password');
  });
});
