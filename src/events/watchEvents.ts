import { catchError, concat, concatMap, defer, EMPTY, map, repeat, switchMap } from 'rxjs';
import { tap, throwError, timer, type Observable } from 'rxjs';
import type { Connection } from '../connection/connection.js';
import { fetchList, isOffered } from '../connection/fetchList.js';
import { excerpt, isRecord } from '../data/values.js';
import { hasCode, messageOf } from '../model/errors.js';
import { EXTENSIONS, type EventBatch, type EventRequest } from '../model/extensions.js';
import type { EventType, ServerEvent, WatchEventsOptions } from '../model/extensions.js';
import { Fault } from '../model/fault.js';
import type { Session } from '../model/session.js';
import { MAX_TIMER_MS } from '../rx/time.js';
import { ReopenDelay } from '../transports/reopenDelay.js';
import { isFinal, isSchemaChange, mayBeOutdated } from './failures.js';
import { Position } from './position.js';

/** The shortest wait between polls, whatever the server asks for. */
const MIN_POLL_MS = 1000;

type Deliver = (delivery: EventRequest['delivery']) => Observable<EventBatch>;

/** Polls for ever: at once while the server has more, and else after the wait that it names. */
function polling(deliver: Deliver, position: Position): Observable<EventBatch> {
  let waitMs = 0;
  return deliver('poll').pipe(
    tap((batch) => {
      const { hasMore, nextPollMs = 0 } = batch;
      if (hasMore) waitMs = position.isAdvancedBy(batch) ? 0 : MIN_POLL_MS;
      else waitMs = Math.min(Math.max(nextPollMs, MIN_POLL_MS), MAX_TIMER_MS);
    }),
    repeat({ delay: () => timer(waitMs) }),
  );
}

/** Looks an event type up in the server's present list. */
function findType(connection: Connection, session: Session, name: string): Observable<EventType> {
  const refusal = (text: string) =>
    new Fault(connection.name, 'protocol', text, { permanent: true });
  if (!isOffered(session, 'events'))
    throw refusal(`cannot do that: its server lacks the extension "${EXTENSIONS.events}".`);
  return fetchList(session, 'events', connection).pipe(
    map(({ items }) => {
      const type = items.find((each) => each.name === name);
      if (type?.delivery.some((mode) => mode === 'push' || mode === 'poll')) return type;
      if (type) throw refusal(`offers "${name}" neither as a stream nor for polling.`);
      const names = excerpt(items.map((each) => `"${each.name}"`).join(', '));
      throw refusal(`has no event type "${name}". It has: ${names || 'none'}.`);
    }),
  );
}

function checkArguments(connection: string, name: unknown, args: unknown, options: unknown): void {
  const { from = null } = isRecord(options) ? options : { from: false };
  if (typeof name === 'string' && isRecord(args) && (from === null || typeof from === 'string'))
    return;
  const text =
    "needs an event type's name, then an object of arguments, then a cursor as { from }.";
  throw new Fault(connection, 'config', text);
}

/** One subscriber's events of one type, across broken streams and sessions. */
export function watchEvents(
  connection: Connection,
  sessions$: Observable<Session | undefined>,
  name: string,
  args: object = {},
  options: WatchEventsOptions = {},
): Observable<ServerEvent> {
  checkArguments(connection.name, name, args, options);
  const position = new Position(options.from ?? null);
  const warn = (error: unknown) =>
    connection.warnOnce(`Watching "${name}" is held up. ${messageOf(error)}`);

  /** Asks for events until that fails or the server ends the stream. It fails only if asking again cannot help. */
  const attempt = (session: Session) => {
    let hasWorked = false;
    const batchesOf = (type: EventType) => {
      const deliver: Deliver = (delivery) =>
        defer(() => session.events?.({ delivery, type, args, cursor: position.cursor }) ?? EMPTY);
      const polled$ = type.delivery.includes('poll') ? polling(deliver, position) : undefined;
      if (polled$ && !type.delivery.includes('push')) return polled$;
      // A proxy that buffers responses lets no stream through, and polls work behind it.
      const instead = () => (hasWorked || !polled$ ? EMPTY : polled$);
      return concat(
        deliver('push').pipe(
          catchError((error: unknown) =>
            hasCode(error, 'timeout') && !hasWorked && polled$ ? EMPTY : throwError(() => error),
          ),
        ),
        defer(instead),
      );
    };
    position.noteBreak();
    return defer(() => findType(connection, session, name)).pipe(
      switchMap(batchesOf),
      tap(() => (hasWorked = true)),
      concatMap((batch) => position.take(batch)),
      catchError((error: unknown) => {
        if (isSchemaChange(error) && !hasWorked && position.cursor !== null) position.startOver();
        else if (isFinal(error) && !(hasWorked && mayBeOutdated(error))) throw error;
        else warn(error);
        return EMPTY;
      }),
    );
  };

  const watchIn = (session: Session) => {
    const delay = new ReopenDelay();
    return defer(() => (delay.opening(), attempt(session))).pipe(
      repeat({ delay: () => timer(delay.nextMs()) }),
    );
  };
  return sessions$.pipe(switchMap((session) => (session ? watchIn(session) : EMPTY)));
}
