import type { FetchLike } from '@modelcontextprotocol/client';
import { messageOf } from '../model/errors.js';
import { Outage, SignInNeeded } from './credentials.js';
import type { Challenge, Credentials } from './credentials.js';
import { OAuthRequests } from './requests.js';
import type { BeginRequest } from '../model/signIn.js';
import type { Token } from '../transports/http/auth.js';
import type { LinkHost } from '../transports/link.js';
import { checkCallbackIssuer, isLive, queryOf, redeem } from './authorizationCode.js';
import type { Settings } from './options.js';
import { Records } from './records.js';
import { beginOnRequest, renew } from './renew.js';
import { revoke } from './revoke.js';
import type { Turn } from './turn.js';

/** Far more than a state of ours has. A longer one is not worth a look in the storage. */
const MAX_STATE_LENGTH = 100;

async function finish(query: URLSearchParams, turn: Turn): Promise<void> {
  const { records, requests, settings } = turn;
  const state = query.get('state');
  if (!state) throw new Error('the callback has no state. Pass its whole query to finishAuth().');
  const signIn = state.length > MAX_STATE_LENGTH ? undefined : await records.signIn(state);
  if (!signIn)
    throw new Error('the callback is of no open sign-in of this user here, or was used before.');
  if (!isLive(signIn)) throw new Error('the sign-in took over ten minutes. Start it again.');
  checkCallbackIssuer(query, signIn.server);

  try {
    await records.setGrant(await redeem(query, signIn, settings, requests.fetchFn));
  } catch (error) {
    // A code that met an outage may still be good.
    requests.throwIfFailed();
    if (!(error instanceof Outage)) await records.deleteSignIns([signIn]);
    throw error;
  }
  await records.deleteSignIns([signIn, ...(await records.signIns())]);
}

/** One user at one MCP server. All that lasts is in the storage, so any process can do any step. */
export class Account implements Credentials {
  readonly #memory: Turn['memory'] = {};
  /** The sign-in that the last renewal asked for, and the token that it is to replace. */
  #asked: { readonly state: string; readonly token: string | undefined } | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly serverUrl: URL,
  ) {}

  async token(host: LinkHost): Promise<Token> {
    const grant = await new Records(this.settings, this.serverUrl, host).grant();
    return { value: grant?.tokens.access_token, signInId: grant?.signInId };
  }

  async renew(challenge: Challenge, fetchFn: FetchLike, host: LinkHost): Promise<void> {
    const memory = this.#memory;
    memory.resourceMetadataUrl = challenge.resourceMetadataUrl ?? memory.resourceMetadataUrl;
    this.#asked = undefined;
    const signIn = await this.#inTurn(fetchFn, host, (turn) => renew(challenge, turn));
    if (!signIn) return;
    this.#asked = { state: signIn.state, token: challenge.usedToken };
    throw new SignInNeeded(signIn.authorizationUrl);
  }

  async mayProceed(): Promise<boolean> {
    if (!this.#asked) return true;
    const { state, token } = this.#asked;
    const records = new Records(this.settings, this.serverUrl, { warn: () => undefined });
    const [grant, signIn] = await Promise.all([records.grant(), records.signIn(state)]);
    return grant?.tokens.access_token !== token || !signIn || !isLive(signIn);
  }

  async finish(
    callback: URLSearchParams | string,
    fetchFn: FetchLike,
    host: LinkHost,
  ): Promise<void> {
    return this.#inTurn(fetchFn, host, (turn) => finish(queryOf(callback), turn));
  }

  begin(request: BeginRequest, fetchFn: FetchLike, host: LinkHost) {
    return this.#inTurn(fetchFn, host, (turn) => beginOnRequest(request, turn));
  }

  async signOut(fetchFn: FetchLike, host: LinkHost): Promise<boolean> {
    const grant = await this.#inTurn(fetchFn, host, async ({ records }) => {
      const stored = await records.grant();
      await records.deleteSignIns(await records.signIns());
      await records.setGrant(undefined);
      return stored;
    });
    if (!grant) return false;
    await revoke(grant, this.settings, new OAuthRequests(fetchFn, host).fetchFn).catch(
      (error: unknown) =>
        host.warn(`The tokens are forgotten, but could not be revoked (${messageOf(error)}).`),
    );
    return true;
  }

  #inTurn<T>(fetchFn: FetchLike, host: LinkHost, work: (turn: Turn) => Promise<T>): Promise<T> {
    const { settings, serverUrl } = this;
    const records = new Records(settings, serverUrl, host);
    const requests = new OAuthRequests(fetchFn, host);
    host.secrets.note('secret', settings.clientSecret ?? '');
    const turn = { settings, serverUrl, records, requests, host, memory: this.#memory };
    return records.lock(() => work(turn)).catch(requests.rethrow);
  }
}
