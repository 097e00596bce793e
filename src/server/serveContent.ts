import type { ServerContext } from '@modelcontextprotocol/server';
import { firstValueFrom, throwIfEmpty, type Observable } from 'rxjs';
import type { RequestOptions } from '../index.js';
import { closedError } from '../model/errors.js';
import { failedRequest } from './errors.js';
import type { Host } from './host.js';
import type { Logs } from './logs.js';
import type { ServedContent } from './offer.js';
import { withPlainMeta } from './served.js';
import type { Subscriptions } from './subscriptions.js';

/** A server's promise that its result may be cached was made to the gateway, not to each of its callers. */
function servedResult<T extends { _meta?: object }>(result: T): T {
  const { ttlMs, cacheScope, resultType, ...rest } = result as T & Record<string, unknown>;
  return withPlainMeta(rest as unknown as T);
}

const present = <T>(value$: Observable<T>) =>
  firstValueFrom(value$.pipe(throwIfEmpty(closedError)));

/** Answers a host's requests for resources, prompts and completions. */
export function serveContent(
  host: Host,
  content: ServedContent,
  subscriptions: Subscriptions,
  logs: Logs | undefined,
): void {
  const { server } = host;
  const { requests } = content;

  // A list is followed only once the host has shown an interest, since that starts its servers.
  const list = <T>(topic: 'resources' | 'prompts', list$: Observable<T>) => {
    subscriptions.add(topic).catch(() => undefined);
    return present(list$);
  };
  server.setRequestHandler('resources/list', async () => ({
    resources: await list('resources', content.resources$),
  }));
  server.setRequestHandler('resources/templates/list', async () => ({
    resourceTemplates: await list('resources', content.templates$),
  }));
  server.setRequestHandler('prompts/list', async () => ({
    prompts: await list('prompts', content.prompts$),
  }));

  async function forward<T extends { _meta?: object }>(
    request: ServerContext,
    send: (options: RequestOptions) => Observable<T>,
    uri?: string,
  ): Promise<T> {
    const stopLogs = logs?.during(request);
    try {
      const context = await host.contextOf(request);
      return servedResult(await present(send({ context, signal: request.mcpReq.signal })));
    } catch (error) {
      throw failedRequest(error, host, uri);
    } finally {
      stopLogs?.();
      await host.outbox.flushed;
    }
  }
  server.setRequestHandler('resources/read', ({ params: { uri } }, request) =>
    forward(request, (options) => requests.readResource(uri, options), uri),
  );
  server.setRequestHandler('prompts/get', ({ params }, request) =>
    forward(request, (options) => requests.getPrompt(params.name, params.arguments, options)),
  );
  server.setRequestHandler('completion/complete', ({ params: { _meta, ...params } }, request) =>
    forward(request, (options) => requests.complete(params, options)),
  );

  server.setRequestHandler('resources/subscribe', async ({ params: { uri } }) => {
    await subscriptions.add({ uri }).catch((error: unknown) => {
      throw failedRequest(error, host, uri);
    });
    return {};
  });
  server.setRequestHandler('resources/unsubscribe', ({ params: { uri } }) => {
    subscriptions.remove({ uri });
    return {};
  });
}
