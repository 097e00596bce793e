import type { SessionHost } from '../model/session.js';
import type { Faults } from './faults.js';
import type { Inbox } from './inbox.js';
import type { Rpc } from './rpc.js';
import type { Sdk } from './sdk.js';
import type { SessionCheck } from './sessionCheck.js';

/** The parts of one session, as its files share them. */
export interface Channel {
  readonly rpc: Rpc;
  readonly inbox: Inbox;
  readonly check: SessionCheck;
  readonly faults: Faults;
  readonly host: SessionHost;
  readonly requestTimeoutMs: number;
  /** Present where a handler takes questions, which its schemas check. */
  readonly sdk: Sdk | undefined;
}
