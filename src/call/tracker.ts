import { defer, finalize, first, Observable, of, race, ReplaySubject, Subject } from 'rxjs';
import type { MonoTypeOperatorFunction, Subscriber } from 'rxjs';
import type { CallRecord } from '../model/callRecord.js';
import { closedError } from '../model/errors.js';
import type { EndedCall } from '../model/events.js';
import { Roster } from '../data/roster.js';
import { failWith } from '../rx/single.js';
import { after } from '../rx/time.js';
import type { McpTool } from '../model/tool.js';

/** The trackers behind merged sources. */
export interface MergedFrom {
  /** The one that hears of the calls which reach no source. */
  readonly home: Tracker | undefined;
  sourceOf(tool: McpTool): Tracker | undefined;
}

/** Knows a client's calls in flight, so that closing can refuse new ones, wait for these and fail the rest. */
export class Tracker {
  readonly ended: Subject<EndedCall>;
  #lastId = 0;
  #isRefusing = false;
  #open = 0;
  readonly #listeners = new Roster<Subscriber<never>>();
  readonly #drained = new Subject<void>();
  readonly #closed = new ReplaySubject<void>(1);

  /** Emits when the client has closed, or if it has. */
  readonly closed$: Observable<void> = this.#closed;

  /** Errors with `closed` when the client closes; for a new subscriber, as soon as closing has begun. */
  readonly closing$ = new Observable<never>((subscriber) => {
    if (this.#isRefusing) throw closedError();
    return this.#listeners.enter(subscriber);
  });

  /** @param merged - Given for merged sources, which have no closing of their own. */
  constructor(private readonly merged?: MergedFrom) {
    this.ended = merged?.home?.ended ?? new Subject();
  }

  /** The same for a call. One that was admitted through merged sources is not new. */
  closingFor(record: CallRecord | undefined): Observable<never> {
    if (!record?.isAdmittedBy(this)) return this.closing$;
    return new Observable((subscriber) => this.#listeners.enter(subscriber));
  }

  /** For merged sources: the tracker of the client whose server has this tool. */
  ownerOf(tool: McpTool): Tracker | undefined {
    const source = this.merged?.sourceOf(tool);
    return source?.ownerOf(tool) ?? source;
  }

  /** Whether anybody is to be told that this call has ended. */
  reports(record: CallRecord): boolean {
    const isSourcesOwn = this.merged !== undefined && record.wasPassedOn;
    return this.ended.observed && !isSourcesOwn && !record.isSuperseded;
  }

  nextId(): number {
    return ++this.#lastId;
  }

  /** Counts a request in or out. */
  count(change: 1 | -1): void {
    if ((this.#open += change) === 0 && this.#isRefusing) this.#drained.next();
  }

  /** Treats a request like one of the client's calls when it closes, or else a call through merged sources. */
  guard<T>(record?: CallRecord): MonoTypeOperatorFunction<T> {
    return (request$) =>
      defer(() => {
        const closing$ = this.closingFor(record);
        if (record) record.admittedBy = this;
        this.count(1);
        return request$.pipe(
          failWith(closing$),
          finalize(() => this.count(-1)),
        );
      });
  }

  /** Refuses new requests, and emits when those in flight have ended or have had `ms` to do so. */
  drain(ms: number): Observable<unknown> {
    this.#isRefusing = true;
    return ms > 0 && this.#open > 0 ? race(this.#drained, after(ms)).pipe(first()) : of(undefined);
  }

  /** Fails the requests in flight. */
  close(): void {
    for (const listener of this.#listeners.values()) listener.error(closedError());
    this.#closed.next();
    this.#closed.complete();
    this.ended.complete();
  }
}
