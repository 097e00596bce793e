import { catchError, combineLatest, defaultIfEmpty, of, merge, startWith, timer } from 'rxjs';
import type { Observable } from 'rxjs';
import { isRecord } from '../../data/values.js';
import type { Follow, Topic } from '../../server/changes.js';

const MAX_RESOURCES = 1024;
/** How long a host waits for a slow server before its `subscriptions/listen` is acknowledged anyway. */
const MAX_WAIT_MS = 5000;

/** Whether a message opens a modern host's stream of changes. */
export const isListen = (message: unknown): message is { id: unknown; params: unknown } =>
  isRecord(message) && message.method === 'subscriptions/listen';

/**
 * Follows what a `subscriptions/listen` asks for, which the SDK answers without asking the server.
 * It emits when the request may be acknowledged.
 */
export function followListen({ params }: { params: unknown }, follow: Follow): Observable<unknown> {
  const wanted = isRecord(params) && isRecord(params.notifications) ? params.notifications : {};
  const uris: unknown[] = Array.isArray(wanted.resourceSubscriptions)
    ? wanted.resourceSubscriptions.slice(0, MAX_RESOURCES)
    : [];
  const followed = (topic: Topic) =>
    follow(topic).pipe(
      catchError(() => of(undefined)),
      defaultIfEmpty(undefined),
    );
  // A host lists after it listens, so only a resource has to be waited for.
  const lists = (['tools', 'resources', 'prompts'] as const)
    .filter((list) => wanted[`${list}ListChanged`] === true)
    .map((list) => followed(list).pipe(startWith(undefined)));
  const resources = uris
    .filter((uri) => typeof uri === 'string')
    .map((uri) => merge(followed({ uri }), timer(MAX_WAIT_MS)));
  return combineLatest([of(undefined), ...lists, ...resources]);
}
