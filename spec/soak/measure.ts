import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

/** Room for compiled code and caches. A leak of 40 bytes a call, or of 400 a user, is past it. */
export const HEAP_SLACK = 3 * 2 ** 20;
/** Longer than an idle socket is kept in the pool. */
const REST_MS = 8000;

/** What the process holds now. */
function measureNow() {
  globalThis.gc();
  const resources = process.getActiveResourcesInfo();
  return {
    heap: process.memoryUsage().heapUsed,
    handles: resources.length,
    timers: resources.filter((type) => type === 'Timeout').length,
    files: readdirSync('/dev/fd').length,
  };
}

/** The least that the process holds while at rest; a liveness check may be under way at any one moment. */
export async function measureAtRest(restMs = REST_MS) {
  const least = measureNow();
  for (let waited = 0; waited < restMs; waited += 250) {
    await delay(250);
    for (const [key, value] of Object.entries(measureNow()))
      least[key] = Math.min(least[key], value);
  }
  return least;
}

export const mib = (bytes: number) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

/** The check that a count is 0. */
export const zero = (label: string, count: number) => [label, count, count === 0];

/** Prints each `[label, value, ok]`, and then the errors with their counts. Tells whether all are ok. */
export function printChecks(checks, errors: Map<string, number>) {
  for (const [label, value, ok] of checks) {
    console.log(`${ok ? 'ok  ' : 'FAIL'}  ${label.padEnd(28)} ${value}`);
  }
  for (const [what, times] of errors) console.log(`\n${times} x ${what}`);
  return checks.every(([, , ok]) => ok);
}

/** The checks that a process holds no more than it did. */
export function flatChecks(before, after) {
  const flat = (label, key, slack = 0, show = String) => [
    label,
    `${show(before[key])} -> ${show(after[key])}`,
    after[key] <= before[key] + slack,
  ];
  return [
    flat('heap', 'heap', HEAP_SLACK, mib),
    flat('handles and timers', 'handles'),
    flat('open files and sockets', 'files'),
  ];
}
