import { McpClientError } from '../model/errors.js';
import { checkStorageOptions, type StorageOptions } from '../model/storage.js';

/** The options of {@link oauth}. */
export interface OAuthOptions extends StorageOptions {
  /**
   * Where the browser comes back to after a sign-in. For {@link signIn} it is a loopback address,
   * such as `http://127.0.0.1/callback`; without a port, a free one is taken.
   */
  readonly redirectUrl: string | URL;
  /** The id of a client that you have registered. Without it, one is registered for each `key` and server. */
  readonly clientId?: string;
  /** The secret of `clientId`. It is never stored. */
  readonly clientSecret?: string;
  /** The only authorization server to use. Without it, the MCP server names one. */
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
}

/** {@link OAuthOptions}, once they are checked. */
export type Settings = OAuthOptions & { readonly redirectUrl: string };

const TEXT_OPTIONS = [
  'clientId',
  'clientSecret',
  'expectedIssuer',
  'clientMetadataUrl',
  'clientName',
  'scope',
] as const;
const ALL_OPTIONS: readonly string[] = ['storage', 'key', 'redirectUrl', ...TEXT_OPTIONS];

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

/** Checks the options, or throws a `config` error. */
export function toSettings(options: OAuthOptions): Settings {
  checkStorageOptions('oauth()', options);
  const mistake = mistakeIn(options);
  if (mistake) throw new McpClientError('config', `oauth() ${mistake}.`);
  return { ...options, redirectUrl: String(options.redirectUrl) };
}
