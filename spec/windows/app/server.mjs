#!/usr/bin/env node
// A stdio server whose tool `about` says how it was started, and whose tool `crash` exits.
//   --save FILE    At the end of its input, it takes a moment to write the file.
//   --stubborn     It ignores the end of its input.
//   --grandchild   It starts a process that Windows does not end with it.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';

const LIFETIME_MS = 300_000;
const args = process.argv.slice(2);
const idle = ['-e', `setTimeout(() => {}, ${LIFETIME_MS})`];
const grandchild =
  args.includes('--grandchild') &&
  spawn(process.execPath, idle, { detached: true, stdio: 'ignore' });
const pids = grandchild ? [process.pid, grandchild.pid] : [process.pid];

const methods = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: { name: 'windows', version: '1' },
  }),
  ping: () => ({}),
  'tools/list': () => ({
    tools: ['about', 'crash'].map((name) => ({ name, inputSchema: { type: 'object' } })),
  }),
  async 'tools/call'({ name, arguments: given }) {
    if (name === 'crash') process.exit(1);
    await delay(given?.ms ?? 0);
    const about = { args, given, pids, cwd: process.cwd(), env: process.env };
    return { content: [{ type: 'text', text: JSON.stringify(about) }] };
  },
};

async function answer({ id, method, params }) {
  const outcome = methods[method]
    ? { result: await methods[method](params) }
    : { error: { code: -32601, message: 'Method not found' } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...outcome })}\r\n`);
}

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  if (message.id !== undefined) void answer(message);
}
if (args.includes('--save')) {
  await delay(200);
  writeFileSync(args[args.indexOf('--save') + 1], 'saved');
}
if (args.includes('--stubborn')) await delay(LIFETIME_MS);
process.exit(0);
