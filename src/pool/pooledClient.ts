import { defer, from, NEVER, of, ReplaySubject, Subject, switchMap, take, tap } from 'rxjs';
import type { Observable, Subscription } from 'rxjs';
import type { McpAsyncClient } from '../client/asyncApi.js';
import type { Runtime } from '../client/runtime.js';
import type { McpSyncClient } from '../client/syncApi.js';
import { catalogOf } from '../client/toolSource.js';
import { isPending } from '../rx/answer.js';
import { McpClientError } from '../model/errors.js';
import { after } from '../rx/time.js';

/** How long closing waits for a `create` that has not ended. Its client is closed whenever it comes. */
const CREATE_MS = 1000;

/** A client of either facade. */
export type AnyClient = McpAsyncClient | McpSyncClient;

const asyncOf = (client: AnyClient) => ('async' in client ? client.async : client);

/** One key's client, from the call of `create` until it has closed. */
export class PooledClient<Client extends AnyClient> {
  holders = 0;
  /** When the last holder let go. */
  idleSince = 0;
  readonly #made = new ReplaySubject<Client>(1);
  readonly #evicted = new Subject<void>();
  #client: Client | undefined;
  #runtime: Runtime | undefined;
  #isCreating = false;
  #hasFailed = false;
  /** Whether all the client's connections have closed. */
  #isGone = false;
  #waiting: Subscription | undefined;
  #drainMs: number | undefined;
  #onClosed: ((closing?: Promise<void>) => void) | undefined;

  /** Emits the client once it is made, and completes when it is closed. */
  readonly client$: Observable<Client> = this.#made;
  readonly evicted$: Observable<void> = this.#evicted;
  /** Resolves when the client has closed, or could not be made. */
  readonly closed = new Promise<void>((resolve) => (this.#onClosed = resolve)).catch(
    () => undefined,
  );

  constructor(readonly key: string) {}

  /** Whether the client has a call in flight. */
  get isBusy(): boolean {
    return this.#runtime?.isBusy === true;
  }

  /** Whether it has closed and has nothing left to finish, which may be known before `closed` resolves. */
  get hasLetGo(): boolean {
    return this.#hasFailed || (this.#isGone && this.#runtime?.pending.isEmpty === true);
  }

  /** Calls back when the client's last call in flight has ended. */
  onceIdle(callback: () => void): void {
    this.#runtime?.idle$.pipe(take(1)).subscribe(callback);
  }

  evict(): void {
    this.#evicted.next();
  }

  /** Makes the client. `onGone` is called if that fails, or if somebody else closes it. */
  make(create: (key: string) => Client | PromiseLike<Client>, onGone: () => void): void {
    this.#isCreating = true;
    defer(() => {
      const made = create(this.key);
      return isPending(made) ? from(made) : of(made);
    })
      .pipe(
        tap((client) => {
          if (typeof client?.close !== 'function')
            throw new McpClientError('config', "A pool's create must give a client.");
          this.#client = client;
          this.#runtime = catalogOf(asyncOf(client))?.runtime;
          if (this.#drainMs === undefined) this.#made.next(client);
          else this.close(this.#drainMs);
        }),
        // It completes when the client closes.
        switchMap((client): Observable<unknown> => asyncOf(client).logs$ ?? NEVER),
      )
      .subscribe({
        error: (error: unknown) => {
          this.#hasFailed = true;
          this.#waiting?.unsubscribe();
          onGone();
          this.#made.error(error);
          this.#onClosed?.();
        },
        complete: () => {
          this.#isGone = true;
          onGone();
        },
      });
  }

  /** Closes the client, at once or as soon as it is made. */
  close(drainMs = 0): void {
    this.#drainMs = drainMs;
    if (!this.#hasFailed) this.#made.complete();
    this.#waiting?.unsubscribe();
    if (this.#client) this.#onClosed?.(this.#client.close({ drainMs }));
    else if (!this.#isCreating) this.#onClosed?.();
    else if (!this.#hasFailed) this.#waiting = after(CREATE_MS).subscribe(() => this.#onClosed?.());
  }

  /** Shortens the drain of a client that is closing. */
  hurry(drainMs: number): void {
    if (this.isBusy) void this.#client?.close({ drainMs });
  }
}
