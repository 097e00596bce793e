import { defer, finalize, share, type Observable, type ShareConfig } from 'rxjs';

/** Shares one stream among the subscribers of a key, and forgets it when the last has left. */
export function sharedByKey<T>(
  make: (key: string) => Observable<T>,
  config: ShareConfig<T> = {},
): (key: string) => Observable<T> {
  const streams = new Map<string, Observable<T>>();
  return (key) =>
    defer(() => {
      const stream$ =
        streams.get(key) ??
        make(key).pipe(
          finalize(() => streams.delete(key)),
          share(config),
        );
      streams.set(key, stream$);
      return stream$;
    });
}
