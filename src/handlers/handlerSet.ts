import { from, take, throwIfEmpty, type Subscription } from 'rxjs';
import { fromAnswer, isPending } from '../rx/answer.js';
import { McpClientError, messageOf } from '../model/errors.js';
import { ASK_CALLER, type QuestionOrigin } from '../model/ownCalls.js';
import type { ConnectionInfo } from '../model/tool.js';
import {
  Handler,
  type HandlerFunction,
  type HandlerFunctions,
  type HandlerKind,
} from './handler.js';
import { scan } from './marks.js';

type Payload<K extends HandlerKind> = Parameters<HandlerFunctions[K]>[0];
type Result<K extends HandlerKind> =
  HandlerFunctions[K] extends HandlerFunction<never, infer R> ? R : never;

/** The handlers among the entries of a `handlers` option. */
export function handlersIn(entries: readonly object[], scanDecorators: boolean): Handler[] {
  return entries.flatMap((entry) =>
    entry instanceof Handler ? [entry as Handler] : scanDecorators ? scan(entry) : [],
  );
}

/** A warning for each of a client's handlers that would never run. */
export function idleHandlers(
  options: { handlers?: readonly object[]; annotationScanner?: boolean; enabled?: boolean },
  connections: ReadonlyMap<string, unknown>,
): string[] {
  const { handlers = [], annotationScanner = true, enabled = true } = options;
  return (enabled ? handlers : []).flatMap((entry, index) => {
    const found = handlersIn([entry], annotationScanner);
    if (annotationScanner && found.length === 0) return `handlers.${index} has no @Mcp… method.`;
    return found.flatMap(({ kind, clients = [] }) =>
      clients
        .filter((name) => !connections.has(name))
        .map(
          (name) => `A ${kind} handler is for "${name}", but there is no connection of that name.`,
        ),
    );
  });
}

/** One connection's handlers. */
export class HandlerSet {
  constructor(
    private readonly connection: string,
    private readonly handlers: readonly Handler[],
  ) {}

  /** What answers this kind of request, if anything does. */
  responder<K extends 'sampling' | 'elicitation'>(kind: K) {
    const { connection } = this;
    const [run, second] = this.#functions(kind);
    if (second) {
      const message = `Connection "${connection}" has two ${kind} handlers. Remove one, or give each its own { clients }.`;
      throw new McpClientError('config', message, { connection });
    }
    return (
      run &&
      ((params: Payload<K>, info: ConnectionInfo, { call, askCaller }: QuestionOrigin) =>
        fromAnswer(({ signal }) =>
          run(params, info, {
            signal,
            ...(call && { call }),
            ...(askCaller && { [ASK_CALLER]: askCaller }),
          }),
        ).pipe(
          take(1),
          throwIfEmpty(() => new Error('it completed without an answer')),
        ))
    );
  }

  /**
   * What tells all handlers of this kind of a notification, if there are any. One that fails is a
   * warning. Those still at work are signalled and unsubscribed when `life` ends.
   */
  notifier<K extends Exclude<HandlerKind, 'sampling' | 'elicitation'>>(
    kind: K,
    life: Subscription,
    warn: (message: string) => void,
  ) {
    const functions = this.#functions(kind);
    if (functions.length === 0) return undefined;
    const error = (cause: unknown) => warn(`A ${kind} handler failed: ${messageOf(cause)}`);
    const controller = new AbortController();
    const cancellation = { signal: controller.signal };
    life.add(() => controller.abort());
    return (payload: Payload<K>, info: ConnectionInfo): void => {
      for (const run of functions) {
        try {
          const answer = run(payload, info, cancellation);
          if (isPending(answer)) life.add(from(answer).subscribe({ error }));
        } catch (cause) {
          error(cause);
        }
      }
    };
  }

  #functions<K extends HandlerKind>(kind: K): HandlerFunction<Payload<K>, Result<K>>[] {
    return this.handlers
      .filter((handler) => handler.kind === kind && handler.serves(this.connection))
      .map(({ run }) => run as HandlerFunction<Payload<K>, Result<K>>);
  }
}
