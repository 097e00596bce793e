import type { Observable } from 'rxjs';
import type { Connector } from './session.js';

/** What `rxmcp/testing` puts under a connection's `fake` key. */
export interface Fake extends Connector {
  /** Plays the fake's scripts. It is subscribed for as long as a client has the fake, across its sessions. */
  readonly scripts$: Observable<never>;
}
