/** A sign-in that has begun. */
export interface SignInPage {
  /** Where to send the user. */
  readonly authorizationUrl: string;
  /** The `state` that the callback will have. */
  readonly state: string;
  /** When the sign-in lapses, in milliseconds since 1970. */
  readonly expiresAt: number;
}

/** The options of {@link McpConnection.beginAuth}. */
export interface BeginAuthOptions {
  /**
   * For a program that takes the callback on a port of its own: starts to listen at a redirect URL,
   * and gives that URL with the port that it got. It is not called if no sign-in is needed.
   */
  readonly listen?: (redirectUrl: string) => Promise<string>;
}

/** A request for a sign-in, as a connection passes it on to its provider. */
export interface BeginRequest extends BeginAuthOptions {
  /** Whether the server has just refused the connection. */
  readonly refused: boolean;
}

/** The connection that a sign-in is for. */
export interface SignInTarget {
  readonly connection: string;
  readonly serverUrl: URL;
  /** Whether no other connection of the client signs the same `key` in at this URL. */
  readonly hasOwnUrl: () => boolean;
}
