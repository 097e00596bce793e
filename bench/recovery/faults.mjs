// Each fault gets `connect(servers)`, and throws or hangs unless the client survives it.
import { equal } from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const FAULTY = fileURLToPath(new URL('../../spec/servers/faulty.mjs', import.meta.url));
const BIG = 32 * 2 ** 20;

const stdio = (...args) => ({ command: process.execPath, args: [FAULTY, ...args] });

async function http(...args) {
  const child = spawn(process.execPath, [FAULTY, '--transport', 'http', ...args]);
  const [url] = await once(createInterface({ input: child.stdout }), 'line');
  return { url, stop: () => (child.kill('SIGKILL'), once(child, 'exit')) };
}

const call = async (client, tool, args = {}) => client.tool('s', tool)(args);
const echo = async (client) => equal(JSON.parse(await call(client, 'echo')).tool, 'echo');

/** The client gets three calls, two seconds apart, to find its way back. */
async function recovers(client, tries = 3) {
  await sleep(2000);
  await echo(client).catch((error) => {
    if (tries === 1) throw error;
    return recovers(client, tries - 1);
  });
}

const bears = (fault) => async (connect) => echo(await connect({ s: stdio('--fault', fault) }));

/** The faults, by title. */
export const FAULTS = {
  'A stdio server crashes': async (connect) => {
    const client = await connect({ s: stdio() });
    call(client, 'crash').catch(() => {});
    await recovers(client);
  },
  'An HTTP server restarts': async (connect) => {
    const { url, stop } = await http();
    const client = await connect({ s: { url } });
    await stop();
    await http('--port', new URL(url).port);
    await recovers(client);
  },
  'A session expires': async (connect) => {
    const client = await connect({ s: { url: (await http()).url } });
    await call(client, 'expire_session');
    await recovers(client);
  },
  'A call gets 429 with `Retry-After`': async (connect) =>
    echo(await connect({ s: { url: (await http('--fault', '429-once')).url } })),
  'One listed tool is malformed': bears('bad-tool'),
  'The pages of a list loop': bears('cursor-loop'),
  'Stdout has lines that are not JSON': bears('banner'),
  'A result on stdio has 32 MB': async (connect) =>
    equal((await call(await connect({ s: stdio() }), 'big', { bytes: BIG })).length, BIG),
};
