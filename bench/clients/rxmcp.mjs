import * as rxmcp from '../../dist/node/index.js';
import { connectWith } from './rxmcpAdapter.mjs';

export const connect = connectWith(rxmcp);

/** For the work that only rxmcp can do. */
export const { createSyncClient } = rxmcp;
