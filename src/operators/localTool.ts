import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import { catchError, defaultIfEmpty, identity, map, Observable, of, take } from 'rxjs';
import { throwError, timeout } from 'rxjs';
import { abortOn } from '../rx/abortOn.js';
import { fromAnswer, type Answer, type Cancellation } from '../rx/answer.js';
import { McpClientError, messageOf } from '../model/errors.js';
import { isProgressToken } from '../model/meta.js';
import { MAX_TIMER_MS } from '../rx/time.js';
import type { CallEvent, CallProgress, ConnectionInfo } from '../model/tool.js';
import type { McpTool, ToolContext } from '../model/tool.js';
import { isRecord } from '../data/values.js';
import { Call } from '../call/call.js';
import { runLocally } from '../call/runLocally.js';
import { parseExact, stringifyExact } from '../data/json.js';

/** What a {@link localTool} gets besides its arguments. */
export interface LocalCall extends Cancellation {
  /** The caller's context as it is, `exchange` included. */
  readonly context: ToolContext | undefined;
  /** Tells the caller how far the call has come. */
  readonly progress: (update: Pick<CallProgress, 'progress' | 'total' | 'message'>) => void;
}

/** A tool's definition, and the function behind it. */
export interface LocalToolOptions<Args> extends Omit<Tool, 'inputSchema'> {
  /** A JSON Schema, which only {@link validateArguments} enforces. Left out, the tool takes no arguments. */
  readonly inputSchema?: Tool['inputSchema'];
  /** Its first value is the result: a `CallToolResult`, text, or anything else as JSON. */
  readonly run: (args: Args, call: LocalCall) => Answer<unknown>;
}

const itself = { name: 'local', version: '1.0.0' };
const LOCAL: ConnectionInfo = {
  name: 'local',
  clientInfo: itself,
  clientCapabilities: {},
  initializeResult: {
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: itself,
  },
};

/** The key that each kind of content block must have. */
const BLOCK_KEYS = new Map<unknown, string>([
  ['text', 'text'],
  ['image', 'data'],
  ['audio', 'data'],
  ['resource', 'resource'],
  ['resource_link', 'uri'],
]);

// By shape: the SDK's own check would load the whole SDK for a program that has only local tools.
function isCallToolResult(value: unknown): value is CallToolResult {
  const isBlock = (block: unknown) =>
    isRecord(block) && block[BLOCK_KEYS.get(block.type) ?? ''] !== undefined;
  return isRecord(value) && Array.isArray(value.content) && value.content.every(isBlock);
}

function toResult(value: unknown): CallToolResult {
  if (value === undefined) return { content: [] };
  if (typeof value === 'string') return { content: [{ type: 'text', text: value }] };
  if (isCallToolResult(value)) return value;
  const text = stringifyExact(value);
  const json = parseExact(text);
  return { ...toResult(text), ...(isRecord(json) && { structuredContent: json }) };
}

/**
 * Makes a function into a tool on the connection `local`, for {@link withTools}.
 *
 * @remarks
 * As on a server, an error that `run` throws becomes a result with `isError`. A call has a deadline
 * only if it sets `timeoutMs`.
 *
 * @example
 * ```ts
 * localTool({
 *   name: 'shout',
 *   description: 'Puts text in upper case.',
 *   inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
 *   run: ({ text }: { text: string }) => text.toUpperCase(),
 * });
 * ```
 */
export function localTool<Args = Record<string, unknown>>({
  run,
  inputSchema = { type: 'object', properties: {} },
  ...described
}: LocalToolOptions<Args>): McpTool {
  const { name } = described;
  if (typeof name !== 'string' || name === '' || typeof run !== 'function') {
    throw new McpClientError('config', 'localTool needs a name and a run function.');
  }
  let calls = 0;

  const events = (args: object, context: ToolContext | undefined) =>
    new Observable<CallEvent>((subscriber) => {
      const token = context?.progressToken;
      const progressToken = isProgressToken(token) ? token : ++calls;
      const progress: LocalCall['progress'] = (update) =>
        subscriber.next({ ...update, type: 'progress', progressToken });
      return fromAnswer(({ signal }) => run(args as Args, { context, signal, progress }))
        .pipe(
          take(1),
          defaultIfEmpty(undefined),
          map(toResult),
          catchError((error: unknown) => of({ ...toResult(messageOf(error)), isError: true })),
          map((result): CallEvent => ({ type: 'result', result })),
        )
        .subscribe(subscriber);
    });

  const deadline = (each: number) => {
    const message = `Tool "${name}" gave no result or progress for ${each} ms. Raise timeoutMs.`;
    const error = () => new McpClientError('timeout', message, { connection: LOCAL.name });
    return timeout<CallEvent, Observable<never>>({ each, with: () => throwError(error) });
  };

  return {
    name,
    definition: { ...described, inputSchema },
    connection: LOCAL,
    invoke: (args, { context, signal, timeoutMs = Infinity, call } = {}) =>
      events(args ?? {}, context).pipe(
        runLocally(Call.of({ call }), { connection: LOCAL.name, tool: name }),
        timeoutMs <= MAX_TIMER_MS ? deadline(timeoutMs) : identity,
        abortOn(signal, LOCAL.name),
      ),
  };
}
