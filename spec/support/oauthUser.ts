import type {
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from '@modelcontextprotocol/client';

/** An interactive OAuth provider that keeps all in memory, with a user who agrees to everything. */
export class OAuthUser implements OAuthClientProvider {
  readonly redirectUrl = 'http://127.0.0.1/callback';
  readonly clientMetadata = {
    client_name: 'rxmcp',
    redirect_uris: [this.redirectUrl],
    grant_types: ['authorization_code', 'refresh_token'],
  };
  clientMetadataUrl?: string;
  /** The sign-in pages that the user has been sent to and has not visited yet. */
  readonly pages: URL[] = [];
  #tokens?: StoredOAuthTokens;
  #verifier = '';
  #discovery?: OAuthDiscoveryState;

  constructor(private client?: StoredOAuthClientInformation) {}

  /** Visits the oldest page, and gives the query of the callback, which is not itself requested. */
  async signIn() {
    const response = await fetch(this.pages.shift()!, { redirect: 'manual' });
    await response.body?.cancel();
    return new URL(response.headers.get('location')!).searchParams;
  }

  redirectToAuthorization(page: URL) {
    this.pages.push(page);
  }

  clientInformation() {
    return this.client;
  }

  saveClientInformation(client: StoredOAuthClientInformation) {
    this.client = client;
  }

  tokens() {
    return this.#tokens;
  }

  saveTokens(tokens: StoredOAuthTokens) {
    this.#tokens = tokens;
    // It is kept for one flow only, so that a move to another authorization server is noticed.
    this.#discovery = undefined;
  }

  codeVerifier() {
    return this.#verifier;
  }

  saveCodeVerifier(verifier: string) {
    this.#verifier = verifier;
  }

  discoveryState() {
    return this.#discovery;
  }

  saveDiscoveryState(discovery: OAuthDiscoveryState) {
    this.#discovery = discovery;
  }

  invalidateCredentials(scope: string) {
    if (scope === 'all' || scope === 'tokens') this.#tokens = undefined;
    if (scope === 'all' || scope === 'client') this.client = undefined;
  }
}
