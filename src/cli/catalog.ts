import { first, map, switchMap, type Observable } from 'rxjs';
import {
  McpClientError,
  type ConnectionStatus,
  type McpAsyncClient,
  type McpTool,
} from '../index.js';
import { signInAdvice } from './signInAdvice.js';
import type { Terminal } from './terminal.js';
import { indent, oneLine } from './text.js';

/** The tools of the servers that came up. */
export interface Catalog {
  readonly tools: readonly McpTool[];
  /** The servers that did not. */
  readonly failed: readonly string[];
}

/** Why a server is down. */
export function failureOf(name: string, { error, authorizationUrl }: ConnectionStatus): string {
  const reason = authorizationUrl ? signInAdvice(name) : (error?.message ?? '');
  return `${oneLine(name)} failed:\n${indent(reason)}`;
}

/** The names of the servers that are down now. It says on stderr why they are. */
export function failedServers(client: McpAsyncClient, terminal: Terminal): Observable<string[]> {
  return client.status$.pipe(
    first(),
    map((status) =>
      Object.entries(status).flatMap(([name, server]) => {
        if (server.error) terminal.note(failureOf(name, server));
        return server.error ? [name] : [];
      }),
    ),
  );
}

/** Waits for every server, and says on stderr why those that failed did. */
export function firstCatalog(client: McpAsyncClient, terminal: Terminal): Observable<Catalog> {
  return client.tools$.pipe(
    first(),
    switchMap((tools) =>
      failedServers(client, terminal).pipe(map((failed) => ({ tools, failed }))),
    ),
  );
}

/** Finds a tool by its public name, or by the server's own name for it if only one has that. */
export function findTool({ tools, failed }: Catalog, name: string): McpTool {
  const exact = tools.find((tool) => tool.name === name);
  if (exact) return exact;
  const [only, ...others] = tools.filter(({ definition }) => definition.name === name);
  if (only && others.length === 0) return only;
  if (only) {
    const names = [only, ...others].map((tool) => `${tool.name} (${tool.connection.name})`);
    throw new McpClientError(
      'unknown-tool',
      `Several servers have "${name}". Use one of: ${names.join(', ')}.`,
    );
  }
  const missing = `There is no tool "${name}".`;
  throw failed.length > 0
    ? new McpClientError(
        'connect',
        `${missing} It may be on a server that failed: ${failed.join(', ')}.`,
      )
    : new McpClientError('unknown-tool', `${missing} "rxmcp tools" lists the names.`);
}
