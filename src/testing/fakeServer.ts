import type {
  CreateMessageRequestParams,
  CreateMessageResult,
  ElicitRequestParams,
  ElicitResult,
  ListRootsResult,
} from '@modelcontextprotocol/client';
import { catchError, defaultIfEmpty, defer, EMPTY, ignoreElements, isObservable } from 'rxjs';
import { merge, Observable, of, ReplaySubject, switchMap, take, takeUntil, tap } from 'rxjs';
import { McpClientError, messageOf } from '../model/errors.js';
import type { Fake } from '../model/fake.js';
import { Fault } from '../model/fault.js';
import type { Answers, Caller, Session, SessionHost } from '../model/session.js';
import type { FakeConnection } from '../index.js';
import type { FakeServerOptions, Scripted } from './fakeOptions.js';
import { fakeSession } from './fakeSession.js';
import type { FakeCall } from './toolScript.js';
import { FakeCalls } from './fakeCalls.js';
import { FakeSignIn } from './fakeSignIn.js';

/** A fake server: an entry for `connections`, with its records and controls. */
export interface FakeServer extends FakeConnection {
  /** The requests to call a tool that it has received so far. */
  readonly calls: readonly FakeCall[];
  /** Asks the client for a model's reply, as a server would. Unsubscribing cancels the request. */
  sample(params: CreateMessageRequestParams): Observable<CreateMessageResult>;
  /** Asks the client's user, as a server would. Unsubscribing cancels the request. */
  elicit(params: ElicitRequestParams): Observable<ElicitResult>;
  /** Asks the client for its roots. */
  listRoots(): Observable<ListRootsResult>;
  /** Crashes now. */
  crash(): void;
}

interface Visit {
  readonly host: SessionHost;
  readonly lost: ReplaySubject<never>;
}

/** Keeps the latest value of a script for the sessions to come. */
function remember<T>(script: Scripted<T> | undefined) {
  const latest = new ReplaySubject<ReadonlyMap<string, T>>(1);
  const values$ = isObservable(script)
    ? (script as Observable<Record<string, T>>)
    : script
      ? of(script)
      : EMPTY;
  return {
    latest$: script && latest.asObservable(),
    play$: values$.pipe(tap((entries) => latest.next(new Map(Object.entries(entries))))),
  };
}

/**
 * A server made of Observables. The real client runs on it under `TestScheduler`, with no promise,
 * process or socket.
 *
 * @remarks
 * It adds no delay of its own, and fills in progress tokens. Unless `reconnect` says otherwise, it is
 * reconnected without jitter and at most five times in a row.
 *
 * @example
 * ```ts
 * const web = fakeServer({ tools: { search: () => cold('--(r|)', { r: textResult('found') }) } });
 * const mcp = createAsyncClient({ connections: { web } });
 * ```
 */
export function fakeServer(options: FakeServerOptions = {}): FakeServer {
  const {
    tools,
    resources,
    prompts,
    connect = EMPTY,
    crashes = EMPTY,
    logs = EMPTY,
    signIn: needsSignIn = false,
    ...settings
  } = options;
  const kept = {
    tools: remember(tools),
    resources: remember(resources),
    prompts: remember(prompts),
  };
  const state = {
    tools: kept.tools.latest$,
    resources: kept.resources.latest$,
    prompts: kept.prompts.latest$,
  };
  const calls = new FakeCalls();
  const signIn = needsSignIn ? new FakeSignIn() : undefined;
  const visits = new Set<Visit>();
  let attempts = 0;

  const crash = () => {
    for (const { host, lost } of [...visits])
      lost.error(new Fault(host.name, 'connect', 'crashed.'));
  };

  const log$ = logs.pipe(
    tap((entry) => {
      const message = typeof entry === 'string' ? { level: 'info' as const, data: entry } : entry;
      for (const { host } of visits) host.log({ type: 'log', connection: host.name, ...message });
    }),
  );

  const visit = (host: SessionHost) =>
    new Observable<Session>((subscriber) => {
      signIn?.check(host.name);
      const current = { host, lost: new ReplaySubject<never>(1) };
      visits.add(current);
      subscriber.add(() => {
        visits.delete(current);
        current.lost.error(new Fault(host.name, 'connect', 'was closed.'));
      });
      subscriber.next({ ...fakeSession(host, state, calls, current.lost), signInId: signIn?.id });
    });

  const fake: Fake = {
    scripts$: merge(
      ...Object.values(kept).map(({ play$ }) => play$),
      log$,
      crashes.pipe(tap(crash)),
    ).pipe(ignoreElements()),
    auth: signIn?.auth,
    open: (host) =>
      defer(() => (typeof connect === 'function' ? connect(++attempts) : connect)).pipe(
        take(1),
        defaultIfEmpty(undefined),
        catchError((cause: unknown) => {
          // Errors of ours pass with their code, so that a test can script a refused credential.
          const code = cause instanceof McpClientError ? cause.code : 'connect';
          throw new Fault(host.name, code, `could not connect: ${messageOf(cause)}`, {
            cause,
            permanent: code === 'unauthorized',
          });
        }),
        switchMap(() => visit(host)),
      ),
  };

  /** Asks the client that connected last. */
  const ask = <T>(
    kind: keyof Answers,
    question: (answers: Partial<Answers>, caller?: Caller) => Observable<T> | undefined,
    madeBy = calls.starting,
  ) =>
    defer(() => {
      const current = [...visits].at(-1);
      const answer$ = current && question(current.host.answers, madeBy ?? calls.starting);
      if (!answer$)
        throw new Error(current ? `The client does not offer ${kind}.` : 'No client is connected.');
      return answer$.pipe(takeUntil(current.lost));
    });

  return {
    ...settings,
    fake,
    calls: calls.received,
    crash,
    sample: (params) => ask('sampling', ({ sampling }, caller) => sampling?.(params, { caller })),
    elicit: (params) =>
      ask('elicitation', ({ elicitation }, caller) => elicitation?.(params, { caller })),
    listRoots: () => ask('roots', ({ roots }) => roots?.()),
  };
}
