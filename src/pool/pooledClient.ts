import { defer, from, NEVER, of, ReplaySubject, switchMap, tap } from 'rxjs';
import type { Observable, Subscription } from 'rxjs';
import type { McpAsyncClient } from '../client/asyncApi.js';
import type { McpSyncClient } from '../client/syncApi.js';
import { isPending } from '../rx/answer.js';
import { McpClientError } from '../model/errors.js';
import { after } from '../rx/time.js';

/** How long closing waits for a `create` that has not ended. Its client is closed whenever it comes. */
const CREATE_MS = 1000;

/** A client of either facade. */
export type AnyClient = McpAsyncClient | McpSyncClient;

/** One key's client, from the call of `create` until it has closed. */
export class PooledClient<Client extends AnyClient> {
  holders = 0;
  /** When the last holder let go. */
  idleSince = 0;
  readonly #made = new ReplaySubject<Client>(1);
  #client: Client | undefined;
  #hasFailed = false;
  #waiting: Subscription | undefined;
  #drainMs: number | undefined;
  #onClosed: ((closing?: Promise<void>) => void) | undefined;

  /** Emits the client once it is made, and completes when it is closed. */
  readonly client$: Observable<Client> = this.#made;
  /** Resolves when the client has closed, or could not be made. */
  readonly closed = new Promise<void>((resolve) => (this.#onClosed = resolve)).catch(
    () => undefined,
  );

  constructor(readonly key: string) {}

  /** Makes the client. `onGone` is called if that fails, or if somebody else closes it. */
  make(create: (key: string) => Client | PromiseLike<Client>, onGone: () => void): void {
    defer(() => {
      const made = create(this.key);
      return isPending(made) ? from(made) : of(made);
    })
      .pipe(
        tap((client) => {
          if (typeof client?.close !== 'function')
            throw new McpClientError('config', "A pool's create must give a client.");
          this.#client = client;
          if (this.#drainMs === undefined) this.#made.next(client);
          else this.close(this.#drainMs);
        }),
        // It completes when the client closes.
        switchMap(
          (client: AnyClient): Observable<unknown> =>
            ('async' in client ? client.async : client).logs$ ?? NEVER,
        ),
      )
      .subscribe({
        error: (error: unknown) => {
          this.#hasFailed = true;
          this.#waiting?.unsubscribe();
          onGone();
          this.#made.error(error);
          this.#onClosed?.();
        },
        complete: onGone,
      });
  }

  /** Closes the client, at once or as soon as it is made. */
  close(drainMs = 0): void {
    this.#drainMs = drainMs;
    if (!this.#hasFailed) this.#made.complete();
    this.#waiting?.unsubscribe();
    if (this.#client) this.#onClosed?.(this.#client.close({ drainMs }));
    else if (!this.#hasFailed) this.#waiting = after(CREATE_MS).subscribe(() => this.#onClosed?.());
  }
}
