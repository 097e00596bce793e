import { listenAt, type CallbackReply, type Loopback } from '#loopback';
import {
  defer,
  firstValueFrom,
  fromEvent,
  ignoreElements,
  map,
  merge,
  NEVER,
  of,
  ReplaySubject,
  switchMap,
  throwIfEmpty,
  timer,
} from 'rxjs';
import { closedError, McpClientError, messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { McpConnection, SyncConnection } from '../index.js';

/** The options of {@link signIn}. */
export interface SignInOptions {
  /** Opens the sign-in page in the user's browser, or shows its URL. If it fails, so does the sign-in. */
  readonly open: (url: string) => unknown;
  /** Ends the wait for the user with an `aborted` error. */
  readonly signal?: AbortSignal;
}

/**
 * Signs the user of a desktop program in: listens on a loopback port, has the sign-in page opened,
 * and resolves once the connection is ready. If no sign-in is needed, nothing is opened. Node only.
 *
 * @param handle - `connection(name)` of either facade. Its `authProvider` is from {@link oauth},
 * with a `redirectUrl` on this machine.
 * @example
 * ```ts
 * await signIn(mcp.connection('drive'), { open: (url) => console.log(`Sign in at ${url}`) });
 * ```
 */
export async function signIn(
  handle: McpConnection | SyncConnection,
  options: SignInOptions,
): Promise<void> {
  const connection = 'async' in handle ? handle.async : handle;
  const { open, signal } = Object(options) as Partial<SignInOptions>;
  if (typeof open !== 'function')
    throw new McpClientError('config', 'signIn() needs `open`, a function that shows a URL.');
  const fail = (code: 'aborted' | 'timeout', why: string): never => {
    const { name } = connection;
    throw new McpClientError(code, `The sign-in to "${name}" ${why}.`, { connection: name });
  };
  const failAsAborted = () => fail('aborted', 'was aborted');
  if (signal?.aborted) failAsAborted();

  const finished$ = new ReplaySubject<void>(1);
  let state: string | undefined;
  let wasSentOn = false;
  let finishing: Promise<void> | undefined;
  async function onCallback(query: URLSearchParams): Promise<CallbackReply> {
    // Any program or page can reach the port, and must not be able to end the sign-in.
    if (query.get('state') !== state) return { status: 400, text: 'This is not the open sign-in.' };
    try {
      await (finishing ??= firstValueFrom(connection.finishAuth(query)));
      finished$.next();
      return { status: 200, text: 'You are signed in. You can close this page.' };
    } catch (error) {
      // The authorization server wants the same sign-in asked for in another way.
      const { authorizationUrl: location } = Fault.traitsOf(error);
      if (location && !wasSentOn) {
        [wasSentOn, finishing] = [true, undefined];
        state = new URL(location).searchParams.get('state') ?? undefined;
        return { status: 302, text: 'The sign-in goes on.', location };
      }
      finished$.error(error);
      return { status: 400, text: messageOf(error) };
    }
  }

  let listening: Promise<Loopback> | undefined;
  let ended = false;
  const listen = async (redirectUrl: string) =>
    ended ? failAsAborted() : (await (listening = listenAt(redirectUrl, onCallback))).url;

  const signedIn$ = connection.beginAuth({ listen }).pipe(
    switchMap((begun) => {
      if (!begun) return of(undefined);
      state = begun.state;
      return merge(
        finished$,
        // A connection's streams complete when its client closes.
        connection.roots$.pipe(ignoreElements(), throwIfEmpty(closedError)),
        defer(async () => await open(begun.authorizationUrl)).pipe(ignoreElements()),
        timer(new Date(begun.expiresAt)).pipe(map(() => fail('timeout', 'took over ten minutes'))),
      );
    }),
  );
  const aborted$ = signal ? fromEvent(signal, 'abort').pipe(map(failAsAborted)) : NEVER;
  try {
    await firstValueFrom(merge(aborted$, signedIn$));
  } finally {
    ended = true;
    (await listening?.catch(() => undefined))?.close();
  }
}
