import { setTimeout as sleep } from 'node:timers/promises';

/** Runs `work` and gives this process's CPU time, on all threads, and the wall time, in ms per unit. */
export async function timed(units, work) {
  const start = performance.now();
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return { cpu: (user + system) / 1000 / units, wall: (performance.now() - start) / units };
}

/** The process's memory once its garbage is gone. */
export async function settledMemory() {
  globalThis.gc();
  // Buffers are freed, and pages are given back, some time after a collection.
  await sleep(50);
  globalThis.gc();
  const { rss, heapUsed, external } = process.memoryUsage();
  return { resident: rss, held: heapUsed + external };
}

export const peakResident = () => process.resourceUsage().maxRSS * 1024;
