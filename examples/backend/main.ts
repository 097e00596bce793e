// Builds the page, and starts the demo server and the replicas: one on files, or two on Redis.
import cluster from 'node:cluster';
import { once } from 'node:events';
import { join } from 'node:path';
import { build } from 'vite';
import { startOffice } from './office.js';

const { PORT = '3000', DEMO_PORT = '3001', PUBLIC_URL = `http://127.0.0.1:${PORT}` } = process.env;

const PAGE_DIR = join(import.meta.dirname, 'dist');
await build({
  root: join(import.meta.dirname, 'page'),
  logLevel: 'error',
  resolve: { alias: { 'rxmcp/remote': join(import.meta.dirname, '../../src/remote/index.ts') } },
  build: { outDir: PAGE_DIR, emptyOutDir: true },
});

const office = await startOffice(Number(DEMO_PORT));
let isStopping = false;

/** The replicas share one port, and take its connections in turn. One that dies is replaced. */
async function startReplica() {
  const replica = cluster.fork({ PORT, PUBLIC_URL, PAGE_DIR, DEMO_URL: office.url });
  // One that cannot start has printed why, and would fail again.
  const giveUp = () => isStopping || process.exit(1);
  await once(replica.on('exit', giveUp), 'listening');
  replica.off('exit', giveUp).on('exit', () => isStopping || startReplica());
  console.log(`Replica ${replica.process.pid} is up`);
}

cluster.setupPrimary({ exec: join(import.meta.dirname, 'replica.ts') });
await Promise.all([startReplica(), process.env.REDIS_URL && startReplica()]);
console.log(`Open ${PUBLIC_URL}`);

async function stop() {
  isStopping = true;
  const replicas = Object.values(cluster.workers ?? {}).map((replica) => replica!.process);
  await Promise.all(replicas.map((replica) => replica.kill() && once(replica, 'exit')));
  process.exit();
}
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, stop);
