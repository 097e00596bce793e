import { Observable, type OperatorFunction } from 'rxjs';
import type { CallProgress } from '../model/tool.js';
import type { Channel } from './channel.js';

/** Adds a call's progress notifications to its events, for as long as those last. */
export function withProgress<T>(
  { inbox }: Channel,
  token: string | number,
  onProgress?: () => void,
): OperatorFunction<T, T | CallProgress> {
  return (events$) =>
    new Observable((subscriber) => {
      const listener = (event: CallProgress) => {
        onProgress?.();
        subscriber.next(event);
      };
      inbox.progress.set(token, listener);
      // The call's next round may have taken the token over by then.
      subscriber.add(() => inbox.progress.get(token) === listener && inbox.progress.delete(token));
      return events$.subscribe(subscriber);
    });
}
