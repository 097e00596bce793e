import { platform } from '#platform';
import { Observable, type MonoTypeOperatorFunction } from 'rxjs';
import type { InContext } from '../model/session.js';

/** Gives a way back into the present async context, where there is such a thing. */
export const captureContext: () => InContext = platform.captureContext;

/** Runs work in the context of no call. A socket's events come in that of whichever call opened it. */
export const outsideCalls: InContext = captureContext();

/** Subscribes to the source in an async context. */
export function subscribeIn<T>(inContext: InContext): MonoTypeOperatorFunction<T> {
  return (source) => new Observable((subscriber) => inContext(() => source.subscribe(subscriber)));
}
