// A durable call on Redis beside a plain one, and the way of an answer from another replica to the server.
import { once } from 'node:events';
import { register } from 'tsx/esm/api';
import { digits, table } from '../harness/markdown.mjs';
import { median } from '../harness/stats.mjs';

const MAX_TRIPS = 6;
const MAX_ANSWER_MS = 100;
const MAX_GROWTH = 1.2;
const verdict = (isMet) => (isMet ? 'met' : 'missed');

async function costs(replica, { smoke, rounds }) {
  const [calls, stored] = smoke ? [10, 150] : [300, 20_000];
  await replica.ask('fill', stored, 'full');
  const rows = [
    { title: 'plain', key: () => undefined },
    { title: 'durable, under a new key', key: (round) => `new ${round}` },
    { title: `durable, under a key with ${stored} calls`, key: () => 'full' },
  ].map((row) => ({ ...row, samples: [] }));
  // The first round warms up.
  for (let round = 0; round <= rounds; round++)
    for (const { key, samples } of round % 2 ? rows.toReversed() : rows)
      samples.push(await replica.ask('cost', calls, key(round)));

  const [plain, fresh, full] = rows.map(({ samples }) =>
    ['cpu', 'wall', 'trips'].map((metric) => median(samples.slice(1).map((each) => each[metric]))),
  );
  const targets = [
    '',
    `${MAX_TRIPS} round trips, ${verdict(Math.round(fresh[2]) <= MAX_TRIPS)}`,
    `${MAX_GROWTH} times the CPU of the row above, ${verdict(full[0] <= fresh[0] * MAX_GROWTH)}`,
  ];
  return table(
    ['call', 'CPU, ms', 'wall, ms', 'round trips to Redis', 'target'],
    [plain, fresh, full].map((row, at) => [rows[at].title, ...row.map(digits), targets[at]]),
  );
}

async function answerTimes([asking, answering], shop, { smoke }) {
  const [warmUp, count] = smoke ? [1, 3] : [20, 200];
  const lines = [];
  for (const [title, era, tool] of [
    ['an input round', 'modern', 'buy'],
    ["a legacy server's question", 'legacy', 'confirm'],
  ]) {
    const times = [];
    for (let made = 0; made < warmUp + count; made++) {
      const id = `${tool} ${made}`;
      await asking.ask('run', era, tool, id);
      const reached = once(shop, 'end').then(() => performance.timeOrigin + performance.now());
      const givenAt = await answering.ask('answer', era, id);
      if (made >= warmUp) times.push((await reached) - givenAt);
    }
    const p95 = times.toSorted((a, b) => a - b)[Math.ceil(count * 0.95) - 1];
    const target = `${MAX_ANSWER_MS} ms, ${verdict(p95 <= MAX_ANSWER_MS)}`;
    lines.push([title, digits(median(times)), digits(p95), target]);
  }
  return table(['from an answer to the server', 'median, ms', '95th percentile', 'target'], lines);
}

/** Measures durable calls, and gives that part of the report. */
export async function measureDurable(settings) {
  // Redis, the server and the processes are started as in the specs.
  register();
  const { startRedis, startWorker } = await import('../../spec/storage/processes.js');
  const { cleanUp } = await import('../../spec/support/servers.js');
  const shop = await (await import('../../spec/durable/shop.mjs')).openShop();
  try {
    const { modern, legacy } = shop.connections;
    const args = [await startRedis(), JSON.stringify({ modern, legacy })];
    const start = () => startWorker(new URL('replica.mjs', import.meta.url), ...args);
    const replicas = await Promise.all([start(), start()]);
    const cost = await costs(replicas[0], settings);
    return ['## Durable calls', cost, await answerTimes(replicas, shop, settings)];
  } finally {
    await cleanUp();
    await shop.close();
  }
}
