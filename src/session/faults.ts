import { ProtocolError, SdkError, SdkErrorCode } from '@modelcontextprotocol/client';
import { McpClientError, messageOf, type McpErrorCode } from '../core/errors.js';
import { Fault, type FaultDetails } from '../core/fault.js';
import { excerpt } from '../core/values.js';
import type { Secrets } from '../transports/secrets.js';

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

  /** Our error for whatever the SDK threw during `what`. */
  translate(cause: unknown, what: string): McpClientError {
    if (cause instanceof McpClientError) return cause;
    const said = excerpt(this.secrets.redact(messageOf(cause)), 2000);
    if (cause instanceof ProtocolError) {
      return this.make('protocol', `answered ${what} with error ${cause.code}: ${said}`, { cause });
    }
    return cause instanceof SdkError && cause.code === SdkErrorCode.ConnectionClosed
      ? this.make('interrupted', `was closed during ${what}.`, { cause })
      : this.make('protocol', `failed during ${what}: ${said}`, { cause });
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
    if (error instanceof ProtocolError) {
      return ProtocolError.fromError(error.code, message, this.secrets.redactData(error.data));
    }
    const { name = 'Error', code, cause } = Object(error) as Partial<NodeJS.ErrnoException>;
    const inner = cause !== undefined && depth < 3 && { cause: this.#scrub(cause, depth + 1) };
    return Object.assign(new Error(message, inner || {}), { name }, code !== undefined && { code });
  }
}
