import type { Secrets } from '../model/secrets.js';

/** Which protocol era to speak. */
export type Era = 'auto' | 'legacy' | 'modern';

/** A message on the wire, as the `trace` option gets it. */
export interface TracedMessage {
  readonly connection: string;
  readonly direction: 'sent' | 'received';
  readonly message: unknown;
}

/** What holds for all sessions with one server. */
export interface SessionSettings {
  /** The connection's name. */
  readonly name: string;
  readonly secrets: Secrets;
  readonly maxMessageBytes: number;
  readonly requestTimeoutMs: number;
  readonly openTelemetry: boolean;
  readonly trace?: (message: TracedMessage) => void;
  /** Whether there is a handler for sampling or elicitation. */
  readonly takesQuestions: boolean;
  /** See {@link SignInTarget.hasOwnUrl}. */
  readonly hasOwnUrl: () => boolean;
  /** Told of each link that is being closed, so that the client's `close()` can wait for it. That calls `onWait`. */
  readonly onClosing: (closing: Promise<unknown>, onWait?: () => void) => void;
}
