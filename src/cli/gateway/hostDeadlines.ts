import { distinctUntilChanged, EMPTY, map, switchMap, takeUntil, timer } from 'rxjs';
import type { Observable } from 'rxjs';
import { interceptCalls, McpClientError } from '../../index.js';
import type { ClientOptions, Customizer, McpAsyncClient, McpConnection } from '../../index.js';
import type { RequestOptions, ToolOperator } from '../../index.js';

/** How long a request waits for a server that is down, before the host is told why. */
const MAX_DOWN_MS = 20_000;

/**
 * Leaves the deadline of a request to the host, as on a direct connection. A timeout from the
 * config or the command line still holds, and handshakes and lists keep the usual one.
 */
export class HostDeadlines {
  /** The connections that the user has given no timeout. */
  readonly #unlimited = new Set<string>();

  /** Client options under which {@link HostDeadlines.customizer} can tell that no timeout was given. */
  static options({
    requestTimeoutMs = Infinity,
    maxCallMs = Infinity,
  }: ClientOptions): ClientOptions {
    return { requestTimeoutMs, maxCallMs };
  }

  readonly customizer: Customizer = (name, spec) => {
    this.#unlimited.delete(name);
    if (spec.requestTimeoutMs !== Infinity) return spec;
    this.#unlimited.add(name);
    return { ...spec, requestTimeoutMs: undefined };
  };

  /** For the client's tools. */
  operator(client: McpAsyncClient): ToolOperator {
    return interceptCalls((call, next) =>
      this.#send(client, call.tool.connection.name, call.options, (options) =>
        next({ ...call, options }),
      ),
    );
  }

  /** The client, for its resources and prompts. */
  forContent(client: McpAsyncClient): McpAsyncClient {
    const connection = (name: string): McpConnection => {
      const own = client.connection(name);
      const requests: Pick<McpConnection, 'readResource' | 'getPrompt'> = {
        readResource: (uri, given = {}) =>
          this.#send(client, name, given, (options) => own.readResource(uri, options)),
        getPrompt: (prompt, args, given = {}) =>
          this.#send(client, name, given, (options) => own.getPrompt(prompt, args, options)),
      };
      return Object.create(own, Object.getOwnPropertyDescriptors(requests)) as McpConnection;
    };
    return Object.create(client, { connection: { value: connection } }) as McpAsyncClient;
  }

  #send<Options extends RequestOptions, T>(
    { status$ }: McpAsyncClient,
    connection: string,
    options: Options,
    send: (options: Options) => Observable<T>,
  ): Observable<T> {
    if (!this.#unlimited.has(connection)) return send(options);
    const stayedDown$ = status$.pipe(
      map((status) => status[connection]?.error),
      distinctUntilChanged((before, now) => !before === !now),
      switchMap((error) => (error ? timer(MAX_DOWN_MS).pipe(map(() => error)) : EMPTY)),
      map(({ message }) => {
        throw new McpClientError('connect', `The server is down. ${message}`, { connection });
      }),
    );
    return send({ ...options, timeoutMs: Infinity }).pipe(takeUntil(stayedDown$));
  }
}
