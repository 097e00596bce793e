// The first part: many calls over real servers while some are killed.
import { setTimeout as delay } from 'node:timers/promises';
import { createSyncClient, serverPrefix } from '../../src/index.js';
import { isRunning, onCleanUp, until } from '../support/servers.js';
import { startFleet } from './fleet.js';
import { audit } from './ledger.js';
import { flatChecks, measureAtRest, printChecks, zero } from './measure.js';
import { traffic } from './traffic.js';

const SERVERS = 20;
const TIME_LIMIT_MS = 20 * 60_000;

async function measure(mcp) {
  await until(() => Object.values(mcp.status()).every(({ state }) => state === 'ready'));
  return measureAtRest();
}

async function soak(calls: number) {
  // The first calls compile code and fill pools, so the measure "before" comes after them.
  const warmUp = Math.ceil(calls / 5);
  const fleet = await startFleet(SERVERS);
  const connections = Object.fromEntries(fleet.map(({ name, connection }) => [name, connection]));
  const mcp = createSyncClient({ connections, prefixGenerator: serverPrefix() });
  onCleanUp(() => mcp.close());
  await mcp.ready();

  const outcomes = new Uint8Array(calls);
  const { run, stats } = traffic(mcp, fleet, outcomes);
  // A call that never ends must show up as lost, not hang the run.
  const overdue = delay(TIME_LIMIT_MS, undefined, { ref: false });
  await Promise.race([run(warmUp), overdue]);
  const before = await measure(mcp);
  await Promise.race([run(calls - warmUp), overdue]);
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

/** Runs the part, prints its checks, and tells whether all hold. */
export async function soakCalls(calls: number) {
  const { answered, interrupted, kills, errors, before, after, ...counts } = await soak(calls);
  const checks = [
    zero('calls lost', counts.lost),
    zero('calls duplicated', counts.duplicated),
    zero('answers to the wrong caller', counts.misdelivered),
    ...flatChecks(before, after),
    zero('children left after close()', counts.left),
  ];
  console.log(`${calls} calls over ${SERVERS} servers, with ${kills} kills`);
  console.log(`${answered} answered, ${interrupted} interrupted by a kill of their server\n`);
  return printChecks(checks, errors);
}
