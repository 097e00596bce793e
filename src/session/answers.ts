import {
  isSpecType,
  METHOD_NOT_FOUND,
  ProtocolError,
  type Client,
  type ElicitRequestParams,
  type ElicitResult,
  type InputResponse,
} from '@modelcontextprotocol/client';
import { defer, firstValueFrom, map, type Observable } from 'rxjs';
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

/** Fills in the fields of a form that were left at their defaults, as the SDK does outside tasks. */
function withDefaults(question: ElicitRequestParams, answer: ElicitResult): ElicitResult {
  if (question.mode === 'url' || answer.action !== 'accept') return answer;
  const defaults = Object.entries(question.requestedSchema.properties).flatMap(([key, field]) =>
    field.default === undefined || answer.content?.[key] !== undefined
      ? []
      : [[key, field.default] as const],
  );
  return { ...answer, content: { ...answer.content, ...Object.fromEntries(defaults) } };
}

/** Answers a request that came inside a task, where the SDK leaves that to us. */
export function answerInTask(
  request: unknown,
  { sampling, elicitation, roots }: Partial<Answers>,
): Observable<InputResponse> {
  return defer(() => {
    if (sampling && isSpecType.CreateMessageRequest(request)) return sampling(request.params);
    // The SDK's public schema is the legacy one, which wants an id on a request by URL.
    const { method, params } = Object(request) as { method?: unknown; params?: object };
    if (
      elicitation &&
      isSpecType.ElicitRequest({ method, params: { elicitationId: '', ...params } })
    ) {
      const question = params as ElicitRequestParams;
      return elicitation(question).pipe(map((answer) => withDefaults(question, answer)));
    }
    if (roots && isSpecType.ListRootsRequest(request)) return roots();
    throw new ProtocolError(
      METHOD_NOT_FOUND,
      'The task asks for input that no handler of this client gives',
    );
  });
}
