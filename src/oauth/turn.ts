import type { OAuthRequests } from './requests.js';
import type { LinkHost } from '../transports/link.js';
import type { Grant } from './formats.js';
import type { Settings } from './options.js';
import type { Records } from './records.js';

/** What a step works with while it holds the lock of one user at one MCP server. */
export interface Turn {
  readonly settings: Settings;
  readonly serverUrl: URL;
  readonly records: Records;
  readonly requests: OAuthRequests;
  readonly host: LinkHost;
  /** What the connection keeps from one turn to the next. */
  readonly memory: {
    resourceMetadataUrl?: URL;
    /** Refreshed tokens that the storage failed to take. The refresh token before them may be spent. */
    unsaved?: { readonly grant: Grant; readonly replaces: string };
  };
}
