import { selectClientAuthMethod } from '@modelcontextprotocol/client';
import type { Registration } from './formats.js';
import type { Settings } from './options.js';

/** Adds to a request what says which client is asking. */
export type Authenticate = (headers: Headers, form: URLSearchParams) => void;

/** Okta takes a `client_id` in the form as a second credential, and refuses the request. */
const basic =
  (id: string, secret: string): Authenticate =>
  (headers) =>
    headers.set('authorization', `Basic ${btoa(`${id}:${secret}`)}`);

const inForm =
  (id: string, secret?: string): Authenticate =>
  (_, form) => {
    form.set('client_id', id);
    if (secret !== undefined) form.set('client_secret', secret);
  };

/** The way for a client to authenticate and, where servers disagree, another to try if that is refused. */
export function waysToAuthenticate(
  { server, client }: Registration,
  { clientId, clientSecret, tokenEndpointAuthMethod }: Settings,
): [Authenticate, Authenticate?] {
  const id = client.client_id;
  const isGiven = id === clientId;
  const secret = isGiven ? clientSecret : client.client_secret;
  if (!secret) return [inForm(id)];
  const offered = server.metadata?.token_endpoint_auth_methods_supported ?? [];
  const chosen = isGiven ? tokenEndpointAuthMethod : undefined;
  const method = chosen ?? selectClientAuthMethod({ ...client, client_secret: secret }, offered);
  if (method !== 'client_secret_basic') return [inForm(id, method === 'none' ? undefined : secret)];

  // RFC 6749 has both parts escaped, but not every server unescapes them.
  const [escapedId, escapedSecret] = [encodeURIComponent(id), encodeURIComponent(secret)];
  const escaped = basic(escapedId, escapedSecret);
  // Nothing tells which method a given client was registered for.
  if (isGiven && !chosen && offered.includes('client_secret_post'))
    return [escaped, inForm(id, secret)];
  const differs = escapedId !== id || escapedSecret !== secret;
  return differs && /^[ -~]*$/.test(id + secret) ? [escaped, basic(id, secret)] : [escaped];
}
