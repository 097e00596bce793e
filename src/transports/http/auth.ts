import type { Observable } from 'rxjs';
import type { BeginRequest, SignInPage, SignInTarget } from '../../model/signIn.js';
import type { Address } from '../address.js';
import type { LinkHost } from '../link.js';
import type { HttpClient, HttpResponse } from './client.js';

/** What one sending of a request says about who is asking. */
export interface Authorization {
  /** The access token. It is absent while there is none. */
  readonly value?: string;
  /** The sign-in that the token is from, where that is known. */
  readonly signInId?: string;
  /** The same for all tokens that are known to be of one account. Cookies are kept by it. */
  readonly accountId?: string;
  readonly headers: Readonly<Record<string, string>>;
}

/** What one request needs of an `authProvider`, over all its sendings. Its methods reject with a `Fault`. */
export interface RequestAuth {
  /** To be called before each sending. */
  authorize(method: string, url: URL): Promise<Authorization>;
  /** To be called with each response. */
  note(response: HttpResponse): void;
  /** Answers a 401 or a 403. Resolves to whether the request is worth repeating. */
  recover(refusal: HttpResponse): Promise<boolean>;
}

/** An `authProvider`, as one session uses it. */
export interface SessionAuth {
  forRequest(): RequestAuth;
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
  /** Emits the id of the stored sign-in, at once and whenever any process changes it. Empty unless the storage has `watch`. */
  readonly signInId$: Observable<string | undefined>;
}

/** What a connection's `authProvider` is put to work with. */
export interface AuthSetup extends SignInTarget {
  readonly address: Address;
  /** Makes an HTTP client with the connection's route to the network. */
  readonly httpClient: (host: LinkHost) => Promise<HttpClient>;
  /** Told of work that the client's `close()` has to wait for. It calls `onWait` if it comes to that. */
  readonly onWork: (work: Promise<unknown>, onWait: () => void) => void;
}
