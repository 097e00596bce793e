import {
  EMPTY,
  catchError,
  ignoreElements,
  merge,
  take,
  throwIfEmpty,
  type Observable,
} from 'rxjs';
import { fromAnswer } from '../core/answer.js';
import { McpClientError, messageOf } from '../core/errors.js';
import type { ConnectionInfo } from '../core/tool.js';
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
      ((params: Payload<K>, info: ConnectionInfo) =>
        fromAnswer((cancellation) => run(params, info, cancellation)).pipe(
          take(1),
          throwIfEmpty(() => new Error('it completed without an answer')),
        ))
    );
  }

  /** What tells all handlers of this kind of a notification, if there are any. One that fails is a warning. */
  notifier<K extends Exclude<HandlerKind, 'sampling' | 'elicitation'>>(
    kind: K,
    warn: (message: string) => void,
  ) {
    const functions = this.#functions(kind);
    const report = (error: unknown) => {
      warn(`A ${kind} handler failed: ${messageOf(error)}`);
      return EMPTY;
    };
    if (functions.length === 0) return undefined;
    return (payload: Payload<K>, info: ConnectionInfo): Observable<never> =>
      merge(
        ...functions.map((run) =>
          fromAnswer((cancellation) => run(payload, info, cancellation)).pipe(
            ignoreElements(),
            catchError(report),
          ),
        ),
      );
  }

  #functions<K extends HandlerKind>(kind: K): HandlerFunction<Payload<K>, Result<K>>[] {
    return this.handlers
      .filter((handler) => handler.kind === kind && handler.serves(this.connection))
      .map(({ run }) => run as HandlerFunction<Payload<K>, Result<K>>);
  }
}
