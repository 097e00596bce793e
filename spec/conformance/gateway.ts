// What the suite's server scenarios run against: the scenario server itself, or the gateway in front of it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const SERVER = fileURLToPath(new URL('scenarioServer.mjs', import.meta.url));
const MAIN = fileURLToPath(new URL('../../src/cli/main.ts', import.meta.url));
const TOKEN = 'conformance';

/** Starts a program that prints its URL on stderr. */
async function listening(args: string[], env = {}) {
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env } });
  const exited = once(child, 'exit');
  const stop = () => (child.kill(), exited);
  for await (const line of createInterface(child.stderr)) {
    const [url] = /http:\S+\/mcp/.exec(line) ?? [];
    if (url) return (child.stderr.resume(), { url, stop });
  }
  throw new Error(`${args.join(' ')} ended before it listened.`);
}

/** The suite has no way to send a token, and reads a template under the server's own URI. All else passes as it is, `Host` too. */
async function relayTo(url: string) {
  const rename = (words: string) => words.replaceAll('test://template/', 'server+$&');
  const relay = createServer(async (incoming, outgoing) => {
    const body = rename(await text(incoming));
    const { 'content-length': _, ...headers } = JSON.parse(
      rename(JSON.stringify(incoming.headers)),
    );
    const onward = request(url, {
      method: incoming.method,
      headers: { ...headers, authorization: `Bearer ${TOKEN}` },
    });
    onward.on('response', (reply) => {
      outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.on('error', () => outgoing.destroy()).pipe(outgoing);
    });
    onward.on('error', () => outgoing.destroy()).end(body);
    outgoing.on('close', () => onward.destroy());
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  return relay;
}

export const direct = () => listening([SERVER, 'http']);

/** `rxmcp serve --http`, with the scenario server behind it on stdio in the era of `revision`. */
export async function throughGateway(revision: string) {
  const home = mkdtempSync(join(tmpdir(), 'rxmcp-'));
  const config = join(home, 'mcp.json');
  const server = {
    command: process.execPath,
    args: [SERVER, revision < '2026' ? 'legacy' : 'modern'],
  };
  writeFileSync(config, JSON.stringify({ mcpServers: { server } }));
  const env = { RXMCP_HOME: home, RXMCP_TOKEN: TOKEN };
  const gateway = await listening(['--import', 'tsx', MAIN, 'serve', config, '--http', '0'], env);
  const relay = await relayTo(gateway.url);
  return {
    url: `http://127.0.0.1:${relay.address().port}/mcp`,
    async stop() {
      relay.close().closeAllConnections();
      await gateway.stop();
      rmSync(home, { recursive: true });
    },
  };
}
