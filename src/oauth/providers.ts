import { computeScopeUnion, isStrictScopeSuperset } from '@modelcontextprotocol/client';
import type { AuthServer } from './formats.js';
import type { Settings } from './options.js';

const GOOGLE = /^https:\/\/accounts\.google\.com\/?$/;
/** The hosts of Entra ID in each of Microsoft's clouds, and of its editions for customers. */
const ENTRA_HOST =
  /^(?:login\.(?:microsoftonline\.(?:com|us)|microsoft\.com|windows\.net|partner\.microsoftonline\.cn|chinacloudapi\.cn)|sts\.windows\.net|.+\.(?:ciamlogin|b2clogin)\.com)$/;
/** Entra's scopes begin with the API that they are for. */
const ENTRA_SCOPE = /(?:^| )api:\/\/|\/\.default(?: |$)/;

/** Whether a server was found at one of Entra's own hosts. */
export const isEntraHost = (url: string): boolean => ENTRA_HOST.test(new URL(url).hostname);

/** Under a custom domain, Entra still has this field in its metadata. */
const isEntra = ({ url, metadata }: AuthServer) =>
  isEntraHost(url) || 'cloud_instance_name' in (metadata ?? {});

/** Also true for a proxy in front of Entra. The MCP server chooses the scope, so nothing that protects a token may rest on this. */
const actsLikeEntra = (server: AuthServer, scope = '') =>
  isEntra(server) || ENTRA_SCOPE.test(scope);

/** Whether a scope asks for more than the `maxScope` option allows. */
export const exceeds = (scope: string | undefined, maxScope: string | undefined): boolean =>
  !!maxScope && isStrictScopeSuperset(scope, `${maxScope} offline_access`);

/**
 * The scope of a new sign-in: the options', the one that was asked for before, and the challenge's.
 * Entra refuses `API/.default` beside single scopes of an API, so there the newer kind wins.
 */
export function joinScopes(
  { scope: own, maxScope }: Settings,
  before: string | undefined,
  challenged: string | undefined,
): string | undefined {
  const wanted = computeScopeUnion(own, before, challenged)?.split(' ') ?? [];
  const words = wanted.filter((word) => !exceeds(word, maxScope));
  if (words.length === 0) return maxScope || undefined;
  const isDefault = (word: string) => word.endsWith('/.default');
  const isSingle = (word: string) => word.includes('/') && !isDefault(word);
  if (!words.some(isDefault) || !words.some(isSingle)) return computeScopeUnion(...words);
  const wantsDefault = computeScopeUnion(own, challenged)?.split(' ').some(isDefault);
  return words.filter((word) => !(wantsDefault ? isSingle : isDefault)(word)).join(' ');
}

/** Adds the scope without which Entra, Okta and other OpenID providers give no refresh token. */
export function withOfflineAccess(scope: string | undefined, server: AuthServer) {
  const offered = server.metadata?.scopes_supported?.includes('offline_access');
  return scope && offered ? computeScopeUnion(scope, 'offline_access') : scope;
}

/** The `resource` parameter. Entra takes the API from the scope, and refuses a `resource` that is another (AADSTS9010010). */
export function resourceFor(
  server: AuthServer,
  scope: string | undefined,
  { resource }: Settings,
): string | undefined {
  if (resource !== undefined) return resource || undefined;
  return isEntra(server) && scope?.includes('/') ? undefined : server.resource;
}

/** The parameters of the sign-in page that make this server give a refresh token. */
export function offlineParams(
  server: AuthServer,
  scope: string | undefined,
): Record<string, string> {
  // Google has no scope for it, and without the prompt gives one only at a user's first consent.
  if (GOOGLE.test(server.url)) return { access_type: 'offline', prompt: 'consent' };
  // OpenID Connect demands the prompt. Entra does not, and a tenant that leaves consent to its admins refuses it.
  const isOffline = scope?.split(' ').includes('offline_access');
  return isOffline && !actsLikeEntra(server, scope) ? { prompt: 'consent' } : {};
}

/**
 * The `scope` of a refresh, in the order to try. Without one Entra picks another audience or fails
 * (AADSTS90009), and some other servers refuse any.
 */
export function refreshScopes(
  server: AuthServer,
  granted: string | undefined,
  requested = granted,
): (string | undefined)[] {
  const order = actsLikeEntra(server, requested) ? [requested, undefined] : [undefined, granted];
  return [...new Set(order)];
}

/** The issuer that a callback must name. Entra's endpoints for many tenants have a placeholder in theirs. */
export function issuerOfCallback({ url, metadata }: AuthServer, iss: string | undefined) {
  const tenant = isEntraHost(url) && /\/([\da-f-]{36})\//.exec(iss ?? '')?.[1];
  return tenant ? metadata?.issuer.replace('{tenantid}', tenant) : metadata?.issuer;
}
