import { watchConfig, type ConfigOptions } from '../config/index.js';
import { readConfig, toPath } from '../config/loadConfig.js';
import { Reading, type Listed } from '../config/reading.js';
import { serverPrefix, type ClientOptions, type ConnectionMap } from '../index.js';
import type { RemoteConnection, StdioConnection } from '../index.js';
import { milliseconds, pair, type CommandLine } from './commandLine.js';
import { UsageError } from './exit.js';
import { headersOf, inputsOf } from './secretOptions.js';
import type { Io } from './terminal.js';
import { nameSignedInAt, userSignIn } from './userData.js';
import { MAX_TIMER_MS } from '../rx/time.js';

/** The options that a command line gives every command. */
export interface Servers extends ClientOptions {
  readonly connections: ConnectionMap;
}

async function remote(url: string, { flags }: CommandLine, io: Io): Promise<RemoteConnection> {
  const { transport } = flags;
  if (transport !== undefined && transport !== 'http' && transport !== 'sse') {
    throw new UsageError('--transport must be http or sse.');
  }
  const headers = headersOf(flags, io);
  const canSignIn = /^http/i.test(url) && !headers.some(([name]) => /^authorization$/i.test(name));
  return {
    url,
    type: transport,
    headers: Object.fromEntries(headers),
    authProvider: canSignIn ? userSignIn(io, {}, await nameSignedInAt(url, io)) : undefined,
  };
}

function local({ program: [command = '', ...args], flags }: CommandLine, io: Io): StdioConnection {
  const env = (flags.env ?? []).map((text) => {
    if (text.includes('=')) return pair(text, '=', '--env NAME=VALUE');
    const value = io.env[text];
    if (typeof value === 'string') return [text, value] as const;
    throw new UsageError('--env names a variable that is not set. Set it, or write NAME=VALUE.');
  });
  return { command, args, env: Object.fromEntries(env) };
}

function configOptions({ flags }: CommandLine, io: Io): ConfigOptions {
  return {
    env: io.env,
    inputs: Object.fromEntries(inputsOf(flags, io)),
    profiles: flags.profile?.flatMap((names) => names.split(',')),
    skipInvalid: flags.skipInvalid,
    authProvider: (settings) => userSignIn(io, settings),
  };
}

/** A client's options, and the servers of the config file, also those that the options lack. */
interface Named {
  readonly servers: Servers;
  readonly listed: readonly Listed[];
}

async function named(line: CommandLine, io: Io): Promise<Named> {
  const { config } = line.flags;
  if (config !== undefined) {
    const reading = new Reading(configOptions(line, io));
    return { servers: readConfig(reading, toPath(config)), listed: reading.listed };
  }
  const [url] = line.urls;
  const server = url ? await remote(url, line, io) : local(line, io);
  return { servers: { connections: { server } }, listed: [] };
}

/** The servers that a command line names, set up for a command that runs once and ends. */
export async function serversOf(line: CommandLine, io: Io): Promise<Named> {
  const { timeout, prefix } = line.flags;
  const requestTimeoutMs = timeout === undefined ? undefined : milliseconds(timeout, '--timeout');
  const { servers: given, listed } = await named(line, io);
  const servers: Servers = {
    ...given,
    initialized: true,
    reconnect: false,
    // One run waits for every server, so that a slow one cannot change the tools' names.
    startupWaitMs: MAX_TIMER_MS,
    prefixGenerator: prefix ? serverPrefix() : undefined,
    customizers: requestTimeoutMs ? [(_, spec) => ({ ...spec, requestTimeoutMs })] : [],
  };
  return { servers, listed };
}

/** What a command that keeps running changes: it reconnects, and follows the config file. */
export function following(line: CommandLine, io: Io): ClientOptions {
  const { config } = line.flags;
  if (config === undefined) return { reconnect: true };
  const connections = watchConfig(config, configOptions(line, io));
  return { reconnect: true, connections, warnings: [] };
}
