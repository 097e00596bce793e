import { McpClientError, messageOf, type McpErrorCode } from '../model/errors.js';
import { Fault, type FaultDetails } from '../model/fault.js';
import type { Secrets } from '../model/secrets.js';

/** A server's JSON-RPC error, with its secrets masked. A user gets it as the SDK's class of this name. */
export class ServerError extends Error {
  override readonly name = 'ProtocolError';

  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

/** Makes one connection's errors, with no secret in their messages or their causes. */
export class Faults {
  constructor(
    private readonly connection: string,
    readonly secrets: Secrets,
  ) {}

  /** `text` continues "Connection "name" …". */
  make(code: McpErrorCode, text: string, details: FaultDetails = {}): Fault {
    const cause = this.#scrub(details.cause);
    return new Fault(this.connection, code, this.secrets.redact(text), { ...details, cause });
  }

  /** The error of a request that was in flight when the link went. */
  interrupted(why: McpClientError): McpClientError {
    if (why.code === 'too-large') return why;
    const message = `A request was cut off, and may or may not have run. ${why.message}`;
    return new McpClientError('interrupted', message, { connection: this.connection, cause: why });
  }

  /** Errors of other libraries carry arguments, URLs and headers, so a cause is a copy with only what is safe. */
  #scrub(error: unknown, depth = 0): unknown {
    if (error === undefined || error instanceof McpClientError) return error;
    const message = this.secrets.redact(messageOf(error));
    if (error instanceof ServerError) return new ServerError(error.code, message, error.data);
    const { name = 'Error', code, cause } = Object(error) as Partial<NodeJS.ErrnoException>;
    const inner = cause !== undefined && depth < 3 && { cause: this.#scrub(cause, depth + 1) };
    return Object.assign(new Error(message, inner || {}), { name }, code !== undefined && { code });
  }
}
