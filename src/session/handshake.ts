import { Client, ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/client';
import {
  catchError,
  defer,
  distinctUntilChanged,
  map,
  merge,
  of,
  switchMap,
  tap,
  timer,
  type Observable,
} from 'rxjs';
import { messageOf } from '../core/errors.js';
import type { Session } from '../core/session.js';
import { MAX_TIMER_MS } from '../core/time.js';
import { registerAnswers } from './answers.js';
import type { Channel } from './channel.js';
import { Probe } from './probe.js';
import { sdkSession } from './sdkSession.js';
import { listen } from './subscriptions.js';
import { tasksExtension } from './tasks.js';

/** Which protocol era to speak. `unprobed` is `auto` for a server that cannot bear the probe. */
export type Era = 'auto' | 'unprobed' | 'legacy' | 'modern';

/** What a handshake needs: a channel's parts, less the client that it makes. */
export type Greeting = Omit<Channel, 'client'>;

const MODES = {
  auto: 'auto',
  unprobed: 'legacy',
  legacy: 'legacy',
  modern: { pin: '2026-07-28' },
} as const;
const PROBE_PATIENCE_MS = 3000;
const LISTEN_PATIENCE_MS = 1000;
const UNSUPPORTED_VERSION: number = ProtocolErrorCode.UnsupportedProtocolVersion;

/** Emits once the server will report list changes, and keeps it so. The first lists must not be fetched before. */
function hearListChanges(channel: Channel): Observable<unknown> {
  const { tools, resources, prompts } = channel.client.getServerCapabilities() ?? {};
  const wanted = {
    ...(tools?.listChanged && { toolsListChanged: true }),
    ...(resources?.listChanged && { resourcesListChanged: true }),
    ...(prompts?.listChanged && { promptsListChanged: true }),
  };
  if (!channel.wire.modern || Object.keys(wanted).length === 0) return of(undefined);
  const listening$ = listen(channel, wanted).pipe(
    tap(() => channel.inbox.mayHaveMissedChanges()),
    catchError((error: unknown) =>
      of(channel.host.warn(`Lists will not be live. ${messageOf(error)}`)),
    ),
  );
  return merge(listening$, timer(LISTEN_PATIENCE_MS));
}

function connect(greeting: Greeting, era: Era): Observable<Session> {
  const { wire, host, openTelemetry, requestTimeoutMs } = greeting;
  return defer(() => {
    const client = new Client(host.clientInfo, {
      capabilities: host.capabilities,
      versionNegotiation: { mode: MODES[era] },
      extensions: [tasksExtension],
      openTelemetry,
      logger: { warn: (message: unknown) => host.warn(String(message)) },
    });
    client.onerror = (error) => wire.complain(error);
    registerAnswers(client, host.answers);
    wire.onmessage = wire.onclose = wire.onerror = undefined;
    const patienceMs = Math.min(PROBE_PATIENCE_MS, requestTimeoutMs / 2);
    wire.probe =
      era === 'auto' ? new Probe(patienceMs, (reply) => wire.onmessage?.(reply)) : undefined;

    const channel = { ...greeting, client };
    return defer(() => client.connect(wire, { timeout: MAX_TIMER_MS })).pipe(
      switchMap(() => {
        wire.modern = client.getProtocolEra() === 'modern';
        const session = sdkSession(channel);
        return hearListChanges(channel).pipe(map(() => session));
      }),
      distinctUntilChanged(),
    );
  });
}

/** Shakes hands over a started link. Emits the session, and stays subscribed for its life. */
export function handshake(greeting: Greeting, era: Era): Observable<Session> {
  return connect(greeting, era).pipe(
    catchError((error: unknown) => {
      // A modern server, taken for legacy because it was slow or crashed once, has refused the handshake.
      const refused = error instanceof ProtocolError && error.code === UNSUPPORTED_VERSION;
      const guessed = era === 'auto' || era === 'unprobed';
      if (guessed && (refused || greeting.wire.probe?.lateYes)) return connect(greeting, 'modern');
      throw error;
    }),
  );
}
