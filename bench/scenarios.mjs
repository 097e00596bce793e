import {
  holdsAtMost,
  linearIn,
  sameCost,
  timesFastestPeer,
  timesSdk2,
  withinSdk2,
} from './harness/targets.mjs';
import { MB } from './server/fixtures.mjs';

/** The clients of a smoke run, and of the scenarios that would take too long with every peer. */
export const CORE_CLIENTS = ['rxmcp', 'floor', 'sdk2'];

const TRANSPORTS = { http: 'HTTP', stdio: 'stdio' };
const number = (n) => n.toLocaleString('en-US');
const sized = (key, sizes) =>
  sizes.map((n) => ({ [key]: n, label: `${number(n)} ${n === 1 ? key.slice(0, -1) : key}` }));

/**
 * The scenarios, by name. `work` goes to the function in harness/workloads.mjs that it names, once
 * for each of `sizes`. With `only`, no client but its own `clients` can do the work.
 */
export function scenarios({ smoke }) {
  const pick = (full, tiny) => (smoke ? tiny : full);

  // With a shorter warm-up, most of a round's CPU is the compiler's threads.
  const calls = (transport, inFlight) => ({
    workload: 'calls',
    transport,
    inFlight,
    ...pick(
      transport === 'http'
        ? { warmUp: 6000, count: inFlight > 1 ? 2000 : 1000 }
        : { warmUp: 20_000, count: 10_000 },
      {
        warmUp: 0,
        count: 64,
      },
    ),
  });

  const notifications = (kind, transport, clients) => ({
    title: `${pick('100,000', '500')} ${kind} notifications over ${TRANSPORTS[transport]}`,
    work: { workload: 'notifications', kind, transport, count: pick(100_000, 500) },
    target: timesSdk2(5),
    clients,
  });

  const discovery = (warmUp) => ({ workload: 'discovery', transport: 'http', warmUp });
  const manyTools = pick(10_000, 100);
  const toolDiscovery = discovery({ tools: pick(200, 10) });

  const results = (transport) => ({
    title: `a result over ${TRANSPORTS[transport]}`,
    work: { workload: 'results', transport },
    // Every size moves the same number of bytes in a round, and so makes as much garbage.
    sizes: pick([1, 8, 32], [0.25, 1]).map((mb) => ({
      bytes: mb * MB,
      count: pick(32, 1) / mb,
      label: `${mb} MB`,
    })),
    target: linearIn('bytes', 'MB'),
    clients: CORE_CLIENTS,
  });

  const startUp = (transport) => ({
    title: transport ? `import, connect, list and call over ${TRANSPORTS[transport]}` : 'import',
    work: { workload: 'startUp', transport },
    target: withinSdk2(1.1),
    newProcessEachRound: true,
    eraless: !transport,
  });

  const footprint = (state, kB, clients = ['rxmcp']) => ({
    title: `one more client, ${state}`,
    work: { workload: 'footprint', transport: 'http', state, count: pick(400, 4) },
    // The target is for the client itself, and so for the first.
    sizes: sized('tools', [1, 10]),
    target: holdsAtMost(kB),
    clients,
    only: state !== 'open',
  });

  return {
    'http-64': {
      title: 'a small call over HTTP, 64 in flight',
      work: calls('http', 64),
      target: timesFastestPeer(4),
    },
    'http-1': {
      title: 'a small call over HTTP, one at a time',
      work: calls('http', 1),
      target: timesFastestPeer(2.5),
    },
    'stdio-64': {
      title: 'a small call over stdio, 64 in flight',
      work: calls('stdio', 64),
      target: timesFastestPeer(1),
    },
    'progress-http': notifications('progress', 'http'),
    'progress-stdio': notifications('progress', 'stdio', CORE_CLIENTS),
    'logs-http': notifications('log', 'http', CORE_CLIENTS),
    'logs-stdio': notifications('log', 'stdio'),
    discover: {
      title: `discover ${number(manyTools)} tools and make the first call`,
      work: { ...toolDiscovery, tools: manyTools },
      target: timesFastestPeer(1.5),
    },
    'results-http': results('http'),
    'results-stdio': results('stdio'),
    servers: {
      title: 'connect and call each server',
      work: discovery({ servers: pick(10, 1) }),
      sizes: sized('servers', pick([10, 100], [2, 4])),
      target: linearIn('servers', 'server'),
      clients: CORE_CLIENTS,
    },
    tools: {
      title: 'discover and make the first call',
      work: toolDiscovery,
      sizes: sized('tools', [manyTools / 10, manyTools]),
      target: linearIn('tools', 'tool'),
      clients: ['rxmcp', 'floor'],
    },
    catalog: {
      title: 'a small call in a catalog',
      // The cheapest kind of call, so that the catalog's share shows most.
      work: calls('stdio', 64),
      sizes: sized('tools', [10, manyTools]),
      target: sameCost,
      clients: ['rxmcp', 'floor'],
    },
    'heap-open': footprint('open', 70, ['rxmcp', 'sdk2']),
    'heap-asleep': footprint('asleep', 30),
    'heap-unstarted': footprint('unstarted', 30),
    live: {
      title: 'add to a live map, one at a time',
      work: { workload: 'liveMap', transport: 'http' },
      sizes: pick([200, 400], [2, 4]).map((count) => ({ count, label: `${count} connections` })),
      target: linearIn('count', 'connection', ['cpu']),
      clients: ['rxmcp'],
      only: true,
    },
    cached: {
      title: `list the tools of ${pick(20, 2)} stdio servers, from the cache`,
      work: { workload: 'cachedList', transport: 'stdio', servers: pick(20, 2) },
      target: withinSdk2(0.1, { wall: { max: 0.1 } }),
      clients: ['rxmcp', 'sdk2'],
      newProcessEachRound: true,
    },
    import: startUp(),
    'connect-http': startUp('http'),
    'connect-stdio': startUp('stdio'),
  };
}
