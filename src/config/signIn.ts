import { defined } from '../data/values.js';
import { McpClientError, type RemoteConnection } from '../index.js';
import { decode, flag, keyword, list, refine, text, textMap, word, type Scope } from './codecs.js';
import { fieldsAt, isFields, own, relaxed, type Fields, type KeyPath } from './data.js';
import { unknownKey } from './misspelt.js';
import type { OAuthSettings } from './options.js';
import { Mistake } from './reading.js';
import { refuseUnfilled, type Syntax } from './unfilled.js';

/** What reading the sign-in keys needs to know about the file. */
export interface SignInScope extends Scope {
  readonly syntax: Syntax;
  /** Whether the file is a host's, to which an entry's scopes are all that may be asked for. */
  readonly limitsScope?: boolean;
}

/** The keys that Codex and Copilot CLI have beside `url`, and other hosts under `oauth` or `auth`. */
const BESIDE = {
  scopes: 'scopes',
  oauthClientId: 'clientId',
  oauthScopes: 'scopes',
  oauthResource: 'resource',
  expectedIssuer: 'expectedIssuer',
};
const MAPS = ['auth', 'oauth'];

/** The keys of a remote server that say how to sign in. */
export const SIGN_IN_KEYS = [...MAPS, ...Object.keys(BESIDE)];

const INNER: Readonly<Record<string, string>> = {
  enabled: 'enabled',
  clientid: 'clientId',
  clientsecret: 'clientSecret',
  scope: 'scopes',
  scopes: 'scopes',
  expectedissuer: 'expectedIssuer',
  issuer: 'expectedIssuer',
  maxscope: 'maxScope',
  resource: 'resource',
  authorizationparams: 'authorizationParams',
  tokenendpointauthmethod: 'tokenEndpointAuthMethod',
  redirecturi: 'redirectUrl',
  redirecturl: 'redirectUrl',
  callbackport: 'callbackPort',
  redirectport: 'redirectPort',
};

/** Spring's form has each parameter as a dotted key. */
function withNestedParams(keys: Fields): Fields {
  const dotted = /^authorization[-_]?params\./i;
  const entries = Object.entries(keys);
  const params = entries.flatMap(([key, value]) =>
    dotted.test(key) ? [[key.replace(dotted, ''), value] as const] : [],
  );
  if (params.length === 0) return keys;
  const others = Object.fromEntries(entries.filter(([key]) => !dotted.test(key)));
  return { ...others, authorizationParams: Object.fromEntries(params) };
}

/** The sign-in keys of an entry as one map, wherever each of them stands. */
function gather(scope: SignInScope, entry: Fields): { fields: Fields; scope: SignInScope } {
  const found = SIGN_IN_KEYS.flatMap((key): (readonly [string, KeyPath, unknown])[] => {
    const value = entry[key];
    if (value == null || value === 'oauth') return [];
    if (!MAPS.includes(key) || !isFields(value)) {
      const isSwitch = key === 'oauth' || typeof value === 'boolean';
      return [[own(BESIDE, key) ?? (isSwitch ? 'enabled' : ''), [key], value]];
    }
    return Object.entries(withNestedParams(value)).map(([inner, value]) => [
      own(INNER, relaxed(inner)) ?? '',
      [key, inner],
      value,
    ]);
  });
  for (const [, path] of found.filter(([key]) => key === '')) {
    const warning = 'is ignored: rxmcp has no such setting for a sign-in.';
    unknownKey(scope.reading, scope.place(path), path.at(-1) ?? '', warning);
  }
  const paths = new Map(found.map(([key, path]) => [key, path]));
  return {
    fields: Object.fromEntries(found.map(([key, , value]) => [key, value])),
    scope: {
      ...scope,
      place: ([key = '', ...rest]) => scope.place([...(paths.get(key) ?? []), ...rest]),
    },
  };
}

