import { argumentProblem } from '../call/checkArguments.js';
import { stringifyExact } from '../data/json.js';
import { defined, isRecord } from '../data/values.js';
import { McpClientError } from '../model/errors.js';
import { withoutExchange } from '../model/meta.js';
import { MAX_STORED_LENGTH } from './endings.js';
import type { OwnRunOptions } from './insides.js';
import { clock, type StoredCall } from './storedCall.js';

const MAX_ID_LENGTH = 1000;

/** JSON has no `Infinity`, and a time this long never ends either. */
const storable = (ms: number | undefined) => ms && Math.min(ms, Number.MAX_SAFE_INTEGER);

function problemWith(name: unknown, args: unknown, id: unknown, context: object | undefined) {
  if (typeof name !== 'string') return "its tool's name must come first, then its arguments.";
  if (typeof id !== 'string' || id === '' || id.length > MAX_ID_LENGTH)
    return `its id must be text of 1 to ${MAX_ID_LENGTH} characters.`;
  if (!isRecord(args)) return 'its arguments must be an object.';
  const inContext = context && argumentProblem(context);
  if (!inContext) return argumentProblem(args);
  return `its context is stored as JSON, but for exchange, and ${inContext.replace('argument', 'entry')}`;
}

/** A call that has yet to be stored. Throws if it cannot be. */
export function newCall(
  name: string,
  given: object | undefined,
  { id = crypto.randomUUID(), context: whole, meant, ...options }: OwnRunOptions,
  keepMs: number,
): StoredCall {
  const args = given ?? {};
  const context = withoutExchange(whole);
  const problem = problemWith(name, args, id, context);
  if (problem)
    throw new McpClientError('invalid-arguments', `The call was not run: ${problem}`, {
      ran: 'no',
    });
  if (stringifyExact([args, context]).length > MAX_STORED_LENGTH) {
    const message = `The call was not run: its arguments and context have more than ${MAX_STORED_LENGTH} characters.`;
    throw new McpClientError('too-large', message, { ran: 'no' });
  }
  const { toolCallId, timeoutMs, maxCallMs } = options;
  const time = clock();
  return defined({
    id,
    revision: 0,
    tool: name,
    args,
    context,
    needsExchange: whole?.exchange === undefined ? undefined : true,
    options: defined({
      toolCallId,
      timeoutMs: storable(timeoutMs),
      maxCallMs: storable(maxCallMs),
    }),
    meant,
    questions: [],
    asked: 0,
    startedAt: time,
    updatedAt: time,
    keepMs,
  });
}
