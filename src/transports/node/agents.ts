import type { Dispatcher } from 'undici';
// The package's root takes four times as long to load, and installs a global dispatcher.
// This file is not public, so package.json pins the version.
import Agent from 'undici/lib/dispatcher/agent.js';

/** A hold on a pool of sockets. */
export interface AgentLease {
  readonly agent: Dispatcher;
  /** Later holds get other sockets. */
  retire?(): void;
  release(): Promise<unknown>;
}

/** Deadlines belong to the connection, and a standing stream may be silent for hours. */
const SETTINGS = { headersTimeout: 0, bodyTimeout: 0, keepAliveMaxTimeout: 30_000 };

const shared = new Map<string, { readonly agent: Dispatcher; users: number }>();

/** Sockets of one link's own, for settings that others do not have. */
export function privateAgent(connect: object): AgentLease {
  const agent = new Agent({ ...SETTINGS, connect });
  return { agent, release: () => agent.destroy() };
}

/** The sockets that all links to one origin share. They close with the last of those. */
export async function sharedAgent(origin: string, proxy: URL | undefined): Promise<AgentLease> {
  const ProxyAgent = proxy && (await import('undici')).ProxyAgent;
  const key = `${origin} ${proxy?.href ?? ''}`;
  const entry = shared.get(key) ?? {
    users: 0,
    // Plain HTTP is forwarded, as curl does it, since many proxies tunnel only to port 443.
    agent: ProxyAgent
      ? new ProxyAgent({ uri: proxy.href, proxyTunnel: false, ...SETTINGS })
      : new Agent(SETTINGS),
  };
  shared.set(key, entry);
  entry.users++;
  const retire = () => void (shared.get(key) === entry && shared.delete(key));
  return {
    agent: entry.agent,
    retire,
    async release() {
      if (--entry.users > 0) return;
      retire();
      await entry.agent.destroy();
    },
  };
}