/** What an entry says about its OAuth client. There is no result if it turns OAuth off. */
function settingsOf(outer: SignInScope, entry: Fields): OAuthSettings | undefined {
  const { fields, scope } = gather(outer, entry);
  const { expand } = scope;
  if (decode(scope, { enabled: flag(expand) }, fields).enabled === false) return undefined;
  refuseUnfilled(scope, fields, [], Object.keys(fields).filter(Boolean));
  const optional = refine(text(expand), (value) => value.trim() || undefined);
  const port = refine(word(expand), (value) => {
    if (/^[1-9]\d*$/.test(value) && Number(value) < 2 ** 16) return value;
    throw new Mistake('must be a port, from 1 to 65535.');
  });
  const url = refine(word(expand), (value) => {
    if (/^[\w+.-]+:\/\/[^#]*$/.test(value) && URL.canParse(value)) return value;
    throw new Mistake('must be a complete URL, with no #fragment.');
  });
  const props = {
    clientId: optional,
    clientSecret: optional,
    scopes: list(expand, true),
    redirectUrl: url,
    expectedIssuer: url,
    maxScope: list(expand, true),
    resource: refine(word(expand), (value) => value !== 'false' && value),
    authorizationParams: textMap(() => text(expand)),
    tokenEndpointAuthMethod: keyword(expand, {
      client_secret_basic: 'client_secret_basic',
      client_secret_post: 'client_secret_post',
      none: 'none',
    }),
    // These are the addresses that Claude Code and Copilot CLI have people register.
    callbackPort: refine(port, (number) => `http://localhost:${number}/callback`),
    redirectPort: refine(port, (number) => `http://127.0.0.1:${number}/`),
  };
  const found = decode(scope, props, fields);
  if (found.clientSecret && !found.clientId) {
    return scope.reading.fail(scope.place(['clientSecret']), 'needs its client id beside it.');
  }
  const scopes = found.scopes?.join(' ') || undefined;
  // `oauth.scopes` is Claude Code's and Gemini CLI's spelling, in whatever file it stands.
  const isLimit = scope.limitsScope || 'scopes' in fieldsAt(entry, 'oauth');
  return defined({
    clientId: found.clientId,
    clientSecret: found.clientSecret,
    scope: scopes,
    maxScope: found.maxScope?.join(' ') || (isLimit ? scopes : undefined),
    resource: found.resource,
    authorizationParams: found.authorizationParams,
    tokenEndpointAuthMethod: found.tokenEndpointAuthMethod,
    expectedIssuer: found.expectedIssuer,
    redirectUrl: found.redirectUrl ?? found.callbackPort ?? found.redirectPort,
  });
}

/** Gives a remote server what the `authProvider` option makes of its sign-in keys. */
export function withSignIn(
  scope: SignInScope,
  entry: Fields,
  name: string,
  config: RemoteConnection,
): RemoteConnection {
  const { authProvider } = scope.reading.options;
  const hasOwnToken = Object.entries(config.headers ?? {}).some(
    ([header, value]) => header.toLowerCase() === 'authorization' && value,
  );
  const obstacle = hasOwnToken
    ? 'this server has an Authorization header.'
    : /^ws/i.test(String(config.url))
      ? 'a WebSocket cannot sign in.'
      : undefined;
  if (obstacle || !authProvider) {
    const reason = obstacle ?? 'to sign in, pass the authProvider option.';
    for (const key of SIGN_IN_KEYS.filter((it) => (entry[it] ?? false) !== false)) {
      scope.reading.warn(scope.place([key]), `is ignored: ${reason}`);
    }
    return config;
  }
  const settings = settingsOf(scope, entry);
  if (!settings) return config;
  try {
    return defined({ ...config, authProvider: authProvider(settings, name) });
  } catch (error) {
    // `oauth()` has checks of its own, which do not know the place.
    if (!(error instanceof McpClientError)) throw error;
    return scope.reading.fail(scope.place([]), error.message) ?? config;
  }
}
