import type { SignInTarget } from '../model/signIn.js';
import type { StorageOptions } from '../model/storage.js';
import type { Credentials } from './credentials.js';
import type { Runner } from './runner.js';

/** Marks the providers that `oauth()` makes. */
export const STORED_OAUTH: unique symbol = Symbol.for('rxmcp.oauth');

/** What a provider of `oauth()` has under that key. Its code loads when a connection first needs it. */
export interface StoredOAuth {
  /** Whose tokens it keeps. */
  readonly key: string;
  /** The name that it keeps them under, if that is not the connection's. */
  readonly connection?: string;
  /** Its options. Two providers with equal ones do the same. */
  readonly options: StorageOptions;
  credentials(runner: Runner): Promise<Credentials>;
  /** Reads which sign-in holds at this moment. It loads nothing of the SDK. */
  signInId(target: SignInTarget): Promise<string | undefined>;
}

/** That part of a provider, if `oauth()` made it. */
export function storedOAuth(provider: object | undefined): StoredOAuth | undefined {
  return (provider as { [STORED_OAUTH]?: StoredOAuth } | undefined)?.[STORED_OAUTH];
}
