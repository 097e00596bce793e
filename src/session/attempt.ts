import {
  catchError,
  defer,
  filter,
  finalize,
  map,
  merge,
  NEVER,
  switchMap,
  tap,
  type Observable,
} from 'rxjs';
import { McpClientError, messageOf } from '../core/errors.js';
import { Fault } from '../core/fault.js';
import type { Session, SessionHost } from '../core/session.js';
import type { Link, LinkHost } from '../transports/link.js';
import type { LinkFactory } from '../transports/route.js';
import type { Faults } from './faults.js';
import { handshake, type Era } from './handshake.js';
import { Inbox } from './inbox.js';
import { Wire } from './wire.js';

/** What holds for all sessions with one server. */
export interface SessionSettings {
  readonly maxMessageBytes: number;
  readonly requestTimeoutMs: number;
  readonly openTelemetry: boolean;
  /** Told of each link that is being closed, so that the client's `close()` can wait for it. */
  readonly onClosing: (closing: Promise<unknown>) => void;
}

/** Our own error from within the SDK's wrapping, or else a new one. */
function handshakeError(error: unknown, era: Era, faults: Faults): McpClientError {
  const wrapped =
    error instanceof Error &&
    !(error instanceof McpClientError) &&
    error.cause instanceof McpClientError;
  const cause = wrapped ? error.cause : error;
  if (!(cause instanceof McpClientError)) {
    return faults.make('connect', `failed in the handshake: ${messageOf(cause)}`, { cause });
  }
  const aboutRequest = cause.code === 'interrupted' || cause.code === 'protocol';
  return aboutRequest && cause instanceof Fault
    ? cause.inHandshake(
        era === 'modern'
          ? ' Its protocol is pinned to 2026-07-28, which the server may not speak.'
          : '',
      )
    : cause;
}

/** One link and one handshake over it. */
export class Attempt {
  opened = false;
  #wire: Wire | undefined;
  readonly #inbox: Inbox;
  /** The session, as the link sees it. */
  readonly linkHost: LinkHost;

  constructor(
    private readonly host: SessionHost,
    private readonly faults: Faults,
    private readonly settings: SessionSettings,
  ) {
    const { secrets } = faults;
    const inbox = (this.#inbox = new Inbox(host, secrets));
    this.linkHost = {
      maxMessageBytes: settings.maxMessageBytes,
      secrets,
      fault: (code, text, details) => faults.make(code, text, details),
      message: (message) => this.#wire?.receive(message),
      failed: (id, fault) => this.#wire?.fail(id, fault),
      stale: (fault) => inbox.lost.next(fault),
      broken: (fault) => (this.#wire ? this.#wire.break(fault) : inbox.lost.next(fault)),
      excuse: (wait) => {
        // The refusal that causes the wait is a sign of life.
        if (this.#wire) this.#wire.received++;
        return this.probe?.excuse(wait) ?? wait;
      },
      resumed: () => inbox.mayHaveMissedChanges(),
      stderr: (line) => host.stderr(line),
      warn: (message) => host.warn(secrets.redact(message)),
    };
  }

  /** The probe of this attempt, if one was sent. */
  get probe(): Wire['probe'] {
    return this.#wire?.probe;
  }

  /** Emits the session, or fails to. Unsubscribing closes the link, however far it has come. */
  run(makeLink: LinkFactory, era: Era): Observable<Session> {
    const { host, faults, settings, linkHost } = this;
    const inbox = this.#inbox;
    const link$ = Promise.resolve(linkHost).then(makeLink);
    const start = (link: Link) => {
      const wire = (this.#wire = new Wire(link, inbox, faults, (message) =>
        linkHost.warn(message),
      ));
      return link.start().then(() => wire);
    };
    const failure$ = inbox.lost.pipe(
      filter(() => !this.opened),
      map((fault) => {
        throw fault;
      }),
    );
    const session$ = defer(() => link$).pipe(
      switchMap(start),
      switchMap((wire) => handshake({ ...settings, wire, inbox, faults, host }, era)),
      tap(() => (this.opened = true)),
    );
    return merge(failure$, session$, NEVER).pipe(
      finalize(() => {
        this.probe?.stop();
        const ended = this.#wire?.end() ?? Promise.resolve();
        settings.onClosing(ended.then(async () => (await link$).close()));
      }),
      catchError((error: unknown) => {
        throw handshakeError(error, era, faults);
      }),
    );
  }
}
