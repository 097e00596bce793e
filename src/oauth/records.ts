import { defer, firstValueFrom, timeout } from 'rxjs';
import { messageOf } from '../model/errors.js';
import { createKeyedMutex, type KeyedMutex } from '../storage/keyedMutex.js';
import { decodeStored, encodeStored, storageKey } from '../model/storage.js';
import type { KeyValueStorage, StorageOptions, StoredFormat } from '../model/storage.js';
import { Outage } from './credentials.js';
import type { LinkHost } from '../transports/link.js';
import { GRANT, SIGN_IN, STATES, type Grant, type OpenSignIn } from './formats.js';

const STORAGE_TIMEOUT_MS = 15_000;
/** A value that cannot be read stays, and the next one is kept under its key plus a suffix. */
const SUFFIXES = ['', '+1', '+2', '+3'];

/** The lock within this process, which is all that a storage without `lock` has. */
const turns = new WeakMap<KeyValueStorage, KeyedMutex>();

function storageFailed(cause: unknown): never {
  throw new Outage(`its storage failed (${messageOf(cause)}).`, { cause });
}

/** One call of the storage. It has a time limit, or a call that hangs would hold the lock for good. */
const attempt = <T>(call: () => T) =>
  firstValueFrom(defer(async () => await call()).pipe(timeout(STORAGE_TIMEOUT_MS))).catch(
    storageFailed,
  );

/** What is stored for one user at one MCP server. */
export class Records {
  readonly #storage: KeyValueStorage;
  readonly #owner: readonly string[];
  readonly #grantKey: string;

  constructor(
    { storage, key }: StorageOptions,
    serverUrl: URL,
    private readonly host: Pick<LinkHost, 'warn'>,
  ) {
    this.#storage = storage;
    this.#owner = [key, serverUrl.href];
    this.#grantKey = storageKey('oauth-tokens', ...this.#owner);
  }

  /** Runs `work` while nobody else changes these records. */
  lock<T>(work: () => Promise<T>): Promise<T> {
    const storage = this.#storage;
    const inTurn = turns.get(storage) ?? createKeyedMutex();
    turns.set(storage, inTurn);
    return inTurn(this.#grantKey, async () => {
      if (!storage.lock) return work();
      let outcome!: Promise<T>;
      try {
        await storage.lock(this.#grantKey, () => Promise.allSettled([(outcome = work())]));
      } catch (error) {
        storageFailed(error);
      }
      return outcome;
    });
  }

  async grant(): Promise<Grant | undefined> {
    return (await this.#find(GRANT, this.#grantKey)).value;
  }

  /** `undefined` deletes it. */
  setGrant(grant: Grant | undefined): Promise<void> {
    return this.#write(GRANT, this.#grantKey, grant);
  }

  async signIn(state: string): Promise<OpenSignIn | undefined> {
    return (await this.#find(SIGN_IN, this.#signInKey(state))).value;
  }

  /** The open sign-ins, lapsed ones included, newest first. */
  async signIns(): Promise<OpenSignIn[]> {
    const found = await Promise.all((await this.#states()).map((state) => this.signIn(state)));
    return found.filter((signIn) => signIn !== undefined);
  }

  /** Each has a key of its own, so that even without a lock none overwrites another. */
  async addSignIn(signIn: OpenSignIn): Promise<void> {
    await this.#write(SIGN_IN, this.#signInKey(signIn.state), signIn);
    await this.#setStates([signIn.state, ...(await this.#states())]);
  }

  async deleteSignIns(signIns: readonly OpenSignIn[]): Promise<void> {
    if (signIns.length === 0) return;
    const gone = new Set(signIns.map(({ state }) => state));
    for (const state of gone) await this.#write(SIGN_IN, this.#signInKey(state), undefined);
    await this.#setStates((await this.#states()).filter((state) => !gone.has(state)));
  }

  #signInKey(state: string): string {
    return storageKey('oauth-sign-in', ...this.#owner, state);
  }

  async #states(): Promise<readonly string[]> {
    return (await this.#find(STATES, storageKey('oauth-states', ...this.#owner))).value ?? [];
  }

  #setStates(states: readonly string[]): Promise<void> {
    const key = storageKey('oauth-states', ...this.#owner);
    return this.#write(STATES, key, states.length > 0 ? states : undefined);
  }

  async #find<T>(format: StoredFormat<T>, name: string): Promise<{ key: string; value?: T }> {
    for (const suffix of SUFFIXES) {
      const key = name + suffix;
      const { value, problem } = decodeStored(format, await attempt(() => this.#storage.get(key)));
      if (!problem) return { key, value };
      this.host.warn(`A stored sign-in ${problem}. It is left as it is, and not used.`);
    }
    return storageFailed('no value that it holds for this sign-in can be read');
  }

  async #write<T>(format: StoredFormat<T>, name: string, value: T | undefined): Promise<void> {
    const { key } = await this.#find(format, name);
    await attempt(() =>
      value === undefined
        ? this.#storage.delete(key)
        : this.#storage.set(key, encodeStored(format, value)),
    );
  }
}
