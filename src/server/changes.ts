import type { ServerEvent } from '@modelcontextprotocol/server';
import { combineLatest, defer, distinctUntilChanged, filter, finalize, map, share } from 'rxjs';
import { ReplaySubject, throwError, type Observable } from 'rxjs';
import { sameData } from '../data/values.js';
import type { Offer } from './offer.js';

/** A list, or one resource, whose changes a host can hear of. */
export type Topic = 'tools' | 'resources' | 'prompts' | { readonly uri: string };

function valuesOf({ tools$, content }: Offer, topic: Topic): Observable<unknown> {
  if (topic === 'tools') return tools$.pipe(distinctUntilChanged(sameData));
  if (!content) return throwError(() => new Error('No resources or prompts are served.'));
  if (typeof topic === 'object') return content.requests.watchResource(topic.uri);
  const list$: Observable<unknown> =
    topic === 'prompts'
      ? content.prompts$
      : combineLatest([content.resources$, content.templates$]);
  return list$.pipe(distinctUntilChanged(sameData));
}

/** Gives a function that follows a topic. */
export type Follow = (topic: Topic) => Observable<unknown>;

/**
 * Announces each change of a topic once, for as long as anyone follows it. Following emits when the
 * present state is known, so that no later change can be missed.
 */
export function announceChanges(offer: Offer, announce: (event: ServerEvent) => void): Follow {
  const followed = new Map<string, Observable<unknown>>();
  return (topic) =>
    defer(() => {
      const key = JSON.stringify(topic);
      const event: ServerEvent =
        typeof topic === 'object'
          ? { kind: 'resource_updated', uri: topic.uri }
          : { kind: `${topic}_list_changed` };
      const ready$ =
        followed.get(key) ??
        valuesOf(offer, topic).pipe(
          map((_, index) => index > 0 && (announce(event), true)),
          filter((isChange) => !isChange),
          finalize(() => followed.delete(key)),
          share({ connector: () => new ReplaySubject(1) }),
        );
      followed.set(key, ready$);
      return ready$;
    });
}
