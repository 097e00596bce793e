import type { InitializeResult } from '@modelcontextprotocol/client';
import { catchError, defer, finalize, map, merge, Subscription, switchMap, take, tap } from 'rxjs';
import type { Observable } from 'rxjs';
import { McpClientError, messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Session, SessionHost } from '../model/session.js';
import type { Link, LinkHost, LinkUser } from '../transports/link.js';
import type { LinkFactory } from '../transports/route.js';
import type { Channel } from './channel.js';
import type { Faults } from './faults.js';
import { Inbox } from './inbox.js';
import { Rpc } from './rpc.js';
import type { Sdk } from './sdk.js';
import { serveRequests } from './serveRequests.js';
import { SessionCheck } from './sessionCheck.js';
import type { SessionSettings } from './settings.js';
import { throttleWarnings } from './throttleWarnings.js';
import { traced } from './traced.js';
import type { Tracer } from './tracing.js';
import { wireSession } from './wireSession.js';

/** What all attempts on one server share. */
export interface AttemptSettings extends SessionSettings {
  readonly faults: Faults;
  readonly sdk: Sdk | undefined;
  readonly newTracer: ((link: Link) => Tracer) | undefined;
}

/** A failure, where it has struck a handshake: there, nothing "may have run". */
function handshakeError(cause: unknown, faults: Faults): McpClientError {
  if (!(cause instanceof McpClientError))
    return faults.make('connect', `failed in the handshake: ${messageOf(cause)}`, { cause });
  const aboutRequest = cause.code === 'interrupted' || cause.code === 'protocol';
  return aboutRequest && cause instanceof Fault ? cause.with({}, 'connect') : cause;
}

/** One link, and one handshake over it. */
export class Attempt {
  isOpen = false;
  /** The session, as the link sees it. */
  readonly linkHost: LinkHost;
  readonly #inbox: Inbox;
  /** What goes on for as long as the link is sound. */
  readonly #work = new Subscription();
  #channel: Channel | undefined;
  #signInId: string | undefined;

  constructor(
    private readonly host: SessionHost,
    private readonly settings: AttemptSettings,
    user?: LinkUser,
  ) {
    const { faults, secrets, maxMessageBytes } = settings;
    const warn = throttleWarnings((message) => host.warn(message));
    const inbox = (this.#inbox = new Inbox(host, secrets, warn));
    this.linkHost = {
      user,
      maxMessageBytes,
      secrets,
      fault: (code, text, details) => faults.make(code, text, details),
      message: (message, origin) => inbox.receive(message, origin),
      failed: (id, fault) => this.#channel?.rpc.fail(id, fault),
      refused: (fault) => this.#channel?.check.explain(fault).subscribe({ error: () => undefined }),
      stale: (fault) => inbox.lost.error(fault),
      signedIn: (id) => {
        user?.signedIn?.(id);
        this.#noteSignIn(id);
      },
      broken: (fault) => this.#break(fault),
      alive: () => inbox.received++,
      resumed: () => inbox.noteGap(),
      stderr: (line) => host.stderr(line),
      warn,
    };
  }

  /** Whether the link itself has gone, as when a child exits. */
  get isBroken(): boolean {
    return this.#channel?.rpc.broken !== undefined;
  }

  /** Whether the server knows the link by an id, and so may keep state for it. */
  get hasSession(): boolean {
    return this.#channel?.rpc.link.hasSession === true;
  }

  /** Emits the session and completes. The link is closed if that fails or is given up, and otherwise when `life` ends. */
  run(
    makeLink: LinkFactory,
    handshake: (channel: Channel) => Observable<InitializeResult>,
    life: Subscription,
  ): Observable<Session> {
    const link = Promise.resolve(this.linkHost).then(traced(makeLink, this.settings));
    const open = this.#closeAtEnd(link);
    life.add(open);
    const shakeHands = (channel: Channel) =>
      defer(() => channel.rpc.link.start()).pipe(
        switchMap(() => handshake(channel)),
        switchMap((result) => wireSession(channel, result, (work$) => this.#keep(work$))),
      );
    const session$ = defer(() => link).pipe(
      map((made) => (this.#channel = this.#channelOn(made))),
      tap((channel) => this.#keep(serveRequests(channel))),
      switchMap(shakeHands),
    );
    return merge(this.#inbox.lost, session$).pipe(
      take(1),
      tap((session) => {
        this.isOpen = true;
        Object.assign(session, { signInId: this.#signInId });
      }),
      finalize(() => this.isOpen || open.unsubscribe()),
      catchError((error: unknown) => {
        throw handshakeError(error, this.settings.faults);
      }),
    );
  }

  #closeAtEnd(link: Promise<Link>): Subscription {
    return new Subscription(() => {
      this.#work.unsubscribe();
      const ended = this.#channel?.rpc.end() ?? Promise.resolve();
      this.settings.onClosing(ended.then(async () => (await link).close()));
    });
  }

  #noteSignIn(id: string | undefined): void {
    if (!this.isOpen) this.#signInId = id;
  }

  #keep(work$: Observable<unknown>): void {
    const fail = (cause: unknown) =>
      this.#break(this.settings.faults.make('connect', `failed: ${messageOf(cause)}`, { cause }));
    this.#work.add(work$.subscribe({ error: fail }));
  }

  #channelOn(link: Link): Channel {
    const { faults, requestTimeoutMs, sdk, newTracer } = this.settings;
    const inbox = this.#inbox;
    const rpc = new Rpc(link, faults, newTracer?.(link));
    const check = new SessionCheck(rpc, inbox, faults, requestTimeoutMs);
    inbox.onReply = (reply, status) => rpc.settle(reply, status);
    return { rpc, inbox, check, faults, host: this.host, requestTimeoutMs, sdk };
  }

  #break(why: Fault): void {
    // First, so that a caller who reacts to the failure with a new call waits for the next session.
    const lose = () => this.#inbox.lost.error(why);
    if (this.#channel) this.#channel.rpc.break(why, lose);
    else lose();
    this.#work.unsubscribe();
  }
}
