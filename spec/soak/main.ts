// Many calls over real servers while some are killed. Usage: npm run soak [-- CALLS]
import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { createSyncClient, serverPrefix } from '../../src/index.js';
import { cleanUp, isRunning, onCleanUp, until } from '../support/servers.js';
import { startFleet } from './fleet.js';
import { audit } from './ledger.js';
import { traffic } from './traffic.js';

const SERVERS = 20;
const CALLS = Number(process.argv[2] ?? 100_000);
/** The first calls compile code and fill pools, so the measure "before" comes after them. */
const WARM_UP = Math.ceil(CALLS / 5);
const TIME_LIMIT_MS = 20 * 60_000;
/** Room for compiled code and caches. A leak of 40 bytes a call is past it. */
const HEAP_SLACK = 3 * 2 ** 20;
/** Longer than an idle socket is kept in the pool. */
const REST_MS = 8000;

if (!Number.isInteger(CALLS) || CALLS < 1) throw new Error('CALLS must be a whole number above 0');

/** The least that the process holds while at rest; a liveness check may be under way at any one moment. */
async function measure(mcp) {
  await until(() => Object.values(mcp.status()).every(({ state }) => state === 'ready'));
  const least = { heap: Infinity, handles: Infinity, files: Infinity };
  for (let waited = 0; waited < REST_MS; waited += 250) {
    await delay(250);
    globalThis.gc();
    const now = {
      heap: process.memoryUsage().heapUsed,
      handles: process.getActiveResourcesInfo().length,
      files: readdirSync('/dev/fd').length,
    };
    for (const key of Object.keys(least)) least[key] = Math.min(least[key], now[key]);
  }
  return least;
}

async function soak() {
  const fleet = await startFleet(SERVERS);
  const connections = Object.fromEntries(fleet.map(({ name, connection }) => [name, connection]));
  const mcp = createSyncClient({ connections, prefixGenerator: serverPrefix() });
  onCleanUp(() => mcp.close());
  await mcp.ready();

  const outcomes = new Uint8Array(CALLS);
  const { run, stats } = traffic(mcp, fleet, outcomes);
  // A call that never ends must show up as lost, not hang the run.
  const overdue = delay(TIME_LIMIT_MS, undefined, { ref: false });
  await Promise.race([run(WARM_UP), overdue]);
  const before = await measure(mcp);
  await Promise.race([run(CALLS - WARM_UP), overdue]);
  const after = await measure(mcp);

  const ranIds = fleet.flatMap(({ entries }) => entries('call').map(({ id }) => id));
  const counts = audit(outcomes, ranIds);
  await mcp.close();
  const children = fleet.filter(({ connection }) => connection.command);
  const left = children
    .flatMap(({ entries }) => entries('start'))
    .filter(({ pid }) => isRunning(pid));
  return { ...counts, ...stats, before, after, left: left.length };
}

function print({ answered, interrupted, kills, errors, before, after, ...counts }) {
  const mib = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
  const zero = (label, count) => [label, count, count === 0];
  const flat = (label, key, slack = 0, show = String) => [
    label,
    `${show(before[key])} -> ${show(after[key])}`,
    after[key] <= before[key] + slack,
  ];
  const checks = [
    zero('calls lost', counts.lost),
    zero('calls duplicated', counts.duplicated),
    zero('answers to the wrong caller', counts.misdelivered),
    flat('heap', 'heap', HEAP_SLACK, mib),
    flat('handles and timers', 'handles'),
    flat('open files and sockets', 'files'),
    zero('children left after close()', counts.left),
  ];
  console.log(`${CALLS} calls over ${SERVERS} servers, with ${kills} kills`);
  console.log(`${answered} answered, ${interrupted} interrupted by a kill of their server\n`);
  for (const [label, value, ok] of checks) {
    console.log(`${ok ? 'ok  ' : 'FAIL'}  ${label.padEnd(28)} ${value}`);
  }
  for (const [what, times] of errors) console.log(`\n${times} x ${what}`);
  return checks.every(([, , ok]) => ok);
}

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => cleanUp().then(() => process.exit(1)));
}
process.exitCode = print(await soak().finally(cleanUp)) ? 0 : 1;
