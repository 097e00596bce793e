import { McpClientError } from '../model/errors.js';
import { isRecord } from '../data/values.js';
import { checkStorageOptions, lockOf, type StorageOptions } from '../model/storage.js';

/** The options of {@link oauth}. */
export interface OAuthOptions extends StorageOptions {
  /**
   * Where the browser comes back to after a sign-in. For {@link signIn} it is a loopback address,
   * such as `http://127.0.0.1/callback`; without a port, a free one is taken.
   */
  readonly redirectUrl: string | URL;
  /** The id of a client that you have registered. Without it, one is registered for each `key` and connection. */
  readonly clientId?: string;
  /** The secret of `clientId`. It is never stored. */
  readonly clientSecret?: string;
  /**
   * The only authorization server to use. It may be on a private address, and its metadata may be
   * published under another URL. Without it, the MCP server names one.
   */
  readonly expectedIssuer?: string;
  /** The HTTPS URL of your client's metadata document. Where that is supported, it replaces registration. */
  readonly clientMetadataUrl?: string;
  /**
   * The name that the user sees on the consent page of a client that rxmcp registers.
   *
   * @defaultValue `'rxmcp'`
   */
  readonly clientName?: string;
  /** Scopes to ask for besides those in the server's challenge, separated by spaces. */
  readonly scope?: string;
  /** The only scopes that may be asked for, besides `offline_access`. A call that needs another fails. */
  readonly maxScope?: string;
  /** More parameters for the sign-in page, such as `login_hint` or `audience`. Empty text removes one, such as `prompt`. */
  readonly authorizationParams?: Readonly<Record<string, string>>;
  /**
   * The `resource` parameter of the sign-in and of token requests, or `false` for none.
   *
   * @defaultValue the name that the MCP server has in its metadata
   */
  readonly resource?: string | false;
  /**
   * How the client proves itself to the authorization server.
   *
   * @defaultValue one that the server's metadata lists
   */
  readonly tokenEndpointAuthMethod?: 'client_secret_basic' | 'client_secret_post' | 'none';
}

/** {@link OAuthOptions}, once they are checked. */
export interface Settings extends OAuthOptions {
  readonly redirectUrl: string;
  /** The name that the tokens are kept under, in place of the connection's own. */
  readonly connection?: string;
}

const TEXT_OPTIONS = [
  'clientId',
  'clientSecret',
  'expectedIssuer',
  'clientMetadataUrl',
  'clientName',
  'scope',
  'maxScope',
] as const;
const ALL_OPTIONS: readonly string[] = [
  'storage',
  'key',
  'redirectUrl',
  ...TEXT_OPTIONS,
  'authorizationParams',
  'resource',
  'tokenEndpointAuthMethod',
];
/** In order of preference for a client that rxmcp registers. */
export const AUTH_METHODS = ['none', 'client_secret_post', 'client_secret_basic'];
/** The parameters of the sign-in page that its safety rests on, or that have an option of their own. */
const OWN_PARAMS =
  /^(?:response_type|client_id|redirect_uri|state|code_challenge.*|scope|resource)$/;

const parseUrl = (url: string | URL) => (URL.canParse(url) ? new URL(url) : undefined);

function mistakeIn(options: OAuthOptions): string | undefined {
  const { redirectUrl, clientId, clientSecret, expectedIssuer, clientMetadataUrl } = options;
  const unknown = Object.keys(options).find((name) => !ALL_OPTIONS.includes(name));
  if (unknown) return `has no option "${unknown}". It has: ${ALL_OPTIONS.join(', ')}`;
  const notText = TEXT_OPTIONS.find(
    (name) => options[name] !== undefined && typeof options[name] !== 'string',
  );
  if (notText) return `needs text as its ${notText}`;
  if (!parseUrl(redirectUrl) || /^localhost:|#/.test(String(redirectUrl)))
    return 'needs a redirectUrl: a whole URL with no fragment, such as https://example.com/callback';
  if (clientSecret && !clientId) return 'needs the clientId that its clientSecret belongs to';
  if (expectedIssuer !== undefined && !parseUrl(expectedIssuer))
    return 'needs a URL as its expectedIssuer';
  const document = clientMetadataUrl ? parseUrl(clientMetadataUrl) : undefined;
  return clientMetadataUrl && (document?.protocol !== 'https:' || document.pathname === '/')
    ? 'needs an HTTPS URL with a path as its clientMetadataUrl'
    : undefined;
}

/** The same for the options that adapt the requests to one authorization server. */
function mistakeInRequests(options: OAuthOptions): string | undefined {
  const { authorizationParams: params = {}, resource = false, clientId, clientSecret } = options;
  const { tokenEndpointAuthMethod: method } = options;
  const isPlain = isRecord(params) && !(Symbol.iterator in params);
  if (!isPlain || Object.values(params).some((value) => typeof value !== 'string'))
    return 'needs an object of texts as its authorizationParams';
  const own = Object.keys(params).find((name) => OWN_PARAMS.test(name));
  if (own) return `sets "${own}" itself, so authorizationParams cannot have it`;
  if (resource !== false && (typeof resource !== 'string' || resource === ''))
    return 'needs text or false as its resource';
  if (method !== undefined && !AUTH_METHODS.includes(method))
    return `needs one of these as its tokenEndpointAuthMethod: ${AUTH_METHODS.join(', ')}`;
  return method && method !== 'none' && clientId && !clientSecret
    ? `needs a clientSecret for ${method}`
    : undefined;
}

/** Checks the options, or throws a `config` error. */
export function toSettings(options: OAuthOptions): Settings {
  checkStorageOptions('oauth()', options);
  lockOf('oauth()', options.storage);
  const mistake = mistakeIn(options) ?? mistakeInRequests(options);
  if (mistake) throw new McpClientError('config', `oauth() ${mistake}.`);
  return { ...options, redirectUrl: String(options.redirectUrl) };
}
