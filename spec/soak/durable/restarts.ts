// Durable calls on three replicas and Redis, while the replicas are replaced one after another.
import { setTimeout as delay } from 'node:timers/promises';
import { lastValueFrom, mergeMap, range } from 'rxjs';
import { newShop } from '../../durable/processes.js';
import { brief } from '../../durable/support.js';
import { startRedis, startWorker } from '../../storage/processes.js';
import { printChecks, zero } from '../measure.js';

const REPLICA = new URL('../../durable/replica.ts', import.meta.url);
const REPLICAS = 3;
const IN_FLIGHT = 48;
const KEYS = 7;
/** A call that never ends must show up as lost, not hang the run. */
const CALL_LIMIT_MS = 120_000;
const KINDS = [
  ['modern', 'plain'],
  ['modern', 'buy'],
  ['modern', 'askingJob'],
  ['legacy', 'plain'],
  ['legacy', 'job'],
];

/** Replicas behind a load balancer. They are stopped in turn by SIGKILL, by `close()`, and by `close()` with a drain. */
async function startFleet(url: string) {
  const start = async () => ({
    ...(await startWorker(REPLICA, 'redis', url, 'x')),
    open: new Set(),
  });
  const live = await Promise.all(Array.from({ length: REPLICAS }, start));
  const fleet = {
    restarts: 0,
    /** Gives nothing if the replica is stopped first. */
    ask(...request) {
      const { ask, open } = live[Math.floor(Math.random() * live.length)];
      return new Promise((resolve, reject) => {
        open.add(resolve);
        ask(...request)
          .then(resolve, reject)
          .finally(() => open.delete(resolve));
      });
    },
    async restartOne() {
      live.push(await start());
      const oldest = live.shift();
      const way = fleet.restarts++ % 3;
      // Its users are cut off first, since a replica that closes may still reply that a call is interrupted.
      for (const resolve of oldest.open) resolve(undefined);
      if (way > 0) await oldest.ask('close', way === 2 ? { drainMs: 2000 } : undefined);
      await oldest.kill();
    },
  };
  return fleet;
}

/** Takes one call to its end as a user would, who repeats a request that got no reply. Gives what to count. */
async function play(fleet, shop, number: number): Promise<string> {
  const [server, tool] = KINDS[number % KINDS.length];
  const id = `c${number}`;
  const each = {
    id,
    tool,
    key: `${server} ${number % KEYS}`,
    connection: shop.connections[server],
  };
  let wasCutOff = false;
  async function insist(name, ...args) {
    for (;;) {
      const call = await fleet.ask(name, each, ...args);
      if (call) return call;
      wasCutOff = true;
    }
  }
  const isRefused = number % 11 === 0;
  const answered = new Set();
  let call = await insist('run');
  while (call.state === 'waiting') {
    const [question] = call.questions;
    if (answered.has(question.type)) return 'answer lost';
    answered.add(question.type);
    if (question.type === 'approval' && shop.of(id).length > 0) return 'unapproved';
    call = await insist('answer', question, isRefused ? false : undefined);
  }
  const ran = String(shop.of(id));
  if (isRefused) return ran === '' && brief(call) === 'denied/no' ? 'refused' : 'unapproved';
  if (call.error?.code === 'interrupted' && wasCutOff) return 'interrupted';
  if (call.error) throw call.error;
  if (brief(call).split(' ')[0] !== id) return 'misdelivered';
  return ran.includes('end') ? 'done' : 'lost';
}

/** Runs the part, prints its checks, and tells whether all hold. */
export async function soakRestarts(calls: number) {
  const shop = await newShop();
  const fleet = await startFleet(await startRedis());
  const [counts, errors] = [new Map(), new Map()];
  const add = (map, key) => map.set(key, (map.get(key) ?? 0) + 1);
  const count = (key) => counts.get(key) ?? 0;
  const restartEvery = Math.min(1000, Math.ceil(calls / 4));
  let restarting = Promise.resolve();

  async function one(number: number) {
    if (number > 0 && number % restartEvery === 0) restarting = restarting.then(fleet.restartOne);
    const overdue = delay(CALL_LIMIT_MS, 'lost', { ref: false });
    const played = play(fleet, shop, number).catch(({ message }) => (add(errors, message), 'lost'));
    add(counts, await Promise.race([played, overdue]));
  }
  await lastValueFrom(range(calls).pipe(mergeMap(one, IN_FLIGHT)));
  await restarting;

  const twice = [...shop.ledger.values()].filter((ran) => new Set(ran).size < ran.length);
  console.log(`${calls} durable calls on ${REPLICAS} replicas, with ${fleet.restarts} restarts`);
  console.log(
    `${count('done')} done, ${count('refused')} refused, ${count('interrupted')} interrupted by the end of their replica\n`,
  );
  const checks = [
    zero('calls lost', count('lost')),
    zero('calls duplicated', twice.length),
    zero('calls without approval', count('unapproved')),
    zero('accepted answers lost', count('answer lost')),
    zero('results to the wrong caller', count('misdelivered')),
  ];
  return printChecks(checks, errors);
}
