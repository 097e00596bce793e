import { catchError, concatMap, defer, map, of, race, share, tap, throwError } from 'rxjs';
import type { Observable } from 'rxjs';
import { messageOf } from '../model/errors.js';
import { Fault, type FaultTraits } from '../model/fault.js';
import { RPC } from '../model/rpcCodes.js';
import { after, afterSilence, now } from '../rx/time.js';
import type { Faults } from './faults.js';
import type { Inbox } from './inbox.js';
import type { Rpc } from './rpc.js';

/** How servers refuse a session that they do not know. Gateways and tools answer so too, also after running a call. */
const SUSPECT_STATUSES: readonly unknown[] = [400, 401, 404];
/** How often ordinary errors lead to a check. */
const CHECK_GAP_MS = 5000;
/** How long an error is held for a check, so that its caller's next request meets the new session. */
const HOLD_MS = 1000;
const NOT_RESENT = ' The request may have run, so it was not sent again.';

/**
 * Finds out whether the server has forgotten the session. A refusal's wording is never proof: only a
 * harmless request is, which used to work in this session and is now refused too.
 */
export class SessionCheck {
  /** The method of that harmless request. Until one has worked, nothing can be proved. */
  checkMethod: string | undefined;
  #running$: Observable<FaultTraits | undefined> | undefined;
  #isForgotten = false;
  #checkedAt = -Infinity;

  constructor(
    private readonly rpc: Rpc,
    private readonly inbox: Inbox,
    private readonly faults: Faults,
    private readonly timeoutMs: number,
  ) {}

  /**
   * Fails with a request's error. If the request met a forgotten session, the error says that it did not run.
   *
   * @param isUsers - Set for a user's request, whose errors inside a 200 are looked into as well.
   */
  explain(error: unknown, isUsers = false): Observable<never> {
    const { status, rpcCode } = Fault.traitsOf(error);
    if (isUsers && status === undefined) return this.#lookInto(error);
    // A modern server gives its ordinary errors these statuses.
    const isOrdinary = this.rpc.isModern && rpcCode && rpcCode !== RPC.unsupportedVersion;
    if (!SUSPECT_STATUSES.includes(status) || isOrdinary) return throwError(() => error);
    return this.#verdict((refusal) => SUSPECT_STATUSES.includes(refusal.status), rpcCode).pipe(
      map((isProved) => {
        const refusal = error as Fault;
        if (isProved) throw refusal.with({ notRun: true, once: 'session' });
        throw isUsers && status !== 401 && !rpcCode
          ? refusal.with({}, refusal.code, NOT_RESENT)
          : refusal;
      }),
    );
  }

  /** Fails with an error that came inside a 200. Some servers refuse a session so: it is renewed, but nothing is sent again. */
  #lookInto(error: unknown): Observable<never> {
    const { rpcCode } = Fault.traitsOf(error);
    const fail = () => throwError(() => error);
    if (rpcCode === undefined || !this.rpc.link.hasSession) return fail();
    const verdict$ = this.#verdict(() => false, rpcCode);
    if (/session|initiali[sz]/i.test(messageOf((error as Fault).cause)))
      return race(verdict$, after(HOLD_MS)).pipe(concatMap(fail));
    if (now() - this.#checkedAt >= CHECK_GAP_MS) verdict$.subscribe();
    return fail();
  }

  /** Emits whether the harmless request's refusal is proof. One with the same JSON-RPC error also renews the session. */
  #verdict(isProof: (refusal: FaultTraits) => boolean, rpcCode?: number): Observable<boolean> {
    const ask = () =>
      this.#sendCheck().pipe(
        map((refusal) => {
          if (!refusal) return false;
          const isEchoed = rpcCode !== undefined && refusal.rpcCode === rpcCode;
          if (isEchoed || SUSPECT_STATUSES.includes(refusal.status)) this.#renew(refusal);
          return isProof(refusal);
        }),
      );
    return defer(() => {
      if (this.#isForgotten) return of(isProof({ status: 404 }));
      // A check that was already on its way may have passed just before the session was lost.
      const isEarly = this.#running$ !== undefined;
      return ask().pipe(concatMap((proved) => (proved || !isEarly ? of(proved) : ask())));
    });
  }

  #renew({ status }: FaultTraits): void {
    this.#isForgotten ||= SUSPECT_STATUSES.includes(status);
    const text = `lost its session${status ? ` (HTTP ${status})` : ''}.`;
    this.inbox.lost.error(this.faults.make('connect', text, { status, expired: true }));
  }

  /** Emits the traits of the refusal, or nothing. Those who ask at one time share a request. */
  #sendCheck(): Observable<FaultTraits | undefined> {
    const { checkMethod } = this;
    if (checkMethod === undefined) return of(undefined);
    const isOver = () => (this.#running$ = undefined);
    return (this.#running$ ??= defer(() => {
      this.#checkedAt = now();
      return race(this.rpc.request(checkMethod), afterSilence(this.timeoutMs));
    }).pipe(
      map(() => undefined),
      catchError((error: unknown) => of(Fault.traitsOf(error))),
      tap({ next: isOver, unsubscribe: isOver }),
      share(),
    ));
  }
}
