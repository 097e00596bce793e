import type {
  CompleteResult,
  InputRequiredResult,
  ServerContext,
} from '@modelcontextprotocol/server';
import { EMPTY, firstValueFrom, map, throwIfEmpty, type Observable } from 'rxjs';
import { closedError } from '../model/errors.js';
import type { Asker, OwnCallOptions } from '../model/ownCalls.js';
import { failedRequest } from './errors.js';
import type { Host } from './host.js';
import type { ServedContent } from './offer.js';
import { converse } from './questions/converse.js';
import { liveRuns } from './questions/liveRun.js';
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
): void {
  const { server, logs } = host;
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
    target: { readonly uri?: string; readonly [key: string]: unknown },
    send: (options: OwnCallOptions & { asker: Asker }) => Observable<T>,
  ): Promise<T | InputRequiredResult> {
    const stopLogs = logs?.during(request);
    try {
      const context = await host.contextOf(request);
      const runs = liveRuns(host, request, context, target, (asker) =>
        send({ context, asker }).pipe(map((result) => ({ type: 'result', result }))),
      );
      const reply = await converse(host, request, runs);
      return 'round' in reply ? reply.round : servedResult(reply.result);
    } catch (error) {
      throw failedRequest(error, host, target.uri);
    } finally {
      stopLogs?.();
      await host.outbox.flushed;
    }
  }
  server.setRequestHandler('resources/read', ({ params: { uri } }, request) =>
    forward(request, { uri }, (options) => requests.readResource(uri, options)),
  );
  server.setRequestHandler('prompts/get', ({ params: { name, arguments: args } }, request) =>
    forward(request, { name, args }, (options) => requests.getPrompt(name, args, options)),
  );
  server.setRequestHandler('completion/complete', ({ params: { _meta, ...params } }, request) => {
    const completion = forward(request, {}, ({ context, asker: { key } }) => {
      // The protocol allows no questions here, so one that comes meanwhile goes to another request.
      const options: OwnCallOptions = { context, asker: { key, ask: () => EMPTY } };
      return requests.complete(params, options);
    });
    return completion as Promise<CompleteResult>;
  });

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
