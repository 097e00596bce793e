import type { Observable } from 'rxjs';
import type { Connection } from './connection.js';
import { connectOnce } from './connectOnce.js';
import { sleepWhenQuiet } from './sleepWhenQuiet.js';
import type { Transition } from './snapshot.js';
import { supervise } from './supervise.js';

/**
 * A connection's life from one start until it sleeps or has failed for good.
 *
 * @param isAwaited - Whether somebody is subscribed to its tools. A server that has yet to list them is then not given up.
 */
export function keepConnected(
  connection: Connection,
  isAwaited: () => boolean,
): Observable<Transition> {
  const { name, setup, activity } = connection;
  const maySleep = () => connection.snapshot.isListed || !isAwaited();
  return supervise(name, connectOnce(connection, setup), setup.reconnect).pipe(
    sleepWhenQuiet(activity, setup.idleMs, maySleep),
  );
}
