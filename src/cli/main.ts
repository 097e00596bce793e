#!/usr/bin/env node
import { run } from './run.js';

const interrupt = new AbortController();
// Only once: a second Ctrl-C does not wait for the servers to close.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt.abort(signal));

// A reader such as `head` may leave early, and the servers must still be closed.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
    interrupt.abort('SIGPIPE');
  });
}

process.exitCode = await run(process.argv.slice(2), {
  get stdin() {
    return process.stdin;
  },
  stdout: process.stdout,
  stderr: process.stderr,
  env: process.env,
  signal: interrupt.signal,
});
