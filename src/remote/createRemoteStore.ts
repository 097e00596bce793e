import { NEVER, Subject, takeUntil, type Observable } from 'rxjs';
import { stringifyTyped, tryJson } from '../data/json.js';
import type { DurableAnswer, DurableCall, RunOptions } from '../durable/types.js';
import { McpClientError, messageOf } from '../model/errors.js';
import { hold, type ExternalStore } from '../store/hold.js';
import { initialState, remoteStates, type Send } from './remoteStates.js';
import { ACTION_TYPE, parseCall, type Action, type Failure, type RemoteState } from './wire.js';

/** The options of {@link createRemoteStore}. */
export interface RemoteStoreOptions {
  /** Sends the store's requests, for example with a header added. Left out, it is the global one. */
  readonly fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

/**
 * The live state of a backend. Its actions resolve with the call as soon as the backend has recorded
 * them, and the state shows how the call goes on. They reject with a `McpClientError`.
 */
export interface RemoteStore extends ExternalStore<RemoteState> {
  /** Emits the present state at once, then each change. It completes when the store closes. */
  readonly state$: Observable<RemoteState>;
  /** Answers a call's question. A second answer changes nothing. */
  readonly answer: (
    callId: string,
    questionId: string,
    value: DurableAnswer,
  ) => Promise<DurableCall>;
  /** Cancels a call, also at its server. */
  readonly cancel: (callId: string) => Promise<DurableCall>;
  /** Starts a call, if the handler has `allowRun`. With an `id`, it is safe to repeat. */
  readonly run: (
    name: string,
    args?: object,
    options?: Pick<RunOptions, 'id'>,
  ) => Promise<DurableCall>;
  /** Ends the stream. Calls go on in the backend. */
  readonly close: () => void;
}

async function post(send: Send, action: Action): Promise<DurableCall> {
  const init = { method: 'POST', headers: { 'content-type': ACTION_TYPE }, body: toJson(action) };
  const [{ ok, status }, text] = await send(init)
    .then(async (response) => [response, await response.text()] as const)
    .catch((cause: unknown) => {
      const message = `The backend could not be reached: ${messageOf(cause)}`;
      throw new McpClientError('connect', message, { cause });
    });
  const { error, id } = Object(tryJson(text)) as Partial<Failure & { id: string }>;
  if (ok && id !== undefined) return parseCall(text);
  if (error?.code && error.message) throw new McpClientError(error.code, error.message);
  // A proxy or a middleware has answered.
  const code = status === 401 ? 'unauthorized' : status === 413 ? 'too-large' : 'connect';
  throw new McpClientError(
    code,
    `The response, with status ${status}, is not the store handler's.`,
  );
}

/** JSON would turn these into `null` or `{}` without a word, and the backend could no longer tell. */
function toJson(action: Action): string {
  return stringifyTyped(action, (key, value) => {
    const isLost =
      typeof value === 'number'
        ? !Number.isFinite(value)
        : value instanceof Map || value instanceof Set;
    if (!isLost) return value;
    throw new McpClientError('invalid-arguments', `The value of "${key}" cannot be sent as JSON.`);
  });
}

/**
 * Follows a backend's {@link createStoreHandler}, with no MCP client and no server's credentials in the page.
 *
 * @remarks
 * It connects at once, and again after each break, until it is closed. In server rendering, where a
 * relative URL leads nowhere, it stays `connecting`.
 *
 * @example
 * ```ts
 * const store = createRemoteStore('/api/mcp');
 * store.state$.subscribe(render);
 * await store.answer(call.id, call.questions[0].id, true);
 * ```
 */
export function createRemoteStore(
  url: string | URL,
  options: RemoteStoreOptions = {},
): RemoteStore {
  const address = String(url);
  const send: Send = async (init) => (options.fetch ?? fetch)(address, init);
  const canConnect = options.fetch ?? ('location' in globalThis || /^https?:/i.test(address));
  const closed = new Subject<void>();
  const states$ = canConnect ? remoteStates(send) : NEVER;
  const { value$, ...external } = hold(states$.pipe(takeUntil(closed)), initialState);
  return {
    ...external,
    state$: value$,
    answer: (id, questionId, value) => post(send, { action: 'answer', id, questionId, value }),
    cancel: (id) => post(send, { action: 'cancel', id }),
    run: (name, args, { id } = {}) => post(send, { action: 'run', id, name, args }),
    close: () => closed.next(),
  };
}
