import { withDpopFromProvider, type OAuthClientProvider } from '@modelcontextprotocol/client';
import type { HttpClient } from '../transports/http/client.js';
import { fetchClient } from '../transports/http/fetchClient.js';

/** A client whose requests to the server carry a provider's DPoP proofs. */
export function dpopClient(client: HttpClient, provider: OAuthClientProvider): HttpClient {
  const signing = fetchClient(withDpopFromProvider(provider)(client.fetch));
  return { ...client, send: (request) => signing.send(request) };
}
