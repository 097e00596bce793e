#!/usr/bin/env node
import { exitCodeAfter } from './exit.js';
import { run } from './run.js';

const LAST_WORDS_MS = 1000;

const interrupt = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  process.on(signal, () => {
    // A second Ctrl-C does not wait for the servers to close.
    if (interrupt.signal.aborted) process.exit(exitCodeAfter(signal));
    interrupt.abort(signal);
  });
}

// A reader such as `head` may leave early, and the servers must still be closed.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
    interrupt.abort('SIGPIPE');
  });
}

let waitsForReaders = true;
process.exitCode = await run(process.argv.slice(2), {
  get stdin() {
    return process.stdin;
  },
  stdout: process.stdout,
  stderr: process.stderr,
  env: process.env,
  signal: interrupt.signal,
  abandonOutput: () => (waitsForReaders = false),
});
if (!waitsForReaders) setTimeout(() => process.exit(), LAST_WORDS_MS).unref();
