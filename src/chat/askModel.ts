import { catchError, defer, throwError, type Observable } from 'rxjs';
import { excerpt } from '../data/text.js';
import { McpClientError } from '../index.js';
import { reasonOf } from '../forModels/failureText.js';
import type { ChatModel, ModelEvent, ModelRequest, ProviderData, TokenUsage } from './model.js';
import { readWith } from './readWith.js';
import { thinkingReader } from './thinking.js';
import { asObject } from './values.js';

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
  const message = `The model "${name}" failed: ${reasonOf(cause)}${upstreamReason(cause)}`;
  return new McpClientError('model', message, { cause });
}

/** OpenRouter's own message is only "Provider returned error". What the provider said is beside it. */
function upstreamReason(cause: unknown): string {
  const raw = asObject(asObject(asObject(cause)?.error)?.metadata)?.raw;
  return raw ? ` (${excerpt(reasonOf(raw), 1000)})` : '';
}

/** A model's reply, put together. */
export interface Reply {
  readonly text: string;
  readonly calls: readonly Extract<ModelEvent, { type: 'tool-call' }>[];
  readonly truncated?: boolean;
  readonly usage?: TokenUsage;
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
    case 'finish': {
      const { truncated, usage, providerData } = event;
      return { ...reply, truncated, usage, providerData };
    }
    default:
      return reply;
  }
}
