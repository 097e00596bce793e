import type { FetchLike } from '@modelcontextprotocol/client';
import type { BeginRequest, SignInPage } from '../model/signIn.js';
import type { Token } from '../transports/http/auth.js';
import type { LinkHost } from '../transports/link.js';

/** What a server asked for when it refused a request. */
export interface Challenge {
  /** Whether it was a 403 that asks for more scope, rather than a 401. */
  readonly stepUp: boolean;
  readonly scope: string | undefined;
  readonly resourceMetadataUrl: URL | undefined;
  /** The token that the request had. */
  readonly usedToken: string | undefined;
  /** The status and the `WWW-Authenticate` header. */
  readonly response: Response;
}

/** One kind of `authProvider`, at one server. Its methods reject with plain errors. */
export interface Credentials {
  token(host: LinkHost): Promise<Token>;
  /** Resolves once `token` has something new to try. Absent if it never will. */
  renew?(challenge: Challenge, fetchFn: FetchLike, host: LinkHost): Promise<void>;
  begin?(
    request: BeginRequest,
    fetchFn: FetchLike,
    host: LinkHost,
  ): Promise<SignInPage | undefined>;
  finish?(callback: URLSearchParams | string, fetchFn: FetchLike, host: LinkHost): Promise<void>;
  /** Whether something has changed since the user was asked to sign in. */
  mayProceed?(): Promise<boolean>;
  signOut?(fetchFn: FetchLike, host: LinkHost): Promise<boolean>;
}

/** Something that tokens come from is down, and so has refused nothing. */
export class Outage extends Error {}

/** The server has no OAuth, so its own refusal says more than the failed flow does. */
export class NoOAuth extends Error {}

/** Only the user can get a token. */
export class SignInNeeded extends Error {
  /** The URL is left out where the provider has taken the user there itself. */
  constructor(readonly authorizationUrl?: string) {
    const where = authorizationUrl ? ' at the authorizationUrl of its status' : '';
    super(`the user has to sign in${where}. Then pass the callback to finishAuth().`);
  }
}
