import { map, of, type OperatorFunction } from 'rxjs';
import type { CallEvent } from '../model/tool.js';
import { switchAt } from '../rx/switchAt.js';
import type { Answered, SessionEvent } from './converse.js';

/** Holds a result until the changes of the tools that were announced during its call are in the catalog. */
export function awaitFreshTools(): OperatorFunction<SessionEvent, CallEvent> {
  return switchAt(
    (event: SessionEvent): event is Answered => event.type === 'result',
    ({ result, lease: { freshness }, announced }) => {
      const event: CallEvent = { type: 'result', result };
      if (freshness.announced === announced) return of(event);
      return freshness.caughtUp().pipe(map(() => event));
    },
  );
}
