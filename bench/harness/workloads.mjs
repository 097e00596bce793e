// Each workload sets up and warms up, then gives `sample(measure)`, which is one round, and
// perhaps `memory`, in bytes. `measure(units, work)` times `work`.
import { fileURLToPath } from 'node:url';
import { LINE, toolName } from '../server/fixtures.mjs';
import { peakResident, settledMemory } from './meter.mjs';

const STDIO_SERVER = fileURLToPath(new URL('../server/stdio.mjs', import.meta.url));

function check(what, actual, expected) {
  if (actual !== expected) {
    throw new Error(`${what}: expected ${expected}, got ${String(actual).slice(0, 80)}`);
  }
}

const load = ({ client }) => import(`../clients/${client}.mjs`);

async function open(work, listeners) {
  const { era, transport, origins, bytes, servers = 1, tools = 10 } = work;
  const names = Array.from({ length: servers }, (_, i) => `s${i}`);
  const config = (name, i) =>
    transport === 'http'
      ? { url: `${origins[i]}/${era}/${tools}/${name}` }
      : { command: process.execPath, args: [STDIO_SERVER, era, String(tools), name] };
  const { connect } = await load(work);
  const client = await connect(
    Object.fromEntries(names.map((name, i) => [name, config(name, i)])),
    {
      era,
      bytes,
      ...listeners,
    },
  );
  check('Tools listed', client.tools.length, servers * tools);
  return { ...client, names, tool: (tool, name = 's0') => client.tool(name, toolName(name, tool)) };
}

let serial = 0;

async function callEcho(echo) {
  const text = `call ${serial++}`;
  check('Echo', await echo({ text }), text);
}

async function repeat(count, action, inFlight = 1) {
  let left = count;
  const lane = async () => {
    while (left-- > 0) await action();
  };
  await Promise.all(Array.from({ length: inFlight }, lane));
}

/** Small calls on an open connection. */
export async function calls(work) {
  const echo = (await open(work)).tool('echo');
  const call = () => callEcho(echo);
  // Many at once get the code optimised sooner, and open the sockets.
  await repeat(work.warmUp, call, 64);
  await repeat(work.count / 4, call, work.inFlight);
  return {
    sample: (measure) => measure(work.count, () => repeat(work.count, call, work.inFlight)),
  };
}

/** One call that sends many notifications, each of which must arrive, in order. */
export async function notifications(work) {
  const { kind } = work;
  let receive;
  const client = await open(work, {
    [kind === 'log' ? 'onLog' : 'onProgress']: (text) => receive(text),
  });
  async function flood(count) {
    const key = `${process.pid}-${serial++}`;
    let seen = 0;
    const allSeen = new Promise((resolve, reject) => {
      receive = (text) => {
        if (text !== `step ${++seen}`) reject(new Error(`Notification ${seen} was "${text}"`));
        else if (seen === count) resolve();
      };
    });
    const [result] = await Promise.all([
      client.tool('flood')({ kind, count, key }),
      allSeen.then(() => client.tool('release')({ key })),
    ]);
    check('Result', result, key);
    check('Notifications', seen, count);
  }
  await flood(work.count / 10);
  return { sample: (measure) => measure(1, () => flood(work.count)) };
}

/** From nothing to a first answer from every server. The memory is what the open client holds. */
export async function discovery(work) {
  async function discover(size) {
    const client = await open({ ...work, ...size });
    await Promise.all(client.names.map((name) => callEcho(client.tool('echo', name))));
    return client;
  }
  await repeat(3, async () => (await discover(work.warmUp)).close());
  let memory;
  return {
    async sample(measure) {
      let client;
      const before = await settledMemory();
      const sample = await measure(1, async () => (client = await discover()));
      // Later rounds would count what is still being let go of the round before.
      memory ??= (await settledMemory()).held - before.held;
      await client.close();
      return { ...sample, memory };
    },
  };
}

/** Large results. The memory is how far one of them raises the peak resident size. */
export async function results(work) {
  const blob = (await open(work)).tool('blob');
  async function fetchBlob(bytes) {
    const text = await blob({ bytes });
    check('Result length', text.length, bytes);
    return text;
  }
  function checkLines(text) {
    for (let at = 0; at < text.length; at += LINE.length) {
      check('Result line', text.slice(at, at + LINE.length), LINE);
    }
  }
  await repeat(20, () => fetchBlob(1024 * LINE.length));
  const before = await settledMemory();
  const first = await fetchBlob(work.bytes);
  const memory = peakResident() - before.resident;
  checkLines(first);
  return {
    memory,
    async sample(measure) {
      await settledMemory();
      const texts = [];
      const sample = await measure(work.count, () =>
        repeat(work.count, async () => texts.push(await fetchBlob(work.bytes))),
      );
      texts.forEach(checkLines);
      return sample;
    },
  };
}

/** A new process imports the library and, given a transport, connects and lists ten tools. */
export const startUp = (work) => ({
  async sample(measure) {
    let client;
    const sample = await measure(1, async () => {
      await load(work);
      if (work.transport) client = await open(work);
    });
    const { resident } = await settledMemory();
    if (client) await callEcho(client.tool('echo'));
    return { ...sample, memory: resident };
  },
});
