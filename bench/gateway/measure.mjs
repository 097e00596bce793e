// The CPU time that a gateway's own process spends on a call: rxmcp's, a minimal one on the SDK, and FastMCP's.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { createSyncClient } from '../../dist/node/index.js';
import { digits, table } from '../harness/markdown.mjs';
import { median } from '../harness/stats.mjs';

const path = (name) => fileURLToPath(new URL(name, import.meta.url));
const BACKEND = [process.execPath, path('../server/stdio.mjs'), 'legacy', '10', 'a'];
const TOKEN = 'bench-token';
const ROWS = ['stdio', 'http'].flatMap((transport) =>
  [16, 1].map((inFlight) => ({ transport, inFlight })),
);

/** `share` is the part of the calls that it gets. Python has no compiler to warm up, and would take minutes. */
const GATEWAYS = {
  rxmcp: {
    command: (transport) => [
      ...[process.execPath, path('../../dist/node/cli.js'), 'serve'],
      ...(transport === 'http' ? ['--http', '0'] : []),
      ...['--', ...BACKEND],
    ],
  },
  'SDK proxy': {
    command: (transport) => [process.execPath, path('sdkProxy.mjs'), transport, ...BACKEND],
  },
  FastMCP: {
    async command(transport) {
      const { python } = await import('../../spec/interop/conda.ts');
      return [await python(), path('fastmcp_proxy.py'), transport, ...BACKEND];
    },
    share: 0.05,
    isLegacyOnly: true,
  },
};

/** User and system time on all threads, without children. Linux counts it in ticks of 10 ms. */
function cpuMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

/** A connection to a child that is already running, so that its process id is known. */
function pipesOf({ stdin, stdout }) {
  const transport = {
    start: async () =>
      void createInterface(stdout).on('line', (line) => transport.onmessage(JSON.parse(line))),
    send: async (message) => void stdin.write(`${JSON.stringify(message)}\n`),
    close: async () => {},
  };
  return { transport: () => transport };
}

async function addressOf({ stderr }) {
  for await (const line of createInterface(stderr)) {
    const [url] = /http:\S+\/mcp/.exec(line) ?? [];
    if (url) return { url, headers: { authorization: `Bearer ${TOKEN}` } };
  }
  throw new Error('A gateway ended before it listened.');
}

async function start({ command, share = 1 }, { transport, inFlight }, protocol, home) {
  const [program, ...args] = await command(transport);
  const env = {
    ...process.env,
    RXMCP_HOME: home,
    RXMCP_TOKEN: TOKEN,
    FASTMCP_CHECK_FOR_UPDATES: 'off',
  };
  const child = spawn(program, args, { env });
  const exited = once(child, 'exit');
  const connection = transport === 'http' ? await addressOf(child) : pipesOf(child);
  child.stderr.resume();
  const host = createSyncClient({
    connections: { gateway: { ...connection, protocol } },
    requestTimeoutMs: 120_000,
  });
  await host.ready();
  return {
    /** Makes calls, and gives the microseconds of CPU for each. */
    async run(calls) {
      const count = Math.ceil(calls * share);
      let left = count;
      const before = cpuMs(child.pid);
      const lane = async () => {
        while (left-- > 0) {
          const text = `call ${left}`;
          const { content } = await host.callTool('echo_a', { text });
          if (content[0].text !== text) throw new Error(`A gateway answered: ${content[0].text}`);
        }
      };
      await Promise.all(Array.from({ length: inFlight }, lane));
      return ((cpuMs(child.pid) - before) * 1000) / count;
    },
    async stop() {
      await host.close();
      child.kill();
      await exited;
    },
  };
}

async function measureRow(row, era, { rounds, smoke }, home) {
  const names = Object.keys(GATEWAYS).filter(
    (name) => !GATEWAYS[name].isLegacyOnly || (era === 'legacy' && !smoke),
  );
  const calls = smoke ? 16 : row.transport === 'http' ? 1000 : 4000;
  const running = [];
  try {
    for (const name of names)
      running.push({ name, samples: [], ...(await start(GATEWAYS[name], row, era, home)) });
    for (const { run } of running) await run(2 * calls);
    for (let round = 0; round < rounds; round++)
      for (const { run, samples } of round % 2 ? running.toReversed() : running)
        samples.push(await run(calls));
    return Object.fromEntries(running.map(({ name, samples }) => [name, median(samples)]));
  } finally {
    await Promise.all(running.map(({ stop }) => stop()));
  }
}

/** Measures the gateways, and gives that part of the report. */
export async function measureGateways({ eras, ...settings }) {
  const heading = '## A call through a gateway';
  if (process.platform !== 'linux') return [heading, 'Left out: it reads CPU times from /proc.'];
  const home = mkdtempSync(join(tmpdir(), 'rxmcp-bench-'));
  const lines = [];
  try {
    for (const row of settings.smoke ? ROWS.filter(({ inFlight }) => inFlight > 1) : ROWS) {
      for (const era of eras) {
        const cpu = await measureRow(row, era, settings, home);
        const cells = Object.keys(GATEWAYS).map((name) =>
          name in cpu ? digits(cpu[name]) : 'n/a',
        );
        const isMet = Object.values(cpu).every((each) => each >= cpu.rxmcp);
        lines.push([
          `${row.transport}, ${row.inFlight} in flight`,
          era,
          ...cells,
          isMet ? 'met' : 'missed',
        ]);
        console.error(`gateway ${lines.at(-1).join(' | ')}`);
      }
    }
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
  return [
    heading,
    "Microseconds of the gateway's own CPU time for each call. The target is less than both others.",
    table(['host', 'era', ...Object.keys(GATEWAYS), 'target'], lines),
  ];
}
