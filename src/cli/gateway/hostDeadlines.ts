import { distinctUntilChanged, EMPTY, groupBy, interval, map, mergeMap, Subject } from 'rxjs';
import { switchMap, takeUntil, tap, ignoreElements, type Observable } from 'rxjs';
import { mapTools, McpClientError } from '../../index.js';
import type { ClientOptions, Customizer, McpAsyncClient, RequestOptions } from '../../index.js';

/** How long a request waits at most for a server that is down, before the host is told why. */
const MAX_DOWN_MS = 20_000;
/** How long a program has for its first handshake, and for a list: as long as a host on the SDK would give it. */
const START_MS = 60_000;

/**
 * Leaves the deadline of a request to the host, as on a direct connection. A timeout from the
 * config or the command line still holds, and handshakes and lists keep one.
 */
export class HostDeadlines {
  /** The connections that the user has given no timeout, each with what fails the requests that wait for it. */
  readonly #unlimited = new Map<string, Subject<never>>();

  /** Client options under which {@link HostDeadlines.customizer} can tell that no timeout was given. */
  static options({
    requestTimeoutMs = Infinity,
    maxCallMs = Infinity,
  }: ClientOptions): ClientOptions {
    return { requestTimeoutMs, maxCallMs };
  }

  readonly customizer: Customizer = (name, spec) => {
    if (spec.requestTimeoutMs !== Infinity) return (this.#unlimited.delete(name), spec);
    if (!this.#unlimited.has(name)) this.#unlimited.set(name, new Subject());
    return { ...spec, requestTimeoutMs: spec.command ? START_MS : undefined };
  };

  /** For the client's tools. */
  readonly operator = mapTools((tool) => ({
    ...tool,
    invoke: (args, given = {}) =>
      this.send(tool.connection.name, given, (options) => tool.invoke(args, options)),
  }));

  /** Sends a request to a connection with the options that leave its deadline to the host. */
  send<Options extends RequestOptions, T>(
    connection: string,
    options: Options,
    send: (options: Options) => Observable<T>,
  ): Observable<T> {
    const stayedDown$ = this.#unlimited.get(connection);
    if (!stayedDown$) return send(options);
    return send({ ...options, timeoutMs: Infinity }).pipe(takeUntil(stayedDown$));
  }

  /** While subscribed, fails the requests that wait for a server which stays down. */
  watch({ status$ }: McpAsyncClient): Observable<never> {
    return status$.pipe(
      mergeMap((status) => Object.entries(status)),
      groupBy(([name]) => name, { element: ([, { error }]) => error }),
      mergeMap((errors$) =>
        errors$.pipe(
          distinctUntilChanged((before, now) => !before === !now),
          switchMap((error) => (error ? interval(MAX_DOWN_MS).pipe(map(() => error)) : EMPTY)),
          tap(({ message }) => this.#failWaiting(errors$.key, message)),
        ),
      ),
      ignoreElements(),
    );
  }

  #failWaiting(connection: string, reason: string): void {
    const waiting = this.#unlimited.get(connection);
    if (!waiting) return;
    this.#unlimited.set(connection, new Subject());
    waiting.error(new McpClientError('connect', `The server is down. ${reason}`, { connection }));
  }
}
