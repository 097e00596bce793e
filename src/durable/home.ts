import type { Observable } from 'rxjs';
import type { Servers } from '../call/origin.js';
import type { ToolSource } from '../index.js';
import type { CallStore } from './callStore.js';

/** Where one key's calls are kept, and where they are made in this process. */
export interface Home {
  readonly store: CallStore;
  readonly source: ToolSource;
  readonly servers: Servers;
  /** Emits when the source has closed. */
  readonly closed$: Observable<unknown>;
}
