// One replica on Redis. It counts the commands that it sends there.
import { createClient } from 'redis';
import { askCaller, durableCalls } from '../../dist/node/durable.js';
import { createSyncClient, onElicitation } from '../../dist/node/index.js';
import { redisStorage } from '../../dist/node/storage.js';
import { serveParent } from '../../spec/storage/worker.js';

const [url, connections] = process.argv.slice(2);
const redis = await createClient({ url }).connect();
let trips = 0;
const storage = redisStorage({
  get: (key) => (trips++, redis.get(key)),
  eval: (...args) => (trips++, redis.eval(...args)),
  duplicate: () => redis.duplicate(),
});
const clients = Object.fromEntries(
  Object.entries(JSON.parse(connections)).map(([era, shop]) => [
    era,
    createSyncClient({ connections: { shop }, handlers: [onElicitation(askCaller)] }),
  ]),
);
await Promise.all(Object.values(clients).map((mcp) => mcp.ready()));
const callsOf = (era, key = 'ada') => durableCalls(clients[era], { storage, key });
const local = createSyncClient({ connections: {} });

serveParent({
  /** What each of `count` calls costs, one at a time. They are durable if there is a key. */
  async cost(count, key) {
    const [began, cpu, before] = [performance.now(), process.cpuUsage(), trips];
    for (let made = 0; made < count; made++) {
      const id = crypto.randomUUID();
      const result = key
        ? (await callsOf('modern', key).run('plain', { id }, { id })).result
        : await clients.modern.callTool('plain', { id });
      if (result?.content[0].text !== id) throw new Error('A call got a wrong answer.');
    }
    const { user, system } = process.cpuUsage(cpu);
    return {
      cpu: (user + system) / 1000 / count,
      wall: (performance.now() - began) / count,
      trips: (trips - before) / count,
    };
  },
  /** Gives a key more calls. They fail for want of a tool, which is quick, and are kept like any. */
  async fill(count, key) {
    const calls = durableCalls(local, { storage, key });
    for (let made = 0; made < count; made++) await calls.run('none');
  },
  run: (era, tool, id) => callsOf(era).run(tool, { id }, { id }),
  /** Gives the time at which the answer was given. */
  async answer(era, id) {
    const at = performance.timeOrigin + performance.now();
    const call = await callsOf(era).answer(id, '1', { action: 'accept', content: { by: 'ada' } });
    if (call.state !== 'done') throw new Error(`An answered call is ${call.state}.`);
    return at;
  },
});
