import type { DpopSession } from '@modelcontextprotocol/client';
import type { Observable } from 'rxjs';
import type { BeginRequest, SignInPage } from '../model/signIn.js';
import type { LinkHost } from '../transports/link.js';

/** What a server asked for when it refused a request. */
export interface Challenge {
  /** Whether it was a 403 that asks for more scope, rather than a 401. */
  readonly stepUp: boolean;
  readonly scope: string | undefined;
  readonly resourceMetadataUrl: URL | undefined;
  /** Whether it takes DPoP tokens only. */
  readonly demandsDpop: boolean;
  /** The token that the request had. */
  readonly usedToken: string | undefined;
  /** Whether the same request had been refused with another token before. */
  readonly isRepeat: boolean;
  /** The status and the `WWW-Authenticate` header. */
  readonly response: Response;
}

/** The access token of the moment. */
export interface Token {
  /** Absent while there is none. */
  readonly value?: string;
  /** The sign-in that it is from, where that is known. */
  readonly signInId?: string;
  /** Changes whenever the account may have. Without it that is `signInId`, or else the token itself. */
  readonly accountId?: string;
  /** Makes its proofs, if it is bound to a key. */
  readonly dpop?: DpopSession;
}

/** One kind of `authProvider`, at one connection. Its methods reject with plain errors. */
export interface Credentials {
  /** Whether it runs OAuth, and so can ask for more scope. */
  readonly stepsUp?: boolean;
  /** Whether it can be asked again, about a request whose new token was refused too or after it has asked for a sign-in. */
  readonly isRepeatable?: boolean;
  token(host: LinkHost): Promise<Token>;
  /** Resolves once `token` has something new to try. Absent if it never will. */
  renew?(challenge: Challenge, host: LinkHost): Promise<void>;
  begin?(request: BeginRequest, host: LinkHost): Promise<SignInPage | undefined>;
  finish?(callback: URLSearchParams | string, host: LinkHost): Promise<void>;
  /** Whether something has changed since the user was asked to sign in. */
  mayProceed?(): Promise<boolean>;
  /** Emits the id of the sign-in that holds, at once and whenever any process changes it. */
  signIns?(): Observable<string | undefined>;
  signOut?(host: LinkHost): Promise<boolean>;
}
