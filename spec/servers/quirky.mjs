#!/usr/bin/env node
// The faulty server's tools, with quirks in what it does with whole messages. See README.md.
import { spawn } from 'node:child_process';
import { appendFileSync, closeSync, writeSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { createServer } from './faulty-protocol.mjs';
import { transports } from './faulty-transports.mjs';

const LIFETIME_MS = 10 * 60_000;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { transport: { type: 'string', default: 'stdio' }, 'pid-file': { type: 'string' } },
});
const [quirk, value] = positionals;
const recordPid = (pid) => flags['pid-file'] && appendFileSync(flags['pid-file'], `${pid}\n`);
const faults = new Map();
const server = createServer({ name: 'quirky', extraTools: [], pageSize: Infinity, faults });

const never = () => new Promise(() => {});
const isProbe = ({ method }) => method === 'server/discover';
const isList = ({ method }) => method === 'tools/list';
const calls = ({ params }, name) => params?.name === name;
const tool = (name) => ({ name, inputSchema: { type: 'object' } });
let stuck = false;

/** A list in which page `n` holds `toolsOf(n)` and points to `cursorOf(n)`. */
const listing = (toolsOf, cursorOf) => (message, reply) => {
  if (!isList(message)) return undefined;
  const page = Number(message.params?.cursor?.replace(/\D/g, '') ?? 0);
  return reply({ result: { tools: toolsOf(page), nextCursor: cursorOf(page) } });
};
const onward = (page) => `page ${page + 1}`;

/** Each takes a message by returning something, and leaves it to the faulty server otherwise. */
const quirks = {
  'exit-on-probe': (message) => isProbe(message) && process.exit(1),
  'ignore-probe': (message) => isProbe(message) && never(),
  'deaf-until-initialize': ({ method }, _, { initialized }) =>
    !initialized && method !== 'initialize' && never(),
  'hang-after-probe': (message) => (stuck ||= isProbe(message)) && never(),
  'parse-error-on-probe': (message, reply) =>
    isProbe(message) && reply({ id: null, error: { code: -32700, message: 'Parse error' } }),
  'invalid-params-on-probe': (message, reply) =>
    isProbe(message) && reply({ error: { code: -32602, message: 'Invalid request parameters' } }),
  'empty-result-on-probe': (message, reply) => isProbe(message) && reply({ result: {} }),
  'string-ids': (message) => void (message.id &&= String(message.id)),
  'slow-list': async (message) => void (isList(message) && (await delay(Number(value)))),
  'same-cursor': listing(
    () => [tool('a'), tool('b')],
    () => 'c',
  ),
  'endless-list': listing(
    (page) => Array.from({ length: Number(value) }, (_, index) => tool(`t_${page}_${index}`)),
    onward,
  ),
  'endless-repeats': listing(
    () => Array.from({ length: Number(value) }, (_, index) => tool(`t_${index}`)),
    onward,
  ),
  'close-stdout': (message) => calls(message, 'fail') && (closeSync(1), never()),
  async 'endless-line'(message) {
    if (!calls(message, 'big')) return;
    const chunk = Buffer.alloc(2 ** 20, 'x');
    process.stdout.write('{"result":{"content":[{"type":"text","text":"');
    for (;;) await new Promise((resolve) => process.stdout.write(chunk, resolve));
  },
  'detached-child': () => undefined,
  'save-on-end': () => undefined,
  leak(message) {
    const { SECRET: secret } = process.env;
    writeSync(2, `using ${secret}\n${JSON.stringify({ secret })}\n`);
    writeSync(1, `debug: ${secret}\n${JSON.stringify({ secret })}\n`);
    return calls(message, 'crash') && process.exit(3);
  },
};
if (!Object.hasOwn(quirks, quirk)) throw new Error(`Unknown quirk "${quirk}"`);

setTimeout(() => process.exit(0), LIFETIME_MS);
recordPid(process.pid);
if (quirk === 'detached-child') {
  const args = ['-e', `setTimeout(() => {}, ${LIFETIME_MS})`];
  recordPid(spawn(process.execPath, args, { detached: true, stdio: 'ignore' }).pid);
}
if (quirk === 'save-on-end') {
  // So that the transport does not exit by itself.
  faults.set('ignore-term', true);
  process.stdin.on('end', async () => {
    writeSync(2, 'saving\n');
    await delay(300);
    appendFileSync(value, 'saved\n');
    process.exit(0);
  });
}

async function handle(session, message, write) {
  const reply = (rest) => (write([{ jsonrpc: '2.0', id: message.id, ...rest }]), true);
  if (!(await quirks[quirk](message, reply, session))) await server.handle(session, message, write);
}
transports[flags.transport]({ ...server, handle }, { faults, port: 0 });
