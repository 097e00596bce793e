#!/usr/bin/env node
// A dependency-free MCP server that misbehaves on request. See README.md.
import { spawn } from 'node:child_process';
import { appendFileSync, writeSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { createServer } from './faulty-protocol.mjs';
import { transports } from './faulty-transports.mjs';

const LIFETIME_MS = 10 * 60_000;
const FAULTS = [
  'banner',
  'stderr-flood',
  'hang-init',
  'slow-init',
  'exit-at-start',
  'ignore-term',
  'grandchild',
  'cursor-loop',
  'bad-tool',
  'no-tools-capability',
  'split-utf8',
  'crlf',
  'drop-stream',
  '429-once',
  'bare-404',
];

function die(code, message) {
  writeSync(2, `faulty: ${message}\n`);
  process.exit(code);
}

const { values: flags } = parseArgs({
  options: {
    transport: { type: 'string', default: 'stdio' },
    port: { type: 'string', default: '0' },
    name: { type: 'string', default: 'faulty' },
    tools: { type: 'string', default: '' },
    many: { type: 'string', default: '0' },
    'page-size': { type: 'string', default: '0' },
    'pid-file': { type: 'string' },
    fault: { type: 'string', multiple: true, default: [] },
  },
});
const count = (flag) =>
  /^\d+$/.test(flags[flag]) ? Number(flags[flag]) : die(2, `--${flag} needs a whole number`);
const recordPid = (pid) => flags['pid-file'] && appendFileSync(flags['pid-file'], `${pid}\n`);

/** Fault name -> the text after "=", or undefined. */
const faults = new Map(flags.fault.map((fault) => fault.split('=')));
for (const fault of faults.keys()) if (!FAULTS.includes(fault)) die(2, `unknown fault "${fault}"`);
if (!Object.hasOwn(transports, flags.transport)) die(2, `unknown transport "${flags.transport}"`);

setTimeout(() => process.exit(0), LIFETIME_MS);
recordPid(process.pid);
if (faults.has('exit-at-start')) die(1, 'fatal: missing configuration');
if (faults.has('ignore-term')) process.on('SIGTERM', () => {});

let grandchildPid;
if (faults.has('grandchild')) {
  const stdio = faults.get('grandchild') === 'inherit' ? 'inherit' : 'ignore';
  grandchildPid = spawn(
    process.execPath,
    ['-e', `setTimeout(() => {}, ${LIFETIME_MS}) // faulty`],
    { stdio },
  ).pid;
  recordPid(grandchildPid);
}

const server = createServer({
  name: flags.name,
  extraTools: [
    ...flags.tools.split(',').filter(Boolean),
    ...Array.from({ length: count('many') }, (_, i) => `tool_${i}`),
  ],
  pageSize: count('page-size') || Infinity,
  faults,
  grandchildPid,
});
transports[flags.transport](server, { faults, port: count('port') });
