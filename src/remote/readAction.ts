import { tryExact } from '../data/json.js';
import { isTooDeep, MAX_DEPTH } from '../data/nesting.js';
import { isRecord } from '../data/values.js';
import { McpClientError } from '../model/errors.js';
import { ACTION_TYPE, type Action } from './wire.js';

const malformed = (problem: string) =>
  new McpClientError('invalid-arguments', `The request is malformed: ${problem}.`);

async function readText({ body, headers }: Request, maxBytes: number): Promise<string> {
  const tooLarge = new McpClientError('too-large', `The request has more than ${maxBytes} bytes.`);
  if (Number(headers.get('content-length')) > maxBytes) throw tooLarge;
  let bytes = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      if ((bytes += chunk.length) > maxBytes) throw tooLarge;
      controller.enqueue(chunk);
    },
  });
  // Cancelling the body would close the socket in some frameworks, before the 413 is sent.
  const limited = body?.pipeThrough(limit, { preventCancel: true });
  return new Response(limited).text().catch(() => {
    throw bytes > maxBytes ? tooLarge : malformed('its body broke off');
  });
}

function problemWith({ action, id, questionId, name, args, value }: Record<string, unknown>) {
  if (action !== 'answer' && action !== 'cancel' && action !== 'run')
    return 'action must be answer, cancel or run';
  if (typeof id !== 'string' && (action !== 'run' || id !== undefined)) return 'id must be text';
  if (action === 'answer' && typeof questionId !== 'string') return 'questionId must be text';
  if (action === 'answer' && value === undefined) return 'value is missing';
  if (action === 'run' && typeof name !== 'string') return 'name must be text';
  return args === undefined || isRecord(args) ? undefined : 'args must be an object';
}

/** Reads the body of a POST. Rejects with `too-large` or `invalid-arguments`. */
export async function readAction(request: Request, maxBytes: number): Promise<Action> {
  const body = tryExact(await readText(request, maxBytes));
  // A form cannot send these types, and a script of another origin has to ask first.
  const type = request.headers.get('content-type')?.split(';')[0]?.trim().toLowerCase();
  if (type !== ACTION_TYPE && type !== 'application/json')
    throw malformed(`its Content-Type must be ${ACTION_TYPE}`);
  if (!isRecord(body)) throw malformed('its body must be a JSON object');
  if (isTooDeep(body)) throw malformed(`its body is nested more than ${MAX_DEPTH} deep`);
  const problem = problemWith(body);
  if (problem) throw malformed(problem);
  return body as Action;
}
