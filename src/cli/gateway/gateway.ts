import type { GatewayServer } from '../../server/gatewayServer.js';
import type { Offer } from '../../server/offer.js';
import type { Io } from '../terminal.js';

/** What `rxmcp serve` hands to its transport. */
export interface Gateway {
  readonly offer: Offer;
  /** Makes the server for one host, or for one request of a modern host on HTTP. */
  readonly newServer: (offer: Offer) => GatewayServer;
  readonly io: Io;
  readonly warn: (message: string) => void;
}
