import { defer, first, type Observable } from 'rxjs';
import type { Snapshot } from './snapshot.js';

/** A connection, as far as restarting it needs it. */
export interface Restartable {
  readonly snapshot: Snapshot;
  readonly snapshot$: Observable<Snapshot>;
  restart(): void;
}

/** Connects anew, and emits the connection as its first attempt leaves it: with a session or with an error. */
export function restarted(connection: Restartable): Observable<Snapshot> {
  return defer(() => {
    const before = connection.snapshot.starts;
    connection.restart();
    return connection.snapshot$.pipe(
      first(({ state, starts, lease, error }) =>
        state === 'closed' ? true : starts > before && (lease ?? error) !== undefined,
      ),
    );
  });
}
