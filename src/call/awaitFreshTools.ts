import { map, Observable, type MonoTypeOperatorFunction } from 'rxjs';
import type { Flight } from '../connection/flight.js';
import type { CallEvent } from '../model/tool.js';

/** Holds a result until the changes of the tools that were announced during its call are in the catalog. */
export function awaitFreshTools(flight: Flight): MonoTypeOperatorFunction<CallEvent> {
  // `concatMap` would cost each of a flood of progress events a subscription.
  return (events$) =>
    new Observable((subscriber) => {
      let isHolding = false;
      return events$.subscribe({
        next: (event) => {
          const freshness = event.type === 'result' ? flight.lease?.freshness : undefined;
          if (!freshness || freshness.announced === flight.announced) return subscriber.next(event);
          isHolding = true;
          freshness
            .caughtUp()
            .pipe(map(() => event))
            // eslint-disable-next-line rxjs-x/no-nested-subscribe -- See above.
            .subscribe(subscriber);
        },
        error: (error: unknown) => subscriber.error(error),
        complete: () => isHolding || subscriber.complete(),
      });
    });
}
