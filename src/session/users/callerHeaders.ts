import type { Subscription } from 'rxjs';
import type { Caller } from '../../model/session.js';
import type { HeaderSource } from '../../transports/address.js';
import type { OwnHeaders } from '../../transports/http/credential.js';
import { headersFor, type HeadersHost } from '../../transports/http/headers.js';
import type { LinkUser } from '../../transports/link.js';
import { fingerprinter, identityOf, identityOfBoth, type Identity } from './identity.js';

/** As much of a request as a `headers` function can see. */
export type Asking = Pick<Caller, 'context' | 'inContext'>;

/** A `headers` function, as one connection's session and its users' sessions ask it. */
export class CallerHeaders {
  /** The key of the credential that the connection's own session was opened with. */
  ownKey: string | undefined;
  #isOpen = false;
  /** The headers that a request was routed by. It is first sent with these, so the two cannot differ. */
  readonly #routedBy = new WeakMap<Caller, OwnHeaders>();
  readonly #fingerprint = fingerprinter();

  /** For the link of the connection's own session. */
  readonly own: LinkUser = {
    headers: async (caller, request) => {
      if (caller) return this.toSend(caller);
      const headers = await headersFor(this.source, undefined, this.host, request);
      if (!this.#isOpen) this.ownKey = identityOf(headers).key;
      return headers;
    },
  };

  constructor(
    private readonly source: HeaderSource,
    private readonly host: HeadersHost,
  ) {}

  /** Notes that the connection's own handshake is over. */
  noteOpen(): void {
    this.#isOpen = true;
  }

  /** Asks the function, in the async context of whom it is asked for. The values are masked while `request` is open. */
  read({ context, inContext }: Asking, request?: Subscription): Promise<OwnHeaders> {
    return inContext(() => headersFor(this.source, context, this.host, request));
  }

  /** The headers for a request's next message. */
  toSend(caller: Caller): OwnHeaders | Promise<OwnHeaders> {
    const routedBy = this.#routedBy.get(caller);
    this.#routedBy.delete(caller);
    return routedBy ?? this.read(caller, caller.life);
  }

  /** Finds out whose request this is. For a credential that has no session yet, the function is asked a second time. */
  async identify(caller: Caller, hasSession: (key: string) => boolean): Promise<Identity> {
    const first = await this.read(caller, caller.life);
    this.#routedBy.set(caller, first);
    const identity = identityOf(first);
    if (identity.key === this.ownKey || hasSession(identity.key)) return identity;
    const second = await this.read(caller, caller.life);
    return identityOfBoth([first, second], caller.context, this.#fingerprint);
  }
}
