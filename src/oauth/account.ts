import {
  catchError,
  defer,
  distinctUntilChanged,
  EMPTY,
  Observable,
  startWith,
  switchMap,
} from 'rxjs';
import type { BeginRequest, SignInPage } from '../model/signIn.js';
import type { LinkHost } from '../transports/link.js';
import { beginOnRequest, isLive } from './beginSignIn.js';
import { queryOf } from './callback.js';
import type { Challenge, Credentials, Token } from './credentials.js';
import { discover } from './discover.js';
import { DpopSessions, isBound } from './dpop.js';
import { SignInNeeded } from './errors.js';
import { finishSignIn, signInOf } from './finishSignIn.js';
import type { AuthServer } from './formats.js';
import { openRecords, recordsOf, recordsOfVersion1 } from './migrate.js';
import type { Settings } from './options.js';
import type { Records } from './records.js';
import { renew } from './renew.js';
import { OAuthRequests } from './requests.js';
import { STEP_GRACE_MS, type Runner } from './runner.js';
import { bindSecret, serverOfOwn } from './secretIssuer.js';
import { revoke, signOut } from './signOut.js';
import type { Memory, Turn } from './turn.js';
import { UnsavedGrant } from './unsavedGrant.js';

/** How long `close()` waits for a storage that fails to take refreshed tokens. */
const SAVE_GRACE_MS = 5000;

/** The authorization server that the user has tokens from, or else the one that the MCP server names for sure. */
async function presentServer(turn: Turn): Promise<AuthServer | undefined> {
  const used = serverOfOwn(await turn.records.grant(), turn.settings);
  if (used) return used;
  const { server } = await discover(turn);
  return server.metadata && server;
}

/** One user at one connection. All that lasts is in the storage, so any process can do any step. */
export class Account implements Credentials {
  readonly stepsUp = true;
  readonly isRepeatable = true;
  readonly #memory: Memory;
  #records: Promise<Records> | undefined;
  /** That of the latest step, for warnings and for the work that follows it. */
  #host: LinkHost | undefined;
  /** The sign-in that the last renewal asked for, and the token that it is to replace. */
  #asked: { readonly state: string; readonly token: string | undefined } | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly runner: Runner,
  ) {
    const unsaved = new UnsavedGrant((orphan) => {
      if (this.#host) this.#step(this.#host, (turn) => revoke(orphan, turn)).catch(() => undefined);
    });
    this.#memory = { unsaved, dpop: new DpopSessions() };
  }

  async token(host: LinkHost): Promise<Token> {
    const { unsaved, dpop } = this.#memory;
    const grant = unsaved.over(await (await this.#open(host)).grant());
    const key = isBound(grant?.tokens) ? grant?.dpopKey : undefined;
    const value = grant?.tokens.access_token;
    return { value, signInId: grant?.signInId, dpop: key && (await dpop.for(key)) };
  }

  async renew(challenge: Challenge, host: LinkHost): Promise<void> {
    const memory = this.#memory;
    const { closing } = this.runner;
    memory.resourceMetadataUrl = challenge.resourceMetadataUrl ?? memory.resourceMetadataUrl;
    memory.demandsDpop = challenge.demandsDpop;
    this.#asked = undefined;
    const work = async (turn: Turn) => {
      await bindSecret(turn.settings, turn.records.values, () => presentServer(turn));
      return renew(challenge, turn, closing);
    };
    const renewal = await this.#step(host, work, closing);
    if (renewal === 'new token') return;
    this.#asked = { state: renewal.state, token: challenge.usedToken };
    throw new SignInNeeded(renewal.authorizationUrl);
  }

  async mayProceed(): Promise<boolean> {
    if (!this.#asked) return true;
    const { state, token } = this.#asked;
    const records = await this.#open();
    const [grant, signIn] = await Promise.all([records.grant(), records.signIn(state)]);
    return grant?.tokens.access_token !== token || !signIn || !isLive(signIn);
  }

  signIns(): Observable<string | undefined> {
    const { storage } = this.settings;
    if (!storage.watch) return EMPTY;
    const key = recordsOf(this.settings, this.runner.setup, () => undefined).grantKey;
    const read = async () => (await (await this.#open()).grant())?.signInId;
    return new Observable<void>((changes) => storage.watch?.(key, () => changes.next())).pipe(
      startWith(undefined),
      // A read that fails tells nothing. The next request reads the storage anyway.
      switchMap(() => defer(read).pipe(catchError(() => EMPTY))),
      distinctUntilChanged(),
    );
  }

  async begin(request: BeginRequest, host: LinkHost): Promise<SignInPage | undefined> {
    const { closing } = this.runner;
    const work = (turn: Turn) => turn.records.lock(() => beginOnRequest(request, turn), closing);
    const begun = await this.#step(host, work, closing);
    if (!begun) return undefined;
    const { authorizationUrl, state, expiresAt } = begun;
    return { authorizationUrl, state, expiresAt };
  }

  finish(callback: URLSearchParams | string, host: LinkHost): Promise<void> {
    const query = queryOf(callback);
    return this.#step(host, async (turn) => {
      const { settings, records } = turn;
      await bindSecret(settings, records.values, async () => (await signInOf(query, turn)).server);
      await records.lock(() => finishSignIn(query, turn));
    });
  }

  signOut(host: LinkHost): Promise<boolean> {
    return this.#step(host, async (turn) => {
      const { settings, records, memory } = turn;
      // Tokens of version 1 that no connection has taken must not turn up after a sign-out.
      const old = recordsOfVersion1(records.values, settings, this.runner.setup);
      if (await old.grant()) await old.lock(() => signOut(old, turn));
      return records.lock(async () => {
        const wasSignedIn = await signOut(records, turn);
        await memory.unsaved.save(records).catch(() => undefined);
        return wasSignedIn;
      });
    });
  }

  #open(host = this.#host): Promise<Records> {
    this.#host = host;
    const warn = (message: string) => this.#host?.warn(message);
    return (this.#records ??= openRecords(this.settings, this.runner.setup, warn).catch(
      (error: unknown) => {
        this.#records = undefined;
        throw error;
      },
    ));
  }

  /** @param signal - Ends a step that nobody needs any more. Without it, the step is finished. */
  #step<T>(host: LinkHost, work: (turn: Turn) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const { settings, runner } = this;
    const { expectedIssuer, clientSecret = '' } = settings;
    const memory = this.#memory;
    host.secrets.note('secret', clientSecret);
    return runner.run(host, STEP_GRACE_MS, async (send) => {
      const records = await this.#open(host);
      const requests = new OAuthRequests({
        send,
        host,
        setup: runner.setup,
        expectedIssuer,
        signal,
      });
      try {
        return await work({ settings, records, requests, host, memory }).catch(requests.rethrow);
      } finally {
        if (memory.unsaved.needsRetry)
          runner.keep(host, SAVE_GRACE_MS, memory.unsaved.retry(records, runner.closing));
      }
    });
  }
}
