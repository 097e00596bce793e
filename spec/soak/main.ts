// Usage: npm run soak [-- CALLS [USERS [DURABLE [WAITING]]]]. A 0 leaves that part out.
import { cleanUp } from '../support/servers.js';
import { soakCalls } from './calls.js';
import { soakRestarts } from './durable/restarts.js';
import { soakWaiting } from './durable/waiting.js';
import { soakUsers } from './users/users.js';

const PARTS = [
  { name: 'CALLS', run: soakCalls, size: Number(process.argv[2] ?? 100_000) },
  { name: 'USERS', run: soakUsers, size: Number(process.argv[3] ?? 10_000) },
  { name: 'DURABLE', run: soakRestarts, size: Number(process.argv[4] ?? 10_000) },
  { name: 'WAITING', run: soakWaiting, size: Number(process.argv[5] ?? 100_000) },
];

for (const { name, size } of PARTS) {
  if (!Number.isInteger(size) || size < 0) throw new Error(`${name} must be a whole number`);
}
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => cleanUp().then(() => process.exit(1)));
}
for (const { run, size } of PARTS.filter(({ size }) => size > 0)) {
  if (!(await run(size).finally(cleanUp))) process.exitCode = 1;
  console.log();
}
