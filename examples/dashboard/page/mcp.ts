import { useSyncExternalStore } from 'react';
import { filter, map, pairwise } from 'rxjs';
import { createAsyncClient, onElicitation, type RemoteConnection } from 'rxmcp';
import { toolSearch } from 'rxmcp/search';
import { createMcpStore, createQuestions, type McpState } from 'rxmcp/store';
import { demoServers$, type DemoServer } from './demoServers.js';

const toConnection = ({ url, transport }: DemoServer): RemoteConnection => ({
  url,
  type: transport === 'ws' ? undefined : transport,
  logLevel: 'info',
});

// A live map: a server whose URL changes is connected anew, and the others are left alone.
const connections$ = demoServers$.pipe(
  filter(Boolean),
  map((servers) =>
    Object.fromEntries(
      Object.entries(servers).map(([name, server]) => [name, toConnection(server)]),
    ),
  ),
);

const questions = createQuestions();

export const mcp = createAsyncClient({
  connections: connections$,
  reconnect: { maxDelayMs: 2000 },
  handlers: [onElicitation(questions.elicitation)],
});

const store = createMcpStore(mcp);
const search = toolSearch(mcp, { limit: 20 });

/** Searches as a model would, and gives the names that it finds. */
export const findTools = (query: string) =>
  search.callTool('search_tools', { query }).pipe(
    map(({ structuredContent }) => structuredContent as { tools: { name: string }[] }),
    map(({ tools }) => tools.map(({ name }) => name)),
  );

/**
 * Fails when a server that has asked a question stops or is replaced. On Streamable HTTP no request
 * is open while the user answers, so the client would only find out with the answer.
 */
export const failIfAskerGoes = (connection: string) =>
  demoServers$.pipe(
    map((servers) => servers?.[connection]),
    pairwise(),
    filter(([before, now]) => !!before?.running && !(now?.running && now.url === before.url)),
    filter(() => questions.getSnapshot().some((question) => question.connection === connection)),
    map(() => {
      throw new Error(`${connection} went down before its question was answered.`);
    }),
  );

/** One part of the state. A component renders again only when its part changes. */
export function useMcp<K extends keyof McpState>(part: K): McpState[K] {
  return useSyncExternalStore(store.subscribe, () => store.getSnapshot()[part]);
}

export function useQuestions() {
  return useSyncExternalStore(questions.subscribe, questions.getSnapshot);
}
