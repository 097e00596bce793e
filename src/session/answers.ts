import {
  isSpecType,
  ProtocolError,
  type Client,
  type InputResponse,
} from '@modelcontextprotocol/client';
import { defer, firstValueFrom, type Observable } from 'rxjs';
import { abortOn } from '../core/abortOn.js';
import type { Answers } from '../core/session.js';

/** Has the SDK answer a server's requests with ours, in both eras. It checks each request and each answer. */
export function registerAnswers(
  client: Client,
  { sampling, elicitation, roots }: Partial<Answers>,
): void {
  const first = <T>(answer$: Observable<T>, signal: AbortSignal) =>
    firstValueFrom(answer$.pipe(abortOn(signal)));
  if (sampling) {
    client.setRequestHandler('sampling/createMessage', ({ params }, { mcpReq }) =>
      first(sampling(params), mcpReq.signal),
    );
  }
  if (elicitation) {
    client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) =>
      first(elicitation(params), mcpReq.signal),
    );
  }
  if (roots)
    client.setRequestHandler('roots/list', (_, { mcpReq }) => first(roots(), mcpReq.signal));
}

/** Answers a request that came inside a task, where the SDK leaves that to us. */
export function answerInTask(
  request: unknown,
  { sampling, elicitation, roots }: Partial<Answers>,
): Observable<InputResponse> {
  return defer(() => {
    if (sampling && isSpecType.CreateMessageRequest(request)) return sampling(request.params);
    if (elicitation && isSpecType.ElicitRequest(request)) return elicitation(request.params);
    if (roots && isSpecType.ListRootsRequest(request)) return roots();
    throw new ProtocolError(-32601, 'The task asks for input that no handler of this client gives');
  });
}
