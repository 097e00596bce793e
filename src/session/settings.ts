import type { Secrets } from '../model/secrets.js';

/** Which protocol era to speak. */
export type Era = 'auto' | 'legacy' | 'modern';

/** What holds for all sessions with one server. */
export interface SessionSettings {
  /** The connection's name. */
  readonly name: string;
  readonly secrets: Secrets;
  readonly maxMessageBytes: number;
  readonly requestTimeoutMs: number;
  readonly openTelemetry: boolean;
  /** Whether there is a handler for sampling or elicitation. */
  readonly takesQuestions: boolean;
  /** Told of each link that is being closed, so that the client's `close()` can wait for it. */
  readonly onClosing: (closing: Promise<unknown>) => void;
}
