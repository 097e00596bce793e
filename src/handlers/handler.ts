import type {
  CreateMessageRequestParams,
  CreateMessageResult,
  ElicitRequestParams,
  ElicitResult,
  Prompt,
  Resource,
  Tool,
} from '@modelcontextprotocol/client';
import type { Answer, Cancellation } from '../rx/answer.js';
import { McpClientError } from '../model/errors.js';
import type { CallProgressEvent, LogEvent } from '../model/events.js';
import type { CallInfo, ConnectionInfo } from '../model/tool.js';

/** A handler's function. An Observable that it returns is unsubscribed, and its signal aborted, if the server cancels. */
export type HandlerFunction<Payload, Result = unknown> = (
  payload: Payload,
  connection: ConnectionInfo,
  cancellation: Cancellation & {
    /** For sampling and elicitation, the call that the question belongs to, where the protocol tells. */
    readonly call?: CallInfo;
  },
) => Answer<Result>;

/** The function that each kind of handler takes. */
export interface HandlerFunctions {
  logging: HandlerFunction<LogEvent>;
  sampling: HandlerFunction<CreateMessageRequestParams, CreateMessageResult>;
  elicitation: HandlerFunction<ElicitRequestParams, ElicitResult>;
  progress: HandlerFunction<CallProgressEvent>;
  toolListChanged: HandlerFunction<readonly Tool[]>;
  resourceListChanged: HandlerFunction<readonly Resource[]>;
  promptListChanged: HandlerFunction<readonly Prompt[]>;
}

/** One of the seven kinds of handler. */
export type HandlerKind = keyof HandlerFunctions;

/** Which connections a handler serves. */
export interface HandlerOptions {
  /** A connection's name, or several. Left out, all. */
  readonly clients?: string | readonly string[];
}

/** What goes into `handlers`. */
export interface McpHandler {
  readonly kind: keyof HandlerFunctions;
}

/** A handler's function, with its kind and its connections. */
export class Handler<K extends HandlerKind = HandlerKind> implements McpHandler {
  readonly clients: readonly string[] | undefined;

  constructor(
    readonly kind: K,
    readonly run: HandlerFunctions[K],
    { clients }: HandlerOptions = {},
  ) {
    this.clients = clients === undefined ? undefined : [clients].flat();
    if (typeof run !== 'function' || this.clients?.some((name) => typeof name !== 'string')) {
      throw new McpClientError(
        'config',
        `A ${kind} handler takes a function, then optionally { clients: name or names }.`,
      );
    }
  }

  serves(connection: string): boolean {
    return this.clients?.includes(connection) ?? true;
  }
}
