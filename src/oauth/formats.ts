import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
  OAuthTokens,
} from '@modelcontextprotocol/client';
import type { StoredFormat } from '../model/storage.js';
import { isRecord } from '../data/values.js';

/** An authorization server, as discovery found it. */
export interface AuthServer {
  readonly url: string;
  /** Absent for a server that has only the default endpoints. */
  readonly metadata?: AuthorizationServerMetadata;
  /** Its name for the MCP server. */
  readonly resource?: string;
  /** Whether the MCP server takes DPoP tokens only. */
  readonly requiresDpop?: boolean;
}

/** The key pair that DPoP tokens are bound to. */
export interface DpopKey {
  readonly alg: string;
  readonly thumbprint: string;
  readonly privateJwk: JsonWebKey;
  readonly publicJwk: JsonWebKey;
}

/** A client, and the one server at which it counts. A secret from the options is left out. */
export interface Registration {
  readonly server: AuthServer;
  readonly client: OAuthClientInformationMixed;
  /** When the server last showed that it knows the client, in milliseconds since 1970. */
  readonly confirmedAt?: number;
}

/** One user's tokens for one connection. */
export interface Grant extends Registration {
  /** New with each set of tokens. */
  readonly id: string;
  /** New with each sign-in, and the same after a refresh. */
  readonly signInId?: string;
  readonly tokens: OAuthTokens;
  /** What was granted or, where the server does not say, asked for. */
  readonly scope?: string;
  /** What was asked for. A server may answer with other names, which it would not take in a request. */
  readonly requestedScope?: string;
  readonly dpopKey?: DpopKey;
  /** Set from the start of a refresh until its outcome is saved. Meanwhile the refresh token may be spent. */
  readonly refreshId?: string;
}

/** A sign-in that has begun. */
export interface OpenSignIn extends Registration {
  readonly state: string;
  readonly authorizationUrl: string;
  readonly redirectUrl: string;
  readonly codeVerifier: string;
  readonly scope?: string;
  /** In milliseconds since 1970. */
  readonly expiresAt: number;
  /** The id of a grant whose refresh was refused, so that it is not tried again meanwhile. */
  readonly refusedGrant?: string;
  /** Set once the server has turned down `prompt=consent`. */
  readonly skipsConsent?: boolean;
}

const hasText = (value: unknown, ...names: string[]): value is Record<string, unknown> =>
  isRecord(value) && names.every((name) => typeof value[name] === 'string');

const hasCommonParts = ({ server, client, scope = '' }: Record<string, unknown>) =>
  hasText(server, 'url') &&
  (server.metadata === undefined || hasText(server.metadata, 'issuer', 'token_endpoint')) &&
  hasText(client, 'client_id') &&
  typeof scope === 'string';

/** The format of a {@link Grant}. */
export const GRANT: StoredFormat<Grant> = {
  version: 1,
  is: (value): value is Grant =>
    hasText(value, 'id') && hasText(value.tokens, 'access_token') && hasCommonParts(value),
};

/** The format of an {@link OpenSignIn}. */
export const SIGN_IN: StoredFormat<OpenSignIn> = {
  version: 1,
  is: (value): value is OpenSignIn =>
    hasText(value, 'state', 'authorizationUrl', 'redirectUrl', 'codeVerifier') &&
    typeof value.expiresAt === 'number' &&
    hasCommonParts(value),
};

/** The format of a client that is kept from one sign-in to the next. */
export const CLIENT: StoredFormat<Registration> = {
  version: 1,
  is: (value): value is Registration => isRecord(value) && hasCommonParts(value),
};

/** The format of the one issuer that a client secret goes to. */
export const ISSUER: StoredFormat<string> = {
  version: 1,
  is: (value): value is string => typeof value === 'string',
};

/** The format of a list of texts, such as the states of a user's open sign-ins. */
export const TEXT_LIST: StoredFormat<readonly string[]> = {
  version: 1,
  is: (value): value is string[] =>
    Array.isArray(value) && value.every((each) => typeof each === 'string'),
};
