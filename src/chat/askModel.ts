import { catchError, defer, throwError, type Observable } from 'rxjs';
import { McpClientError } from '../index.js';
import type { ChatModel, ModelEvent, ModelRequest, ProviderData } from './model.js';
import { readWith } from './readWith.js';
import { thinkingReader } from './thinking.js';
import { asObject, reasonOf } from './values.js';

/** Asks a model once. Its reasoning is set apart from its text, and any failure has the code `model`. */
export function askModel(model: ChatModel, request: ModelRequest): Observable<ModelEvent> {
  return defer(() => model.stream(request)).pipe(
    readWith(thinkingReader),
    catchError((cause: unknown) => throwError(() => modelError(model.name, cause))),
  );
}

function modelError(name: string, cause: unknown): McpClientError {
  const { status, statusCode } = asObject(cause) ?? {};
  // Backends quote the key that they refuse, so neither their words nor their error is passed on.
  if ((status ?? statusCode) === 401) {
    return new McpClientError(
      'model',
      `The model "${name}" failed: its API key was refused (401). Check it.`,
    );
  }
  return new McpClientError('model', `The model "${name}" failed: ${reasonOf(cause)}`, { cause });
}

/** A model's reply, put together. */
export interface Reply {
  readonly text: string;
  readonly calls: readonly Extract<ModelEvent, { type: 'tool-call' }>[];
  readonly truncated?: boolean;
  readonly providerData?: ProviderData;
}

/** A reply before its first event. */
export const NO_REPLY: Reply = { text: '', calls: [] };

/** Folds a model's events into its reply. */
export function addToReply(reply: Reply, event: ModelEvent): Reply {
  switch (event.type) {
    case 'text':
      return { ...reply, text: reply.text + event.text };
    case 'tool-call':
      return { ...reply, calls: [...reply.calls, event] };
    case 'finish':
      return { ...reply, truncated: event.truncated, providerData: event.providerData };
    default:
      return reply;
  }
}
