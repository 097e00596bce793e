import type { BeginRequest, SignInPage, SignInTarget } from '../../model/signIn.js';
import type { Address } from '../address.js';
import type { LinkHost } from '../link.js';
import type { HttpClient, HttpResponse } from './client.js';

/** The token for one request. */
export interface Token {
  /** Absent while there is none. */
  readonly value?: string;
  /** The sign-in of `oauth()` that it is from. */
  readonly signInId?: string;
  /** Gives the headers that present the token, where that takes more than `Authorization: Bearer`. */
  readonly headers?: (method: string, url: URL) => Promise<Record<string, string>>;
}

/** What HTTP needs of a connection's `authProvider`. Its methods reject with a `Fault`. */
export interface RequestAuth {
  /** The token of the moment. */
  token(host: LinkHost): Promise<Token>;
  /** Answers a 401, or a 403 that asks for more scope. Resolves to whether the request is worth repeating. */
  recover(refusal: HttpResponse, used: Token, host: LinkHost): Promise<boolean>;
}

/** The steps of a sign-in that an application takes. */
export interface SignInSteps {
  /** Gives nothing if no sign-in is needed. */
  begin(request: BeginRequest, host: LinkHost): Promise<SignInPage | undefined>;
  finish(callback: URLSearchParams | string, host: LinkHost): Promise<void>;
  /** Resolves to whether anybody was signed in. */
  signOut(host: LinkHost): Promise<boolean>;
  /** Whether a connection that waits for a sign-in should try again. It asks only the storage, and never rejects. */
  mayProceed(): Promise<boolean>;
}

/** What a connection's `authProvider` is put to work with. */
export interface AuthSetup extends SignInTarget {
  readonly address: Address;
  /** Makes an HTTP client with the connection's route to the network. */
  readonly httpClient: (host: LinkHost) => Promise<HttpClient>;
  /** Told of work that the client's `close()` has to wait for. */
  readonly onWork: (work: Promise<unknown>) => void;
}
