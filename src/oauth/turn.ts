import type { LinkHost } from '../transports/link.js';
import type { DpopSessions } from './dpop.js';
import type { Settings } from './options.js';
import type { Records } from './records.js';
import type { OAuthRequests } from './requests.js';
import type { UnsavedGrant } from './unsavedGrant.js';

/** What a connection keeps from one turn to the next. */
export interface Memory {
  readonly unsaved: UnsavedGrant;
  readonly dpop: DpopSessions;
  /** From the server's latest challenge that had one. */
  resourceMetadataUrl?: URL;
  /** Whether the server's latest challenge was for DPoP only. */
  demandsDpop?: boolean;
  /** The access token that the latest refresh here gave. */
  refreshedToken?: string;
}

/** What one step of a sign-in, a refresh or a sign-out works with. */
export interface Turn {
  readonly settings: Settings;
  readonly records: Records;
  readonly requests: OAuthRequests;
  readonly host: LinkHost;
  readonly memory: Memory;
}
