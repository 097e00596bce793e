import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { connectWith } from './rxmcpAdapter.mjs';

const rxmcp = await import(pathToFileURL(resolve(process.env.RXMCP_OTHER, 'dist/node/index.js')));

export const connect = connectWith(rxmcp);
export const { createSyncClient } = rxmcp;
