import { availableParallelism, cpus } from 'node:os';
import { readOptions, usage } from './harness/options.mjs';
import { startServer } from './harness/processes.mjs';
import { reportProfiles } from './harness/profile.mjs';
import { report } from './harness/report.mjs';
import { runCell } from './harness/runCell.mjs';
import { installPeersIfMissing, onNode24, peerVersions, rerunOnNode24 } from './harness/setUp.mjs';

const secondsSince = (start) => `${Math.round((performance.now() - start) / 1000)} s`;

function heading({ rounds, smoke }) {
  const peers = Object.entries(peerVersions).map(([name, version]) => `\`${name}\` ${version}`);
  return [
    smoke ? '# Smoke run: the figures mean nothing' : '# Benchmark',
    `Node ${process.versions.node} on ${process.platform}, ${availableParallelism()} cores ` +
      `(${cpus()[0]?.model}). Rounds: ${rounds}, in ${secondsSince(0)}. Peers: ${peers.join(', ')}.`,
  ];
}

async function runAll({ cells, ...settings }) {
  const serverCounts = cells.flatMap(({ scenario }) => [
    scenario.work.warmUp,
    ...(scenario.sizes ?? []),
  ]);
  const server = await startServer(Math.max(1, ...serverCounts.map((size) => size?.servers ?? 1)));
  try {
    const done = [];
    for (const cell of cells) {
      const start = performance.now();
      const { name, scenario, era, clients } = cell;
      const series = await runCell(scenario, era, {
        ...settings,
        clients,
        origins: server.origins,
      });
      done.push({ ...cell, series });
      console.error(
        `[${done.length}/${cells.length}] ${name} ${era ?? ''}: ${secondsSince(start)}`,
      );
    }
    return done;
  } finally {
    server.stop();
  }
}

/** Gives the exit code. A wrong or missing answer fails the run; a missed target does not. */
async function main() {
  const options = readOptions();
  if (options.help) {
    console.log(usage());
    return 0;
  }
  if (!onNode24) return rerunOnNode24();
  if (options.cells.length > 0) installPeersIfMissing();
  const cells = await runAll(options);
  const profiles = options.profile ? reportProfiles(cells) : [];
  const gateways = options.gateway
    ? await (await import('./gateway/measure.mjs')).measureGateways(options)
    : [];
  const durable = options.durable
    ? await (await import('./durable/measure.mjs')).measureDurable(options)
    : [];
  const clients = cells.length > 0 ? report(cells) : [];
  console.log([...heading(options), ...clients, ...gateways, ...durable, ...profiles].join('\n\n'));
  return cells.some(({ series }) => series.some(({ error }) => error)) ? 1 : 0;
}

process.exitCode = await main().catch((error) => {
  console.error(error.message);
  return 1;
});
