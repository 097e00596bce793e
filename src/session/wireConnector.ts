import { catchError, defer, identity, Observable, Subscription, tap } from 'rxjs';
import { hasCode } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Connector, Session, SessionHost } from '../model/session.js';
import type { Address } from '../transports/address.js';
import { routeTo, type LinkFactory } from '../transports/route.js';
import { Attempt, type AttemptSettings } from './attempt.js';
import type { Channel } from './channel.js';
import { Faults } from './faults.js';
import { assumeLegacy, probeEra, type ProbeNotes } from './findEra.js';
import { discover, initialize, MODERN_VERSION } from './handshakes.js';
import { loadSdk } from './sdk.js';
import type { Era, SessionSettings } from './settings.js';

/** A server is taken for legacy from then on if it has said so, or has twice failed the probe and then connected. */
const ENOUGH_EVIDENCE = 2;

const PINNED = {
  legacy: initialize,
  modern: (channel: Channel) =>
    discover(channel).pipe(
      catchError((error: unknown) => {
        const note = ` Its protocol is pinned to ${MODERN_VERSION}, which the server may not speak.`;
        const isAboutRequest = hasCode(error, 'protocol') || hasCode(error, 'interrupted');
        throw isAboutRequest && error instanceof Fault ? error.with({}, 'connect', note) : error;
      }),
    ),
};

/** One session that is being opened. */
interface Opening {
  readonly host: SessionHost;
  /** Closes the link when it ends. */
  readonly life: Subscription;
  readonly probes: boolean;
}

/** Makes sessions with a real server. It finds out which transport and which era it speaks, and remembers the era. */
export async function wireConnector(
  address: Address,
  era: Era,
  given: SessionSettings,
): Promise<Connector> {
  const { name, secrets } = given;
  const tracing = given.openTelemetry ? await import('./tracing.js') : undefined;
  const settings: AttemptSettings = {
    ...given,
    faults: new Faults(name, secrets),
    sdk: given.takesQuestions ? await loadSdk() : undefined,
    newTracer: tracing && ((link) => new tracing.Tracer(address, link)),
  };
  const {
    link,
    fallback,
    auth,
    headers,
    hasHeadersPerLink = false,
  } = await routeTo(address, given);
  const users =
    headers && new (await import('./users/users.js')).Users(headers, settings, hasHeadersPerLink);
  let legacyEvidence = 0;
  /** Set for a server that hung after the probe, for its next attempt. */
  let hungOnProbe = false;

  /** Notes what a session shows of the era, for as long as it lasts. */
  const learn = (session: Session, { isConclusive }: ProbeNotes, life: Subscription) => {
    const isModern = session.initializeResult.protocolVersion === MODERN_VERSION;
    legacyEvidence = isModern ? 0 : legacyEvidence + (isConclusive ? ENOUGH_EVIDENCE : 1);
    const unlearn = (why: unknown) => Fault.traitsOf(why).replaced && (legacyEvidence = 0);
    life.add(session.lost$.subscribe({ error: unlearn }));
  };

  function negotiate(opening: Opening, makeLink: LinkFactory): Observable<Session> {
    const { host, life, probes } = opening;
    const [attempt, keepUsersApart = identity] = users?.attempt(host, makeLink, life) ?? [
      new Attempt(host, settings),
    ];
    if (era !== 'auto') return attempt.run(makeLink, PINNED[era], life).pipe(keepUsersApart);
    const notes: ProbeNotes = {};
    return attempt
      .run(makeLink, probes ? (channel) => probeEra(channel, notes) : assumeLegacy, life)
      .pipe(
        tap({
          next: (session) => learn(session, notes, life),
          unsubscribe: () => (hungOnProbe = !attempt.isOpen && notes.isOpen === true),
        }),
        keepUsersApart,
        catchError((error: unknown) => {
          // A server that may have died of the probe is started once more, without it.
          const mayHaveDied = notes.isOpen !== undefined && attempt.isBroken;
          if (!mayHaveDied || Fault.traitsOf(error).permanent) throw error;
          return negotiate({ ...opening, probes: false }, makeLink);
        }),
      );
  }

  function firstThatWorks(host: SessionHost, life: Subscription): Observable<Session> {
    const opening = { host, life, probes: legacyEvidence < ENOUGH_EVIDENCE && !hungOnProbe };
    hungOnProbe = false;
    return negotiate(opening, link).pipe(
      catchError((error: unknown) => {
        const { status = 500 } = Fault.traitsOf(error);
        if (!fallback || !hasCode(error, 'connect') || status >= 500) throw error;
        return negotiate(opening, fallback).pipe(
          catchError((second: unknown) => {
            throw hasCode(second, 'unauthorized') ? second : error;
          }),
        );
      }),
    );
  }

  // The handshake's operators complete, so that an open session does not hold them.
  const open = (host: SessionHost) =>
    new Observable<Session>((subscriber) => {
      const life = new Subscription();
      subscriber.add(
        firstThatWorks(host, life).subscribe({
          next: (session) => subscriber.next(session),
          error: (error: unknown) => subscriber.error(error),
        }),
      );
      return life;
    });

  const linkHost = (host: SessionHost) => new Attempt(host, settings).linkHost;
  return {
    open,
    auth: auth && {
      begin: (request, host) => defer(() => auth.begin(request, linkHost(host))),
      finish: (callback, host) => defer(() => auth.finish(callback, linkHost(host))),
      signOut: (host) => defer(() => auth.signOut(linkHost(host))),
      mayProceed: () => defer(() => auth.mayProceed()),
      signInId$: auth.signInId$,
    },
  };
}
