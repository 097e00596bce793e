import {
  LOG_LEVEL_META_KEY,
  ProtocolError,
  type InitializeResult,
  type LoggingLevel,
} from '@modelcontextprotocol/client';
import { catchError, defer, map, merge, Observable, of, switchMap, take, timer } from 'rxjs';
import type { Session, WireCall } from '../core/session.js';
import type { CallEvent } from '../core/tool.js';
import { argumentHeaders } from '../transports/http/protocolHeaders.js';
import { ask, sendFor, UNCHECKED, type Channel, type SdkOptions } from './channel.js';
import { callDirectly } from './directCall.js';
import { fetchPage } from './pages.js';
import { resourceWatcher } from './subscriptions.js';
import { followTask } from './tasks.js';
import { toToolResult } from './toolResult.js';

const CHANGE_GAP_MS = 250;
const SECOND_PING_MS = 2000;

function handshakeOf({ client, host }: Channel): InitializeResult {
  const instructions = client.getInstructions();
  return {
    protocolVersion: client.getNegotiatedProtocolVersion() ?? '',
    capabilities: client.getServerCapabilities() ?? {},
    // A modern server need not say who it is.
    serverInfo: client.getServerVersion() ?? { name: host.name, version: '' },
    ...(instructions !== undefined && { instructions }),
  };
}

function ping(channel: Channel): Observable<unknown> {
  const { client, wire } = channel;
  if (wire.modern) return ask(channel, 'server/discover', (options) => client.discover(options));
  // Not every server knows `ping`: a refusal is a sign of life too, and silence gets a second question.
  return merge(
    ask(channel, 'ping', (options) => client.ping(options)),
    timer(SECOND_PING_MS).pipe(
      switchMap(() =>
        ask(channel, 'tools/list', (options) =>
          client.request({ method: 'tools/list' }, UNCHECKED, options),
        ),
      ),
    ),
  ).pipe(
    catchError((error: unknown) => {
      if ((error as Error).cause instanceof ProtocolError) return of(undefined);
      throw error;
    }),
    take(1),
  );
}

/** The SDK's client as a `Session`. All that differs between the eras after the handshake is here or in the files that it uses. */
export function sdkSession(channel: Channel): Session {
  const { client, wire, inbox, faults } = channel;
  const initializeResult = handshakeOf(channel);
  // A legacy server logs until it is told otherwise, and a modern one only for a request that names a level.
  const metaFor = (level: LoggingLevel) =>
    wire.modern && initializeResult.capabilities.logging
      ? { [LOG_LEVEL_META_KEY]: level }
      : undefined;
  let logMeta = metaFor('debug');

  const call = (wireCall: WireCall) =>
    new Observable<CallEvent>((subscriber) => {
      const { tool, args, meta, context } = wireCall;
      const params = {
        name: tool.name,
        arguments: args,
        _meta: logMeta ? { ...meta, ...logMeta } : meta,
      };
      inbox.progress.set(meta.progressToken, (event) => subscriber.next(event));
      subscriber.add(() => inbox.progress.delete(meta.progressToken));
      const finish = (raw: Record<string, unknown>) => {
        if (raw.resultType === 'task')
          return followTask(channel, String(raw.taskId), wireCall).subscribe(subscriber);
        subscriber.next({ type: 'result', result: toToolResult(raw, faults) });
        subscriber.complete();
      };
      if (!wire.modern && !channel.openTelemetry)
        return callDirectly(subscriber, channel, params, context, finish);

      const headers =
        wire.modern && wire.streamPerRequest ? argumentHeaders(tool, args) : undefined;
      const request = (options: SdkOptions) =>
        client.request({ method: 'tools/call', params }, UNCHECKED, options);
      sendFor(subscriber, channel, `"${tool.name}"`, request, { context, headers }, finish);
    });

  return {
    initializeResult,
    lost$: inbox.lost.pipe(
      map((fault) => {
        throw fault;
      }),
    ),
    changes$: inbox.changes,
    changeGapMs: CHANGE_GAP_MS,
    liveness: {
      received: () => wire.received,
      ping: () => ping(channel),
      giveUp: (why) => wire.break(why),
    },
    page: (kind, cursor) => fetchPage(channel, kind, cursor),
    call,
    request: (method, given, context) => {
      const params = logMeta ? { ...given, _meta: logMeta } : given;
      return ask(channel, method, (options) => client.request({ method, params }, options), {
        context,
      });
    },
    watch: resourceWatcher(channel),
    setLogLevel: (level) =>
      wire.modern
        ? defer(() => of((logMeta = metaFor(level))))
        : ask(channel, 'logging/setLevel', (options) => client.setLoggingLevel(level, options)),
    // A modern server asks for the roots whenever it needs them.
    rootsChanged: () => void (wire.modern || client.sendRootsListChanged().catch(() => undefined)),
  };
}
