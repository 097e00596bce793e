import { Redis } from 'ioredis';
import { createClient } from 'redis';
import { fileStorage, redisStorage } from '../../src/storage/index.js';

/** A storage by its kind, at a folder or a URL. `close` ends its client. */
export async function storageOf(kind: string, where: string) {
  if (kind === 'files') return { ...fileStorage(where), close() {} };
  const client = kind === 'ioredis' ? new Redis(where) : createClient({ url: where });
  // Both reconnect by themselves.
  client.on('error', () => undefined);
  if (kind !== 'ioredis') await client.connect();
  return { ...redisStorage(client), close: () => client.quit() };
}

/** Runs these functions when `startWorker`'s `ask` names them. */
export function serveParent(functions) {
  process.on('disconnect', () => process.exit());
  process.on('message', async ({ id, name, args }) => {
    try {
      process.send({ id, value: await functions[name](...args) });
    } catch ({ code, message }) {
      process.send({ id, error: { code, message } });
    }
  });
  process.send({});
}
