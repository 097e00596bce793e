import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import * as v2 from '@modelcontextprotocol/client';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as Http1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import * as types1 from '@modelcontextprotocol/sdk/types.js';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { onCleanUp, scratchFile } from '../support/servers.js';

export const MODERN = '2026-07-28';
export const TOKEN = 'gateway-token';
const INFO = { name: 'host', version: '1' };
const BIN = resolve('dist/node/cli.js');

const SCHEMAS_1 = {
  'elicitation/create': types1.ElicitRequestSchema,
  'sampling/createMessage': types1.CreateMessageRequestSchema,
  'notifications/message': types1.LoggingMessageNotificationSchema,
  'notifications/progress': types1.ProgressNotificationSchema,
  'notifications/resources/updated': types1.ResourceUpdatedNotificationSchema,
};

const sdk2 = (more) => (capabilities) => ({
  client: new v2.Client(INFO, { capabilities, ...more }),
  Http: v2.StreamableHTTPClientTransport,
  key: (method) => method,
});

/** The hosts, behind one shape. `key` gives what the client's `set…Handler` wants for a method. */
export const HOSTS = {
  'SDK 1.x': (capabilities) => ({
    client: new Client1(INFO, { capabilities }),
    Http: Http1,
    key: (method) => SCHEMAS_1[method],
  }),
  'SDK 2.x, legacy': sdk2({}),
  'SDK 2.x, modern': sdk2({ versionNegotiation: { mode: { pin: MODERN } } }),
};

/** The config entry that starts the built `rxmcp serve` in front of these servers. */
export function gateway(mcpServers, ...flags) {
  const config = scratchFile('mcp.json');
  writeFileSync(config, JSON.stringify({ mcpServers }));
  const env = { RXMCP_HOME: dirname(config), RXMCP_TOKEN: TOKEN };
  return { command: process.execPath, args: [BIN, 'serve', config, ...flags], env };
}

/** Starts an entry's program, which `cleanUp` ends. */
export function launch({ command, args, env }, nodeFlags = []) {
  const child = spawn(command, [...nodeFlags, ...args], {
    env: { PATH: process.env.PATH, ...env },
  });
  const exited = once(child, 'exit');
  child.stdin.on('error', () => {});
  onCleanUp(() => (child.stdin.end(), child.kill(), exited));
  return Object.assign(child, { exited });
}

/** The URL that `rxmcp serve --http` prints. */
export async function urlOf({ stderr }) {
  for await (const line of createInterface(stderr)) {
    const [url] = /http:\S+\/mcp/.exec(line) ?? [];
    if (url) return (stderr.resume(), new URL(url));
  }
  throw new Error('The gateway ended before it listened.');
}

/** Connects a host to an entry's program: on HTTP if that has `--http`, and otherwise on stdio. */
export async function connect({ client, Http }, entry) {
  const child = launch(entry);
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
  const transport = entry.args.includes('--http')
    ? new Http(await urlOf(child), { requestInit })
    : // It frames messages on any two streams, in either direction.
      new StdioServerTransport(child.stdout, child.stdin);
  child.stderr.resume();
  await client.connect(transport);
  onCleanUp(() => client.close());
  return client;
}
