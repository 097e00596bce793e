import type { Tool } from '@modelcontextprotocol/client';
import { either } from 'fp-ts';
import * as t from 'io-ts';
import { catchError, concatMap, connect, defer, EMPTY, filter, map, merge, of } from 'rxjs';
import { race, startWith, switchMap, takeWhile, type Observable } from 'rxjs';
import { isRecord } from '../data/values.js';
import { messageOf } from '../model/errors.js';
import type { EventBatch, EventRequest } from '../model/extensions.js';
import { afterSilence } from '../rx/time.js';
import { argumentHeaders } from '../transports/http/protocolHeaders.js';
import type { Channel } from './channel.js';
import type { Fields } from './fields.js';
import { forUsers } from './forUsers.js';
import type { Incoming } from './inbox.js';
import { SUBSCRIPTION_ID } from './listen.js';
import { toFault } from './readReply.js';
import { readAs } from './repair.js';
import { readFields } from './results.js';

/** A stream that has been silent for this many of its heartbeats is dead. */
const MISSED_HEARTBEATS = 3;
const NOTIFICATION = 'notifications/events/';

const position = t.partial({ cursor: t.union([t.string, t.null]), truncated: t.boolean });
const active = t.intersection([position, t.type({ heartbeatMs: t.number })]);
const occurrence = t.intersection([
  position,
  t.type({ eventId: t.string, name: t.string, timestamp: t.string, data: t.UnknownRecord }),
  t.partial({ _meta: t.UnknownRecord }),
]);
const polled = t.intersection([
  position,
  t.type({ events: t.UnknownArray }),
  t.partial({ hasMore: t.boolean, nextPollMs: t.number }),
]);

/** An event, or none if it is malformed. `cursor` stands in where it has none of its own. */
function readEvent({ host }: Channel, raw: unknown, cursor: string | null): EventBatch['events'] {
  const read = readAs(occurrence, raw, () => undefined);
  if (either.isLeft(read)) return (host.warnOnce(`Skipped a malformed event: ${read.left}.`), []);
  const { name, eventId, timestamp, data, _meta = {} } = read.right;
  const meta = Object.entries(_meta).filter(([key]) => key !== SUBSCRIPTION_ID);
  const event = { name, eventId, timestamp, data, cursor: read.right.cursor ?? cursor };
  return [{ type: 'event', ...event, ...(meta.length > 0 && { _meta: Object.fromEntries(meta) }) }];
}

function send({ rpc, check }: Channel, method: string, request: EventRequest, id?: string) {
  const { type, args, cursor } = request;
  // An event type declares the headers for its arguments as a tool does.
  const headers = rpc.link.streamPerRequest ? argumentHeaders(type as unknown as Tool, args) : {};
  return rpc
    .request(method, { name: type.name, arguments: args, cursor }, { headers }, id)
    .pipe(catchError((error: unknown) => check.explain(error)));
}

const silence = ({ faults }: Channel, ms: number, text: string) =>
  afterSilence(ms).pipe(
    map((): never => {
      throw faults.make('timeout', text);
    }),
  );

function poll(channel: Channel, request: EventRequest): Observable<EventBatch> {
  const unanswered$ = silence(channel, channel.requestTimeoutMs, 'did not answer events/poll.');
  return race(unanswered$, send(channel, 'events/poll', request)).pipe(
    map((raw) => {
      const { events, cursor = null, ...rest } = readFields(channel, polled, raw, 'poll of events');
      // Only the last event is covered by the new cursor: a watch from an earlier one must get the others.
      const cursorAt = (index: number) => (index === events.length - 1 ? cursor : request.cursor);
      const read = events.flatMap((event, index) => readEvent(channel, event, cursorAt(index)));
      return { ...rest, events: read, cursor };
    }),
  );
}

function readMessage(channel: Channel, { method, params }: Incoming): Observable<EventBatch> {
  const fault = () => toFault(params.error, 'events/stream', channel.faults);
  switch (method.slice(NOTIFICATION.length)) {
    case 'active':
    case 'heartbeat': {
      const { cursor = null, truncated } = readFields(channel, position, params, method);
      return of({ events: [], cursor, truncated });
    }
    case 'event': {
      const events = readEvent(channel, params, null);
      return events[0] ? of({ events, cursor: events[0].cursor }) : EMPTY;
    }
    case 'error':
      channel.host.warnOnce(`Events are held up. ${messageOf(fault())}`);
      return EMPTY;
    case 'terminated':
      throw fault();
    default:
      return EMPTY;
  }
}

function stream(channel: Channel, request: EventRequest): Observable<EventBatch> {
  const { inbox, requestTimeoutMs } = channel;
  const id = `events:${channel.rpc.nextId()}`;
  const isOurs = ({ _meta }: Fields) => isRecord(_meta) && _meta[SUBSCRIPTION_ID] === id;
  const isCancellation = ({ method, params }: Incoming) =>
    method === 'notifications/cancelled' && params.requestId === id;
  // In this order, since a transport in memory answers before `send` returns.
  const messages$ = merge(
    inbox.notifications.pipe(
      filter(({ method, params }) => method.startsWith(NOTIFICATION) && isOurs(params)),
    ),
    merge(
      inbox.notifications.pipe(filter(isCancellation)),
      send(channel, 'events/stream', request, id),
    ).pipe(map(() => undefined)),
  );

  let patienceMs = requestTimeoutMs;
  const dead = (heard$: Observable<Incoming | undefined>) =>
    heard$.pipe(
      startWith(undefined),
      switchMap((message) => {
        if (message?.method === `${NOTIFICATION}active`) {
          const { heartbeatMs } = readFields(channel, active, message.params, message.method);
          patienceMs = MISSED_HEARTBEATS * heartbeatMs;
        }
        return silence(channel, patienceMs, 'sent nothing on its stream of events.');
      }),
    );
  return messages$.pipe(
    connect((heard$) => merge(heard$, dead(heard$))),
    takeWhile((message) => message !== undefined),
    concatMap((message) => readMessage(channel, message)),
  );
}

/** One poll, or one stream until the server ends it. */
export function requestEvents(channel: Channel, request: EventRequest): Observable<EventBatch> {
  const deliver = request.delivery === 'push' ? stream : poll;
  return defer(() => deliver(channel, request)).pipe(catchError(forUsers));
}
