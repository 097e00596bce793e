import { concatWith, defer, exhaustMap, firstValueFrom, fromEvent, map, of } from 'rxjs';
import { switchMap, takeUntil, throwError, type Observable } from 'rxjs';
import { stringifyTyped } from '../data/json.js';
import type { DurableInsides } from '../durable/insides.js';
import type { DurableCall, DurableCalls } from '../durable/types.js';
import { closedError, hasCode, McpClientError } from '../model/errors.js';
import { eventStream } from './eventStream.js';
import { callForPage, refuse, responseFor } from './failures.js';
import { isCrossOrigin } from './origin.js';
import { pageState } from './pageState.js';
import { readAction } from './readAction.js';
import { userCalls, type CallsOfUser } from './userCalls.js';
import type { Action } from './wire.js';

/** The options of {@link createStoreHandler}. */
export interface StoreHandlerOptions {
  /**
   * Lets a page start calls of any of its tools. Without it, a page only answers and cancels.
   * @defaultValue false
   */
  readonly allowRun?: boolean;
  /** Other origins whose pages may use the handler, such as `https://app.example.com`. */
  readonly allowOrigins?: readonly string[];
  /**
   * The largest body of a request. A larger one gets a 413.
   * @defaultValue 1 MiB
   */
  readonly maxBodyBytes?: number;
  /** Gets the errors whose details a page is not told: those of your function, the pool and the storage. */
  readonly onError?: (error: unknown) => void;
}

type User$ = Observable<DurableInsides | undefined>;

const CROSS_ORIGIN =
  "The request comes from another origin. If that is your page's, have the proxy pass on the Host header, or add it to the handler's allowOrigins.";

const isOrigin = (text: unknown) =>
  typeof text === 'string' && URL.canParse(text) && new URL(text).origin === text;

function problemWith(callsOf: unknown, options: StoreHandlerOptions) {
  const { allowRun = false, allowOrigins = [], maxBodyBytes = 1 } = options;
  if (typeof callsOf !== 'function') return "takes a function that gives a request's durable calls";
  if (typeof allowRun !== 'boolean') return 'takes true or false as allowRun';
  if (!Array.isArray(allowOrigins) || !allowOrigins.every(isOrigin))
    return 'takes a list as allowOrigins, of origins without a path, such as https://app.example.com';
  return maxBodyBytes > 0 ? undefined : 'takes a number above 0 as maxBodyBytes';
}

function perform(calls: DurableCalls, wanted: Action): Observable<DurableCall> {
  if (wanted.action === 'run') return calls.run(wanted.name, wanted.args, { id: wanted.id });
  if (wanted.action === 'cancel') return calls.cancel(wanted.id);
  return calls.answer(wanted.id, wanted.questionId, wanted.value);
}

/** Responds as soon as the action is in the storage. The call goes on by itself, and the stream shows it. */
function act(user$: User$, action: Action): Promise<Response | undefined> {
  const headers = { 'content-type': 'application/json', 'cache-control': 'no-store' };
  return firstValueFrom(
    user$.pipe(
      exhaustMap((user) => (user ? perform(user.calls, action) : of(undefined))),
      map((call) => call && new Response(stringifyTyped(callForPage(call)), { headers })),
    ),
  );
}

function statesFor(user$: User$, request: Request) {
  const closed$ = throwError(closedError);
  // It holds the request, since Node's `Request` stops passing on an abort once it has been collected.
  const aborted$ = defer(() =>
    request.signal.aborted ? of(0) : fromEvent(request.signal, 'abort'),
  );
  return user$.pipe(
    switchMap((user) => (user ? pageState(user).pipe(concatWith(closed$)) : of(undefined))),
    takeUntil(aborted$),
  );
}

/**
 * Makes the HTTP handler that {@link createRemoteStore} talks to. Mount it for GET and POST at one path.
 *
 * @remarks
 * A GET streams the user's connections, tools and durable calls, and goes on with each running call
 * whose process has died. A POST answers, cancels or runs a call. Any replica can take any request.
 *
 * @param callsOf - Gives the durable calls of a request's user, or `undefined` for a 401. It gets all
 * the arguments that the handler was called with, such as a framework's context.
 * @throws `McpClientError` with the code `config`, if the options are wrong.
 * @example
 * ```ts
 * const handler = createStoreHandler((request) => {
 *   const key = userOf(request);
 *   if (key) return pool.client$(key).pipe(map((mcp) => durableCalls(mcp, { storage, key })));
 * });
 * ```
 */
export function createStoreHandler<Rest extends unknown[] = []>(
  callsOf: (request: Request, ...rest: Rest) => CallsOfUser,
  options: StoreHandlerOptions = {},
): (request: Request, ...rest: Rest) => Promise<Response> {
  const problem = problemWith(callsOf, options);
  if (problem) throw new McpClientError('config', `createStoreHandler ${problem}.`);
  const { allowRun, allowOrigins = [], maxBodyBytes = 2 ** 20, onError } = options;
  const report = (error: unknown) => hasCode(error, 'closed') || onError?.(error);

  async function respond(request: Request, user$: User$): Promise<Response | undefined> {
    if (isCrossOrigin(request, allowOrigins)) return refuse(403, 'denied', CROSS_ORIGIN);
    if (request.method === 'GET') return eventStream(statesFor(user$, request), report);
    if (request.method !== 'POST') return refuse(405, 'invalid-arguments', 'Use GET or POST.');
    const action = await readAction(request, maxBodyBytes);
    if (action.action !== 'run' || allowRun) return act(user$, action);
    return refuse(403, 'denied', 'A page may start calls only if the handler has allowRun: true.');
  }

  return async (request, ...rest) => {
    try {
      const response = await respond(
        request,
        userCalls(() => callsOf(request, ...rest)),
      );
      return response ?? refuse(401, 'unauthorized', 'The request has no user. Sign in.');
    } catch (error) {
      const response = responseFor(error);
      if (response.status >= 500) report(error);
      return response;
    }
  };
}
