import { McpClientError, type McpErrorCode } from './errors.js';

/** What the layers below know about a failure, and the connection needs in order to recover. */
export interface FaultTraits {
  /** Trying again cannot help: a missing executable, a refused credential. */
  readonly permanent?: boolean;
  /** The request provably did not run, so it may be sent again. */
  readonly notRun?: boolean;
  /** The request was never written, but sending it again would fail in the same way. */
  readonly unsent?: boolean;
  /** Limits that to once for this reason. The tools are listed again first for `headers`. */
  readonly once?: 'session' | 'headers' | 'visit';
  /** The server has answered the request, but its answer cannot be used. */
  readonly answered?: boolean;
  /** The server has ended the call's task without a result. */
  readonly taskEnded?: boolean;
  /** The call began under another sign-in than the present one. */
  readonly otherAccount?: boolean;
  /** The state of an input round is too old, or is not this server's. */
  readonly staleState?: boolean;
  /** The failure of a whole link or connection. Its text may quote what the server wrote about anybody's request. */
  readonly isShared?: boolean;
  /** The server is well, but has forgotten the session. */
  readonly expired?: boolean;
  /** The session's sign-in had already ended, so the request was never that account's. */
  readonly signInEnded?: boolean;
  /** Another server seems to have taken this one's place, so its era is no longer known. */
  readonly replaced?: boolean;
  /** The status of the HTTP response that failed. */
  readonly status?: number;
  /** A 401 or 403 that is plainly about credentials, and so would meet any other request too. */
  readonly challenged?: boolean;
  /** The code of the JSON-RPC error that the server answered with. */
  readonly rpcCode?: number;
  /** The questions of an error -32042, unmasked, since the user has to open their URLs. */
  readonly visits?: unknown;
  /** Where the user has to sign in. */
  readonly authorizationUrl?: string;
}

/** The optional parts of a {@link Fault}. */
export interface FaultDetails extends FaultTraits {
  readonly cause?: unknown;
}

/** A failure of one connection. */
export class Fault extends McpClientError {
  readonly #text: string;
  readonly #traits: FaultTraits;

  constructor(connection: string, code: McpErrorCode, text: string, details: FaultDetails = {}) {
    const { cause, ...traits } = details;
    const caution = code === 'interrupted' ? ' The request may have run.' : '';
    super(code, `Connection "${connection}" ${text}${caution}`, { connection, cause });
    this.#text = text;
    this.#traits = traits;
  }

  /** The same failure, now that more is known about it. */
  with(traits: FaultTraits, code = this.code, note = ''): Fault {
    const details = { ...this.#traits, cause: this.cause, ...traits };
    return new Fault(this.connection ?? '', code, this.#text + note, details);
  }

  /** The same failure in other words, and with another cause. */
  reworded(reword: (text: string) => string, cause: unknown): Fault {
    const details = { ...this.#traits, cause };
    return new Fault(this.connection ?? '', this.code, reword(this.#text), details);
  }

  /** The same failure as another object. */
  copy(): Fault {
    return Object.assign(this.with({}), { message: this.message, stack: this.stack });
  }

  /** The traits of any error; none unless it is a fault. */
  static traitsOf(error: unknown): FaultTraits {
    return error instanceof Fault ? error.#traits : {};
  }
}
