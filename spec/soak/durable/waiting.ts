// What a process holds for durable calls that wait for a person.
import { askCaller, durableCalls } from '../../../src/durable/index.js';
import { createSyncClient, onElicitation, requireApproval } from '../../../src/index.js';
import { newShop } from '../../durable/processes.js';
import { startRedis } from '../../storage/processes.js';
import { storageOf } from '../../storage/worker.js';
import { onCleanUp } from '../../support/servers.js';
import { flatChecks, measureAtRest, printChecks, zero } from '../measure.js';

const KEYS = 32;
/** One call in so many is approved, and then waits for its server's question. */
const APPROVE_EVERY = 50;
const WARM_UP = 2000;

/** Runs the part, prints its checks, and tells whether all hold. */
export async function soakWaiting(size: number) {
  const shop = await newShop({ keepAliveMs: 5000 });
  const storage = await storageOf('redis', await startRedis());
  onCleanUp(storage.close);
  const mcp = createSyncClient({
    connections: { shop: shop.connections.modern },
    operators: [requireApproval(askCaller)],
    handlers: [onElicitation(askCaller)],
  });
  onCleanUp(() => mcp.close());
  const callsOf = (key: number) => durableCalls(mcp, { storage, key: `user ${key}` });

  let made = 0;
  async function measureAt(count: number) {
    const lane = async (_, key: number) => {
      while (made < count) {
        const [id, isApproved] = [`c${made}`, made++ % APPROVE_EVERY === 0];
        await callsOf(key).run('buy', { id }, { id });
        if (isApproved) await callsOf(key).answer(id, '1', true);
      }
    };
    await Promise.all(Array.from({ length: KEYS }, lane));
    // The server is in this process too.
    shop.ledger.clear();
    return measureAtRest(6000);
  }
  const before = await measureAt(WARM_UP);
  const after = await measureAt(WARM_UP + size);

  let waiting = 0;
  for (let key = 0; key < KEYS; key++)
    waiting += (await callsOf(key).list()).filter(({ state }) => state === 'waiting').length;
  console.log(`${size} more durable calls that wait, after the first ${WARM_UP}\n`);
  const checks = [zero('calls not waiting', made - waiting), ...flatChecks(before, after)];
  return printChecks(checks, new Map());
}
