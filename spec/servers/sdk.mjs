#!/usr/bin/env node
// A well-behaved MCP server built on either line of the official SDK. See README.md.
import { openSync, writeSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { createApp } from './sdk-app.mjs';
import { listen } from './sdk-listen.mjs';

const LIFETIME_MS = 30 * 60_000;

const { values: flags } = parseArgs({
  options: {
    sdk: { type: 'string', default: '2' },
    era: { type: 'string', default: 'legacy' },
    transport: { type: 'string', default: 'stdio' },
    stateless: { type: 'boolean' },
    json: { type: 'boolean' },
    port: { type: 'string', default: '0' },
    name: { type: 'string' },
    journal: { type: 'string' },
    'start-ms': { type: 'string', default: '0' },
  },
});

// Written before the work that it records, and unbuffered, so that it survives SIGKILL.
const journal = flags.journal && openSync(flags.journal, 'a');
const note = (entry) => journal && writeSync(journal, `${JSON.stringify(entry)}\n`);

setTimeout(() => process.exit(0), LIFETIME_MS).unref();
await delay(Number(flags['start-ms']));
if (flags.transport === 'stdio') {
  const app = await createApp({ ...flags, note });
  await app.serve(new (await app.line.stdio())());
} else {
  console.log((await listen({ ...flags, port: Number(flags.port), note })).url);
}
