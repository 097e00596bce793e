import type { Subscription } from 'rxjs';
import type { Caller, Session } from '../../model/session.js';
import { after } from '../../rx/time.js';
import type { Identity } from './identity.js';
import { UserSession, type UserSetup } from './userSession.js';

/** How many users of one connection have a session at once. */
export const MAX_USER_SESSIONS = 1000;
/** How long a user's session lasts without a request. */
export const USER_IDLE_MS = 600_000;

/** The sessions of one connection's users: each is opened on demand, and ended when idle or to make room. */
export class UserSessions {
  /** The latest of each credential. A lost one stays while it has requests, to be given its successor. */
  readonly #latest = new Map<string, UserSession>();
  readonly #all = new Set<UserSession>();
  /** Those without a request, the longest idle first, each with its timer. */
  readonly #idle = new Map<UserSession, Subscription>();
  #isClosed = false;

  constructor(private readonly setup: UserSetup) {}

  /** Those that take requests. */
  get open(): Session[] {
    return [...this.#latest.values()].flatMap(({ session, isLost }) => (!isLost && session) || []);
  }

  has(key: string): boolean {
    return this.#latest.has(key);
  }

  /** Gives the session of an identity, and keeps it until `life` ends. Throws if there is no room for it. */
  hold(identity: Identity, caller: Caller, life: Subscription): UserSession {
    const known = this.#latest.get(identity.key);
    const user = known?.isLost === false ? known : this.#admit(identity, known);
    this.#wake(user);
    const isHeld = user.includes(caller);
    user.enter(caller);
    if (user !== known) user.open(() => this.#restIfUnused(user));
    if (!isHeld)
      life.add(() => {
        user.callers.delete(caller);
        this.#restIfUnused(user);
      });
    return user;
  }

  close(): void {
    this.#isClosed = true;
    for (const user of this.#all) this.#end(user);
  }

  #admit(identity: Identity, lost: UserSession | undefined): UserSession {
    const { faults } = this.setup;
    if (this.#isClosed) throw faults.make('connect', 'was closed.');
    if (!lost && this.#latest.size >= MAX_USER_SESSIONS) {
      const [longestIdle] = this.#idle.keys();
      const text = `has requests of ${MAX_USER_SESSIONS} credentials in flight, and no session for another. Try again later.`;
      if (!longestIdle) throw faults.make('overloaded', text);
      this.#end(longestIdle);
    }
    const user = new UserSession(identity, this.setup);
    if (lost) lost.successor = user;
    this.#latest.set(identity.key, user);
    this.#all.add(user);
    return user;
  }

  #restIfUnused(user: UserSession): void {
    if (user.callers.size > 0) return;
    if (user.isLost || !user.session || user.identity.isSingleUse) return this.#end(user);
    this.#idle.set(
      user,
      after(USER_IDLE_MS).subscribe(() => this.#end(user)),
    );
  }

  #wake(user: UserSession): void {
    this.#idle.get(user)?.unsubscribe();
    this.#idle.delete(user);
  }

  #end(user: UserSession): void {
    const { key } = user.identity;
    if (this.#latest.get(key) === user) this.#latest.delete(key);
    this.#all.delete(user);
    this.#wake(user);
    user.end();
  }
}
