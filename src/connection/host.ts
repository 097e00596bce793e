import type { ClientCapabilities, LoggingLevel } from '@modelcontextprotocol/client';
import { map, switchMap, take, tap, type Observable } from 'rxjs';
import { messageOf } from '../core/errors.js';
import type { McpEvent } from '../core/events.js';
import { LOG_LEVELS } from '../core/logLevels.js';
import type { SessionHost } from '../core/session.js';
import type { ConnectionInfo } from '../core/tool.js';
import type { Clock } from './clock.js';
import type { Roots } from './roots.js';
import type { Setup } from './setup.js';

/** The parts of a connection that its sessions reach. */
export interface HostParts {
  readonly name: string;
  readonly clock: Clock;
  readonly roots: Roots;
  readonly logLevel: LoggingLevel | undefined;
  readonly firstInfo$: Observable<ConnectionInfo>;
  emit(event: McpEvent): void;
  warn(message: string): void;
}

/** A capability is advertised exactly when something answers it. */
function capabilitiesOf({
  sampling,
  elicitation,
  roots$,
  rootChangeNotification,
}: Setup): ClientCapabilities {
  return {
    ...(sampling && { sampling: {} }),
    ...(elicitation && { elicitation: { form: { applyDefaults: true }, url: {} } }),
    ...(roots$ && { roots: { listChanged: rootChangeNotification } }),
  };
}

/** The connection, as the sessions of one setup see it. */
export function sessionHost(setup: Setup, parts: HostParts): SessionHost {
  const { name, clock } = parts;
  const respondWith = <P, R>(
    kind: string,
    respond: ((params: P, info: ConnectionInfo) => Observable<R>) | undefined,
  ) =>
    respond &&
    ((params: P) =>
      parts.firstInfo$.pipe(
        switchMap((info) => respond(params, info).pipe(clock.pauseDuring())),
        tap({
          error: (error: unknown) => parts.warn(`The ${kind} handler failed: ${messageOf(error)}`),
        }),
      ));

  return {
    name,
    clientInfo: setup.clientInfo,
    capabilities: capabilitiesOf(setup),
    answers: {
      sampling: respondWith('sampling', setup.sampling),
      elicitation: respondWith('elicitation', setup.elicitation),
      roots:
        setup.roots$ &&
        (() =>
          parts.roots.list$.pipe(
            take(1),
            map((roots) => ({ roots: [...roots] })),
          )),
    },
    log: (event) => {
      // Not every server heeds the level that it is given.
      const least = parts.logLevel;
      if (!least || LOG_LEVELS.indexOf(event.level) >= LOG_LEVELS.indexOf(least)) parts.emit(event);
    },
    stderr: (text) => parts.emit({ type: 'stderr', connection: name, text }),
    warn: (message) => parts.warn(message),
  };
}
