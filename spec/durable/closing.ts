// A process that closes its client while a durable task runs, and must then end by itself.
import { setTimeout as delay } from 'node:timers/promises';
import { durableCalls } from '../../src/durable/index.js';
import { createSyncClient } from '../../src/index.js';
import { storageOf } from '../storage/worker.js';

const [kind, where, connection] = process.argv.slice(2);
const storage = await storageOf(kind, where);
const mcp = createSyncClient({ connections: { shop: JSON.parse(connection) } });
const calls = durableCalls(mcp, { storage, key: 'ada' });

const failed = calls.run('job', { id: 'x', hold: true }, { id: 'c' }).catch((error) => error);
while (!((await calls.list())[0]?.progress?.progress > 10)) await delay(50);
await mcp.close();
await storage.close();
const { code } = await failed;
const timers = process.getActiveResourcesInfo().filter((type) => type === 'Timeout').length;
console.log(JSON.stringify({ code, timers }));
