import { ReplaySubject, Subject } from 'rxjs';
import type { Fault } from '../core/fault.js';
import type { ListCapability, SessionHost } from '../core/session.js';
import type { CallProgress } from '../core/tool.js';
import { isRecord } from '../core/values.js';
import type { Secrets } from '../transports/secrets.js';
import { LIST_CHANGES, toLog, toProgress } from './notifications.js';

/** Where a session's notifications arrive, as streams. */
export class Inbox {
  readonly lost = new ReplaySubject<Fault>(1);
  readonly changes = new Subject<ListCapability>();
  readonly updatedUris = new Subject<string>();
  /** The calls in flight, by their progress token. */
  readonly progress = new Map<string | number, (event: CallProgress) => void>();

  constructor(
    private readonly host: SessionHost,
    private readonly secrets: Secrets,
  ) {}

  /** Takes a notification, unless it is one for the SDK. */
  take(method: string, rawParams: unknown): boolean {
    const params = isRecord(rawParams) ? rawParams : {};
    if (method === 'notifications/progress') {
      const event = toProgress(params, this.secrets);
      if (event) this.progress.get(event.progressToken)?.(event);
      else this.host.warn('Skipped a malformed progress notification.');
    } else if (method === 'notifications/message') {
      const event = toLog(params, this.host.name, this.secrets);
      if (event) this.host.log(event);
      else this.host.warn('Skipped a log message with an unknown level.');
    } else if (method === 'notifications/resources/updated') {
      this.updatedUris.next(String(params.uri));
    } else {
      const capability = LIST_CHANGES.get(method);
      if (!capability) return false;
      this.changes.next(capability);
    }
    return true;
  }

  /** Has every list fetched again, after a time in which changes could not arrive. */
  mayHaveMissedChanges(): void {
    for (const capability of LIST_CHANGES.values()) this.changes.next(capability);
  }
}
