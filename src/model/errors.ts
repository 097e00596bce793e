/** Why something failed. More codes may be added. */
export type McpErrorCode =
  | 'config'
  | 'connect'
  | 'unauthorized'
  | 'timeout'
  | 'aborted'
  | 'interrupted'
  | 'closed'
  | 'protocol'
  | 'too-large'
  | 'unknown-tool'
  | 'duplicate-tool'
  | 'invalid-arguments'
  | 'denied'
  | 'tool-error'
  | 'overloaded'
  | 'model'
  | 'unknown-call'
  | 'storage';

/** Whether the tool of a call that failed has run. After `maybe`, only the server knows. */
export type Ran = 'no' | 'maybe' | 'yes';

/** Every error of rxmcp. Its message holds no header, env or query value. */
export class McpClientError extends Error {
  override readonly name = 'McpClientError';
  readonly code: McpErrorCode;
  /** The connection concerned, if there is one. */
  readonly connection: string | undefined;
  /** For the failure of a tool call, whether its tool has run. */
  declare readonly ran?: Ran;

  constructor(
    code: McpErrorCode,
    message: string,
    options: { readonly connection?: string; readonly cause?: unknown; readonly ran?: Ran } = {},
  ) {
    super(message, options);
    this.code = code;
    this.connection = options.connection;
    if (options.ran) this.ran = options.ran;
  }
}

/** The message of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether `error` is ours and has this code. */
export function hasCode(error: unknown, code: McpErrorCode): error is McpClientError {
  return error instanceof McpClientError && error.code === code;
}

/** The error for work that meets a closed client. */
export function closedError(connection?: string): McpClientError {
  return new McpClientError('closed', 'The client is closed. Create a new one.', { connection });
}
