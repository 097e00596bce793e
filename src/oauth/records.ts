import { storageKey } from '../model/storage.js';
import { CLIENT, GRANT, SIGN_IN, TEXT_LIST } from './formats.js';
import type { Grant, OpenSignIn, Registration } from './formats.js';
import type { StoredValues } from './storedValues.js';

/** What is stored for one user at one connection. */
export class Records {
  /** The key of the tokens, and of the lock of all these records. */
  readonly grantKey: string;

  /** @param owner - The parts of each storage key that say whose records they are. */
  constructor(
    readonly values: StoredValues,
    private readonly owner: readonly string[],
  ) {
    this.grantKey = this.#key('oauth-tokens');
  }

  /** Runs `work` while nobody else changes these records. */
  lock<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.values.lock(this.grantKey, work, signal);
  }

  grant(): Promise<Grant | undefined> {
    return this.values.read(GRANT, this.grantKey);
  }

  /** `undefined` deletes it. */
  setGrant(grant: Grant | undefined): Promise<void> {
    return this.values.write(GRANT, this.grantKey, grant);
  }

  /** A client that rxmcp has registered, while no grant and no open sign-in holds it. */
  spareClient(): Promise<Registration | undefined> {
    return this.values.read(CLIENT, this.#key('oauth-client'));
  }

  /** Keeps the client for the next sign-in, if rxmcp has registered it. `undefined` deletes it. */
  setSpareClient(from: Registration | undefined): Promise<void> {
    const spare =
      from && 'redirect_uris' in from.client
        ? { server: from.server, client: from.client, confirmedAt: from.confirmedAt }
        : undefined;
    return this.values.write(CLIENT, this.#key('oauth-client'), spare);
  }

  signIn(state: string): Promise<OpenSignIn | undefined> {
    return this.values.read(SIGN_IN, this.#key('oauth-sign-in', state));
  }

  /** The open sign-ins, lapsed ones included, newest first. */
  async signIns(): Promise<OpenSignIn[]> {
    const found = await Promise.all((await this.#states()).map((state) => this.signIn(state)));
    return found.filter((signIn) => signIn !== undefined);
  }

  /** It is listed first, so that a failure in between leaves none that a sign-out would miss. */
  async addSignIn(signIn: OpenSignIn): Promise<void> {
    await this.#setStates([signIn, ...(await this.signIns())].map(({ state }) => state));
    await this.values.write(SIGN_IN, this.#key('oauth-sign-in', signIn.state), signIn);
  }

  async deleteSignIns(signIns: readonly OpenSignIn[]): Promise<void> {
    if (signIns.length === 0) return;
    const gone = new Set(signIns.map(({ state }) => state));
    for (const state of gone)
      await this.values.write(SIGN_IN, this.#key('oauth-sign-in', state), undefined);
    await this.#setStates((await this.#states()).filter((state) => !gone.has(state)));
  }

  #key(kind: string, ...more: string[]): string {
    return storageKey(kind, ...this.owner, ...more);
  }

  async #states(): Promise<readonly string[]> {
    return (await this.values.read(TEXT_LIST, this.#key('oauth-states'))) ?? [];
  }

  #setStates(states: readonly string[]): Promise<void> {
    const unique = states.length > 0 ? [...new Set(states)] : undefined;
    return this.values.write(TEXT_LIST, this.#key('oauth-states'), unique);
  }
}
