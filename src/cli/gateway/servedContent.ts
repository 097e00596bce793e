import { filter, map, merge, of, switchMap, takeUntil, type Observable } from 'rxjs';
import { createContent, type McpContent } from '../../content/index.js';
import type { McpAsyncClient, McpConnection } from '../../index.js';
import type { HostDeadlines } from './hostDeadlines.js';

const overriding = <T extends object>(object: T, members: Partial<T>) =>
  Object.create(object, Object.getOwnPropertyDescriptors(members)) as T;

/** The client's content, with the host's deadlines, and with lists that let a server sleep if it is known to have only tools. */
export function servedContent(client: McpAsyncClient, deadlines: HostDeadlines): McpContent {
  function connection(name: string): McpConnection {
    const own = client.connection(name);
    // Hosts ask for all lists at each start. The handshake may come from the cache, or never.
    const neverUp$ = client.status$.pipe(
      filter((status) => status[name]?.error !== undefined),
      map(() => undefined),
      takeUntil(own.info$),
    );
    const ifOffered = <T>(capability: 'resources' | 'prompts', list$: Observable<readonly T[]>) =>
      merge(own.info$, neverUp$).pipe(
        switchMap((info) => (info?.initializeResult.capabilities[capability] ? list$ : of([]))),
      );
    return overriding(own, {
      resources$: ifOffered('resources', own.resources$),
      resourceTemplates$: ifOffered('resources', own.resourceTemplates$),
      prompts$: ifOffered('prompts', own.prompts$),
      readResource: (uri, given = {}) =>
        deadlines.send(name, given, (options) => own.readResource(uri, options)),
      getPrompt: (prompt, args, given = {}) =>
        deadlines.send(name, given, (options) => own.getPrompt(prompt, args, options)),
    });
  }
  return createContent(overriding(client, { connection }));
}
