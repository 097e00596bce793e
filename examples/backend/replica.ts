// One process of the backend. main.ts starts it, and gives it these variables.
import { getRequestListener } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { createClient } from 'redis';
import { fileStorage, redisStorage } from 'rxmcp/storage';
import { createApp } from './app.js';
import { listen } from './listen.js';
import { createModel } from './model.js';

const { PORT, PUBLIC_URL, DEMO_URL, PAGE_DIR, MODEL } = process.env;
const { REDIS_URL, DATA_DIR = '.cache/backend' } = process.env;

const redis = REDIS_URL ? createClient({ url: REDIS_URL }) : undefined;
await redis?.on('error', (error) => console.error(`Redis: ${error}`)).connect();
const storage = redis ? redisStorage(redis) : fileStorage(DATA_DIR);

const settings = { storage, publicUrl: PUBLIC_URL!, demoUrl: DEMO_URL! };
const { app, close } = createApp(settings, createModel(MODEL));
app.use(serveStatic({ root: PAGE_DIR }));
await listen(getRequestListener(app.fetch, { overrideGlobalObjects: false }), Number(PORT));

// Calls in flight get time to finish. Those that wait for a person, and tasks, stay in the storage.
for (const signal of ['SIGINT', 'SIGTERM'])
  process.on(signal, () => close().then(() => process.exit()));
