import type { InitializeResult } from '@modelcontextprotocol/client';
import { BehaviorSubject, catchError, concatMap, EMPTY, ignoreElements, map, merge } from 'rxjs';
import { of, ReplaySubject, retry, switchMap, take, tap, throwError, timer } from 'rxjs';
import type { Observable } from 'rxjs';
import { hasCode } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import { RPC } from '../model/rpcCodes.js';
import { afterSilence } from '../rx/time.js';
import type { Channel } from './channel.js';
import { ServerError } from './faults.js';
import { discover, envelopeOf, initialize, MODERN_VERSION } from './handshakes.js';

const PATIENCE_MS = 3000;
const PING_AFTER_MS = 400;
/** The part of an attempt's time after which it is as good as lost. */
const NEARLY_ALL = 0.9;

/** What has become of a probe. */
export interface ProbeNotes {
  /** Whether it is on its way and has had no reply. */
  isOpen?: boolean;
  /** Whether the server itself has shown that it is a legacy one. */
  isConclusive?: boolean;
}

/** A modern server's handshake, or why the legacy one should be tried. */
type Finding = InitializeResult | 'refused' | 'failed' | 'silent';

/** Whether a failure is one that a legacy handshake would meet as well, so that trying it is of no use. */
function endsTheAttempt(error: unknown): boolean {
  const { notRun, permanent, status, challenged } = Fault.traitsOf(error);
  if (status === 401 || status === 403) return challenged ?? true;
  return (notRun ?? permanent ?? false) || hasCode(error, 'config');
}

/** Whether the server, and not the way to it, has turned a request down. */
function isRefusal(error: unknown): boolean {
  const { status = 0, rpcCode } = Fault.traitsOf(error);
  return (
    hasCode(error, 'protocol') && status < 500 && status !== 408 && rpcCode !== RPC.internalError
  );
}

/** A gateway's failure says nothing about the era, and a server that names our version as supported is no legacy one. */
function deservesAnotherProbe(error: unknown): boolean {
  if (hasCode(error, 'interrupted')) return true;
  const { cause } = Object(error) as Error;
  if (!(cause instanceof ServerError) || cause.code !== RPC.unsupportedVersion) return false;
  const { supported } = Object(cause.data) as { supported?: unknown };
  return Array.isArray(supported) && supported.includes(MODERN_VERSION);
}

/** Emits when the probe seems to have been passed over. */
function passedOver(channel: Channel, isWaiting$: Observable<boolean>): Observable<Finding> {
  const { rpc, inbox, requestTimeoutMs } = channel;
  // A sign-in or a 429 is not the server's silence.
  const silentFor = (ms: number) =>
    isWaiting$.pipe(
      switchMap((yes) => (yes ? afterSilence(ms) : EMPTY)),
      map(() => 'silent' as const),
    );
  // Silence may mean a server that is still starting, or one that ignores the probe. Only the second
  // kind answers a later ping first.
  const pinged$ = timer(PING_AFTER_MS).pipe(
    concatMap(() => rpc.request('ping', { _meta: envelopeOf(channel) })),
    catchError(() => EMPTY),
  );
  // Some servers cannot read the probe well enough to quote its id.
  const refused = map(() => 'refused' as const);
  // Over Streamable HTTP each request gets a response, so a slow one says nothing of the version.
  // Only an attempt that is about to fail tries `initialize`, for a server that drops unknown methods.
  if (rpc.link.streamPerRequest)
    return merge(refused(inbox.unaddressed), silentFor(requestTimeoutMs * NEARLY_ALL));
  return merge(
    silentFor(Math.min(PATIENCE_MS, requestTimeoutMs / 2)),
    refused(merge(inbox.unaddressed, pinged$)),
  );
}

/** The legacy handshake, or the modern one if the server refuses it and turns out to be modern after all. */
function legacyOr(
  channel: Channel,
  modern: (refusal: unknown) => Observable<Finding>,
): Observable<InitializeResult> {
  return initialize(channel).pipe(
    catchError((error: unknown) => {
      if (!hasCode(error, 'protocol')) throw error;
      return modern(error).pipe(
        catchError(() => of('failed' as const)),
        map((finding) => {
          if (typeof finding === 'string') throw error;
          return finding;
        }),
      );
    }),
  );
}

/** Shakes hands with a server that is taken for legacy, without a probe. */
export function assumeLegacy(channel: Channel): Observable<InitializeResult> {
  return legacyOr(channel, () => discover(channel));
}

/**
 * Finds the era with a `server/discover` probe, and shakes hands in it. A legacy server that
 * mishandles the probe still connects, soon, and in the same process. The probe stays open meanwhile,
 * so a modern server that was only slow connects too.
 */
export function probeEra(channel: Channel, notes: ProbeNotes): Observable<InitializeResult> {
  const isWaiting = new BehaviorSubject(true);
  const outcome = new ReplaySubject<Finding>(1);
  const probe$ = discover(channel, { onWaiting: (yes) => isWaiting.next(yes) }).pipe(
    retry({
      count: 1,
      delay: (error: unknown) =>
        deservesAnotherProbe(error) && !channel.rpc.broken ? of(0) : throwError(() => error),
    }),
    catchError((error: unknown): Observable<Finding> => {
      if (endsTheAttempt(error) || channel.rpc.broken) throw error;
      return of(isRefusal(error) ? 'refused' : 'failed');
    }),
    tap({ subscribe: () => (notes.isOpen = true), next: () => (notes.isOpen = false) }),
    tap({
      next: (finding) => outcome.next(finding),
      error: (error: unknown) => outcome.error(error),
    }),
    ignoreElements(),
    catchError(() => EMPTY),
  );

  const handshake$ = merge(outcome, passedOver(channel, isWaiting)).pipe(
    take(1),
    concatMap((finding) => {
      if (typeof finding !== 'string') return of(finding);
      notes.isConclusive = finding === 'refused';
      return legacyOr(channel, (refusal) => {
        if (finding === 'silent') return outcome;
        const isModern = Fault.traitsOf(refusal).rpcCode === RPC.unsupportedVersion;
        return isModern ? discover(channel) : merge(outcome, of(finding)).pipe(take(1));
      });
    }),
  );
  return merge(handshake$, probe$).pipe(take(1));
}
