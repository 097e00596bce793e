import type { Subscription } from 'rxjs';
import type { Caller } from '../../model/session.js';
import type { HeaderSource } from '../../transports/address.js';
import type { OwnHeaders } from '../../transports/http/credential.js';
import { headersFor, type HeadersHost } from '../../transports/http/headers.js';
import { fingerprinter, identityOf, identityOfBoth, type Identity } from './identity.js';

/** As much of a request as a `headers` function can see. */
export type Asking = Pick<Caller, 'context' | 'inContext'>;

/** A `headers` function, as one connection's session and its users' sessions ask it. */
export class CallerHeaders {
  /** The headers that a request was routed by. It is first sent with these, so the two cannot differ. */
  readonly #routedBy = new WeakMap<Caller, OwnHeaders>();
  readonly #fingerprint = fingerprinter();

  constructor(
    private readonly source: HeaderSource,
    private readonly host: HeadersHost,
  ) {}

  /** Asks the function, in the async context of whom it is asked for. The values are masked while `request` is open. */
  read(asking: Asking | undefined, request?: Subscription): Promise<OwnHeaders> {
    const ask = () => headersFor(this.source, asking?.context, this.host, request);
    return asking ? asking.inContext(ask) : ask();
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
    if (hasSession(identity.key)) return identity;
    const second = await this.read(caller, caller.life);
    return identityOfBoth([first, second], caller.context, this.#fingerprint);
  }
}
