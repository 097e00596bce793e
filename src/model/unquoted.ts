import { McpClientError, type McpErrorCode } from './errors.js';
import { Fault } from './fault.js';

const WHAT_IS_WRONG: Partial<Record<McpErrorCode, string>> = {
  config: 'is not set up correctly',
  denied: 'has an address that is not allowed',
  timeout: 'did not answer in time',
  'too-large': 'sent a message that is too large',
  unauthorized: 'needs a sign-in, or other credentials',
};

/** What is wrong with a connection, in words that are not its server's. It continues "Connection "name" …". */
export function unquotedText(code: McpErrorCode): string {
  return `${WHAT_IS_WRONG[code] ?? 'is not available'}. The client's status has the details.`;
}

/**
 * An error as one of many users may see it. Where it is, or is caused by, the failure of a whole
 * connection, that is told in other words: it may hold a child's stderr, or a reply to somebody else.
 */
export function unquoted(error: unknown): unknown {
  if (!(error instanceof McpClientError)) return error;
  const { code, connection, cause, ran } = error;
  const { isShared, ...traits } = Fault.traitsOf(error);
  if (isShared) return new Fault(connection ?? '', code, unquotedText(code), traits);
  const safe = unquoted(cause);
  if (safe === cause) return error;
  const [said, instead] = [cause, safe].map((each) => (each as Error).message) as [string, string];
  if (error instanceof Fault) return error.reworded((text) => text.split(said).join(instead), safe);
  const message = error.message.split(said).join(instead);
  return new McpClientError(code, message, { connection, cause: safe, ran });
}
