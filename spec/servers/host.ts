// A program with one client, for specs about what it leaves behind. See README.md.
import { createSyncClient } from '../../src/index.js';

const [ending, options] = process.argv.slice(2);
const mcp = createSyncClient(JSON.parse(options));

await mcp.tools();
const ready = Object.keys(mcp.status()).filter((name) => mcp.status()[name].state === 'ready');
for (const name of ready) {
  await mcp.connection(name).callTool('echo');
  const tools = await mcp.connection(name).tools();
  const slow = tools.find(({ definition }) => ['hold', 'sleep'].includes(definition.name));
  slow.call({ ms: 600_000 }).catch(() => undefined);
}

if (ending === 'handled') process.once('SIGINT', () => mcp.close());
console.log(ready.join());
if (ending === 'close') await mcp.close();
if (ending === 'exit') process.exit(0);
if (ending === 'throw') throw new Error('The host has a bug');
