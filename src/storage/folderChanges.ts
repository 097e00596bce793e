import { watch } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { defer, distinctUntilChanged, exhaustMap, interval, map, merge, Observable } from 'rxjs';
import { ReplaySubject, share, startWith, switchMap } from 'rxjs';
import { createListeners, persist } from './listeners.js';

/** Network drives report no changes, and a system under load drops some, so the folder is also polled. */
const CHECK_MS = 5000;

/**
 * Gives the changes of a folder's files by name, from one watcher that is open while any is subscribed to.
 * Each stream also emits when it has become active, and whenever it may have missed a change.
 */
export function folderChanges(
  root: string,
  makeFolder: () => Promise<void>,
): (name: string) => Observable<unknown> {
  const listeners = createListeners();

  const watching = (folder: string) =>
    new Observable<void>((subscriber) => {
      const watcher = watch(folder, (_event, name) => {
        // The folder itself has gone, so it is watched anew.
        if (name === basename(folder) || name?.includes(folder)) subscriber.complete();
        else if (name) listeners.notify(name);
        else subscriber.next();
      });
      watcher.on('error', (error) => subscriber.error(error));
      const checks$ = interval(CHECK_MS).pipe(
        startWith(0),
        exhaustMap(() => stat(folder)),
        map(({ mtimeMs }) => mtimeMs),
        distinctUntilChanged(),
      );
      subscriber.add(() => watcher.close());
      return checks$.pipe(map(() => undefined)).subscribe(subscriber);
    });

  // The real path, because on Windows the watcher crashes on a short one such as RUNNER~1.
  const folder$ = defer(() => makeFolder().then(() => realpath(root))).pipe(
    switchMap(watching),
    persist(),
    share({ connector: () => new ReplaySubject(1) }),
  );
  return (name) => merge(listeners.of(name), folder$);
}
