import type { InitializeResult, LoggingLevel } from '@modelcontextprotocol/client';
import { BehaviorSubject, catchError, defer, filter, map, of, race, retry, tap, timer } from 'rxjs';
import { switchMap, throwError, type Observable } from 'rxjs';
import { hasCode, messageOf } from '../model/errors.js';
import { lazily } from '../data/memoize.js';
import type { Caller, Session } from '../model/session.js';
import { checkValue } from '../schema/checkValue.js';
import type { Channel } from './channel.js';
import type { Fields } from './fields.js';
import { forUsers } from './forUsers.js';
import { envelopeOf, MODERN_VERSION } from './handshakes.js';
import { answerRound, withInputRounds } from './inputRounds.js';
import { listen } from './listen.js';
import { fetchPage } from './pages.js';
import { ping } from './ping.js';
import { resourceWatcher } from './resourceWatcher.js';
import { readResult } from './results.js';
import { sendCall } from './sendCall.js';
import { cancelTask, followTask } from './tasks.js';

const CHANGE_GAP_MS = 250;
const LISTEN_PATIENCE_MS = 1000;
const LOG_LEVEL_KEY = 'io.modelcontextprotocol/logLevel';
/** The requests that change nothing, and so may be made again when a modern response breaks. */
const READS = new Set(['resources/read', 'prompts/get', 'completion/complete']);

function request(channel: Channel, method: string, params: Fields, caller?: Caller) {
  const { rpc, check } = channel;
  const mayRepeat = (error: unknown) => hasCode(error, 'interrupted') && !rpc.broken;
  return withInputRounds(channel, method, params, caller).pipe(
    retry({
      count: rpc.isModern && READS.has(method) ? 1 : 0,
      delay: (error: unknown) => (mayRepeat(error) ? of(0) : throwError(() => error)),
    }),
    catchError((error: unknown) => check.explain(error, true)),
    catchError(forUsers),
    map((raw) => readResult(channel, method, raw)),
  );
}

/** A legacy server logs until it is told otherwise, and a modern one only for a request that names a level. */
function setLogLevel(channel: Channel, level: LoggingLevel): Observable<unknown> {
  const { rpc } = channel;
  if (!rpc.isModern) return request(channel, 'logging/setLevel', { level });
  return defer(() => of((rpc.envelope = { ...rpc.envelope, [LOG_LEVEL_KEY]: level })));
}

/** Emits what a modern server agrees to report of its lists, each time that it does, and keeps it so. */
function hearListChanges(channel: Channel, { capabilities }: InitializeResult): Observable<Fields> {
  const wanted = Object.fromEntries(
    (['tools', 'resources', 'prompts'] as const)
      .filter((list) => capabilities[list]?.listChanged)
      .map((list) => [`${list}ListChanged`, true]),
  );
  if (Object.keys(wanted).length === 0) return of({});
  return listen(channel, wanted).pipe(
    tap(() => channel.inbox.noteGap()),
    catchError((error: unknown) => {
      channel.host.warn(`Lists will not be live. ${messageOf(error)}`);
      return of({});
    }),
  );
}

/**
 * The session that a handshake has opened. It emits once the server will report list changes, since
 * the first lists must not be fetched before.
 *
 * @param keep - Keeps a stream subscribed for the session's life.
 */
export function wireSession(
  channel: Channel,
  initializeResult: InitializeResult,
  keep: (work$: Observable<unknown>) => void,
): Observable<Session> {
  const { rpc, inbox, check } = channel;
  const { protocolVersion, capabilities } = initializeResult;
  const agreed = new BehaviorSubject<Fields | undefined>(undefined);
  const offersTasks = capabilities.tasks?.requests?.tools?.call !== undefined;
  const watcher = lazily(() => resourceWatcher(channel));
  const session: Session = {
    initializeResult,
    lost$: inbox.lost,
    changes$: inbox.changes,
    changeGapMs: CHANGE_GAP_MS,
    liveness: {
      received: () => inbox.received,
      ping: () => ping(channel),
      giveUp: (why) => {
        rpc.link.retireSockets?.();
        rpc.break(why, () => inbox.lost.error(why));
      },
    },
    announces: (list) =>
      rpc.isModern
        ? agreed.value?.[`${list}ListChanged`] === true
        : list !== 'events' &&
          capabilities[list]?.listChanged === true &&
          (rpc.link.hearsNotifications ?? true),
    checkOutput: (schema, value) => checkValue(schema, value, 'output'),
    page: (kind, cursor) => fetchPage(channel, kind, cursor),
    call: (toolRequest) => sendCall(channel, toolRequest, offersTasks),
    answer: (round, caller) => answerRound(channel, round, caller),
    followTask: (task, toolRequest) =>
      followTask(channel, task, toolRequest).pipe(catchError(forUsers)),
    cancelTask: (task, caller) => cancelTask(channel, of(task), caller),
    request: (method, params, caller) => request(channel, method, params, caller),
    watch: (uri) => watcher()(uri),
    events: (asked) =>
      defer(() => import('./events.js')).pipe(
        switchMap(({ requestEvents }) => requestEvents(channel, asked)),
      ),
    setLogLevel: (level) => setLogLevel(channel, level),
    // A modern server asks for the roots whenever it needs them.
    rootsChanged: () =>
      void (rpc.isModern || rpc.notify('notifications/roots/list_changed').catch(() => undefined)),
  };

  if (rpc.tracer) rpc.tracer.protocolVersion = protocolVersion;
  if (protocolVersion !== MODERN_VERSION) {
    // Without tools there is no call that could run twice, so a ping is proof enough.
    if (!capabilities.tools) check.checkMethod = 'ping';
    return of(session);
  }
  check.checkMethod = 'server/discover';
  rpc.link.setProtocolVersion?.(protocolVersion);
  rpc.envelope = {
    ...envelopeOf(channel),
    ...(capabilities.logging && { [LOG_LEVEL_KEY]: 'debug' }),
  };
  keep(hearListChanges(channel, initializeResult).pipe(tap((now) => agreed.next(now))));
  return race(agreed.pipe(filter(Boolean)), timer(LISTEN_PATIENCE_MS)).pipe(map(() => session));
}
