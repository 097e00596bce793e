// The MCP side of the backend: a client for each user, on the servers that they have added.
import { concatMap, fromEventPattern, map, startWith } from 'rxjs';
import { createClientPool, createSyncClient, onElicitation, publicAddress } from 'rxmcp';
import { requireApproval, serverPrefix, type ToolCall } from 'rxmcp';
import { askCaller } from 'rxmcp/durable';
import { oauth } from 'rxmcp/oauth';
import type { SharedStorage } from 'rxmcp/storage';

export interface Settings {
  readonly storage: SharedStorage;
  /** Where users reach the backend. All replicas have the same. */
  readonly publicUrl: string;
  readonly demoUrl: string;
}

/** A user's servers: their URLs by name. */
type Servers = Record<string, string>;

/** In MCP, a tool that changes something is destructive unless it says otherwise. */
function approveIfDestructive(call: ToolCall) {
  const { readOnlyHint = false, destructiveHint = true } = call.tool.definition.annotations ?? {};
  return destructiveHint && !readOnlyHint ? askCaller(call) : true;
}

export function createClients({ storage, publicUrl, demoUrl }: Settings) {
  const serversOf = async (user: string): Promise<Servers> =>
    JSON.parse((await storage.get(`servers:${user}`)) ?? '{}');

  const editServers = (user: string, edit: (servers: Servers) => Servers) =>
    storage.lock(`servers:${user}`, async () =>
      storage.set(`servers:${user}`, JSON.stringify(edit(await serversOf(user)))),
    );

  function connectionsFor(key: string, servers: Servers) {
    const entries = Object.entries(servers).map(([name, url]) => {
      const redirectUrl = `${publicUrl}/api/servers/${name}/callback`;
      return [name, { url, authProvider: oauth({ storage, key, redirectUrl }) }] as const;
    });
    return Object.fromEntries(entries);
  }

  /** Follows the storage, so a server that is added on one replica is connected on all. */
  const connections$ = (user: string) =>
    fromEventPattern(
      (listener) => storage.watch(`servers:${user}`, listener),
      (_listener, stop) => stop(),
    ).pipe(
      startWith(0),
      concatMap(() => serversOf(user)),
      map((servers) => connectionsFor(user, servers)),
    );

  const pool = createClientPool({
    create(user) {
      const mcp = createSyncClient({
        connections: connections$(user),
        // A URL from a user must not lead into your own network.
        allowAddress: (address, url) => publicAddress(address) || url.origin === demoUrl,
        prefixGenerator: serverPrefix(),
        // Tools are listed from the storage, and a server is connected only while it is in use.
        catalogCache: { storage, key: user },
        initialized: false,
        idleMs: 60_000,
        // Approvals and a server's forms become questions of the durable call, which the page shows.
        operators: [requireApproval(approveIfDestructive)],
        handlers: [onElicitation(askCaller)],
      });
      mcp.async.events$.subscribe((event) => {
        if (event.type === 'call-start') console.log(`Replica ${process.pid} calls ${event.tool}`);
      });
      return mcp;
    },
  });

  return { pool, editServers };
}
