import { map, Subscription, tap, type MonoTypeOperatorFunction } from 'rxjs';
import { Fault } from '../../model/fault.js';
import type { Caller, Session, SessionHost } from '../../model/session.js';
import { after } from '../../rx/time.js';
import type { HeaderSource } from '../../transports/address.js';
import type { LinkUser } from '../../transports/link.js';
import type { LinkFactory } from '../../transports/route.js';
import { Attempt, type AttemptSettings } from '../attempt.js';
import type { Channel } from '../channel.js';
import { discover, initialize, MODERN_VERSION } from '../handshakes.js';
import { CallerHeaders } from './callerHeaders.js';
import { identityOf } from './identity.js';
import { sessionForUsers } from './sessionForUsers.js';
import { UserGroup } from './userGroup.js';
import { UserRouter } from './userRouter.js';

/** How long the users' sessions wait for the connection's own to be renewed. */
const RENEWAL_MS = 10_000;

/** A user's session lists no tools. That list is its harmless request all the same, and is shown to work in the next session instead. */
const initializeForUser = (channel: Channel) =>
  initialize(channel).pipe(
    tap(({ capabilities }) => capabilities.tools && (channel.check.checkMethod = 'tools/list')),
  );

/** Keeps the users of a connection apart, where its `headers` is a function. */
export class Users {
  readonly #headers: CallerHeaders;
  /** The group of a session that the server has forgotten, and what keeps it meanwhile. */
  #waiting: { readonly group: UserGroup; readonly hold: Subscription } | undefined;

  /** @param hasHeadersPerLink - Whether a link sends its headers only once, as a WebSocket does. */
  constructor(
    source: HeaderSource,
    private readonly settings: AttemptSettings,
    private readonly hasHeadersPerLink: boolean,
  ) {
    const { faults, secrets } = settings;
    this.#headers = new CallerHeaders(source, { secrets, fault: faults.make.bind(faults) });
  }

  /** An attempt at the connection's own session, and the step that gives each credential another where one would join them. */
  attempt(
    host: SessionHost,
    makeLink: LinkFactory,
    life: Subscription,
  ): [Attempt, MonoTypeOperatorFunction<Session>] {
    const headers = this.#headers;
    let key: string | undefined;
    const user: LinkUser = {
      headers: async (caller, request) => {
        if (caller) return headers.toSend(caller);
        const own = await headers.read(undefined, request);
        if (!attempt.isOpen) ({ key } = identityOf(own));
        return own;
      },
    };
    const attempt: Attempt = new Attempt(host, this.settings, user);
    // A socket's headers are made for the socket, so a request without a context has none of its own.
    const takes = ({ context }: Caller) => this.hasHeadersPerLink && context === undefined;
    const keepApart = (session: Session) => {
      if (!attempt.hasSession && !this.hasHeadersPerLink) return session;
      const group = this.#groupFor(session, host, makeLink, life);
      const router = new UserRouter({ session, key, takes }, group.sessions, headers);
      return sessionForUsers(session, group, router);
    };
    return [attempt, map(keepApart)];
  }

  /** The users' sessions end with the connection's own, unless the server has merely forgotten that one. */
  #groupFor(own: Session, host: SessionHost, makeLink: LinkFactory, life: Subscription): UserGroup {
    const { group: last, hold } = this.#waiting ?? {};
    const group = last?.suits(own) ? last : this.#newGroup(own, host, makeLink);
    group.holdFor(life);
    hold?.unsubscribe();
    const keepIfForgotten = (why: unknown) => {
      const { expired, replaced } = Fault.traitsOf(why);
      if (expired && !replaced) this.#keep(group);
    };
    life.add(own.lost$.subscribe({ error: keepIfForgotten }));
    return group;
  }

  #newGroup(own: Session, host: SessionHost, makeLink: LinkFactory): UserGroup {
    const { settings } = this;
    const { faults, requestTimeoutMs } = settings;
    const isModern = own.initializeResult.protocolVersion === MODERN_VERSION;
    return new UserGroup(own, {
      host,
      faults,
      requestTimeoutMs,
      headers: this.#headers,
      open: (userHost, user, life) =>
        new Attempt(userHost, settings, user).run(
          makeLink,
          isModern ? discover : initializeForUser,
          life,
        ),
    });
  }

  #keep(group: UserGroup): void {
    const hold = new Subscription(() => (this.#waiting = undefined));
    const letGo = () => hold.unsubscribe();
    group.holdFor(hold);
    this.#waiting?.hold.unsubscribe();
    this.#waiting = { group, hold };
    hold.add(after(RENEWAL_MS).subscribe(letGo));
    this.settings.onClosing(new Promise<void>((resolve) => hold.add(resolve)), letGo);
  }
}
