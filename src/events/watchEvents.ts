import { catchError, concat, concatAll, defer, EMPTY, map, repeat, switchMap } from 'rxjs';
import { tap, throwError, timer, type Observable } from 'rxjs';
import type { Connection } from '../connection/connection.js';
import { fetchList, isOffered } from '../connection/fetchList.js';
import { excerpt } from '../data/text.js';
import { isRecord } from '../data/values.js';
import { messageOf } from '../model/errors.js';
import { EXTENSIONS, type EventRequest } from '../model/extensions.js';
import type { EventType, ServerEvent, WatchEventsOptions } from '../model/extensions.js';
import { Fault } from '../model/fault.js';
import type { Session } from '../model/session.js';
import { ReopenDelay } from '../transports/reopenDelay.js';
import { isFinal, isSchemaChange, mayBeOutdated } from './failures.js';
import { polling } from './polling.js';
import { Position } from './position.js';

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
      const ask = (delivery: EventRequest['delivery']) =>
        defer(() => session.events?.({ delivery, type, args, cursor: position.cursor }) ?? EMPTY);
      if (!type.delivery.includes('poll')) return ask('push');
      const polled$ = polling(ask('poll'), position);
      if (!type.delivery.includes('push')) return polled$;
      // A proxy that buffers or refuses long responses lets no stream through, and polls work behind it.
      const streamed$ = ask('push').pipe(
        catchError((error: unknown) =>
          hasWorked || isFinal(error) ? throwError(() => error) : EMPTY,
        ),
      );
      return concat(
        streamed$,
        defer(() => (hasWorked ? EMPTY : polled$)),
      );
    };
    position.noteBreak();
    return defer(() => findType(connection, session, name)).pipe(
      switchMap(batchesOf),
      tap(() => (hasWorked = true)),
      map((batch) => position.take(batch)),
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
  return sessions$.pipe(
    switchMap((session) => (session ? watchIn(session) : EMPTY)),
    // Outside the switch, so that a subscriber which reconnects gets the rest of its batch.
    concatAll(),
  );
}
