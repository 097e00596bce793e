import type { ServerContext } from '@modelcontextprotocol/server';
import { Observable } from 'rxjs';
import type { Host } from '../host.js';
import { answerIn, requestFor } from './forms.js';
import type { Question } from './run.js';

/**
 * Sends a question to a legacy host as a request, and emits the answer. Unsubscribing withdraws it.
 *
 * @remarks
 * The SDK's own requests have a deadline, and on HTTP without sessions their reply reaches another
 * server than the one that asked. So the id is one that nobody can guess, and any server of the
 * client can take the reply.
 */
export function askLegacyHost(
  host: Host,
  request: ServerContext,
  question: Question,
): Observable<unknown> {
  const { server, outbox, room } = host;
  return new Observable((subscriber) => {
    const id = crypto.randomUUID();
    room.replies.set(id, ({ result, error }) => {
      room.replies.delete(id);
      const answer = answerIn(result, question);
      if (answer !== undefined) subscriber.next(answer);
      else
        subscriber.error(
          new Error(error?.message ?? "The host's reply is no answer to the question."),
        );
      subscriber.complete();
    });
    const message = { jsonrpc: '2.0' as const, id, ...requestFor(question, false) };
    let wasSent = false;
    outbox.announce(id, async () => {
      if (subscriber.closed) return;
      wasSent = true;
      await server.transport
        ?.send(message, { relatedRequestId: request.mcpReq.id })
        .catch((error: unknown) => subscriber.error(error));
    });
    return () => {
      const withdrawal = { method: 'notifications/cancelled', params: { requestId: id } };
      if (room.replies.delete(id) && wasSent)
        outbox.announce(`withdraw ${id}`, () => request.mcpReq.notify(withdrawal));
    };
  });
}
