// A program with one server. Its first argument says how it ends, and the others are the server's.
import { ask, open, SERVER } from './support.mjs';

const [ending, ...args] = process.argv.slice(2);
async function drain() {
  await mcp.callTool('about', { ms: 300 });
  await mcp.close();
  console.log('drained');
}

if (ending === 'once before') process.once('SIGINT', drain);
const mcp = open({ command: process.execPath, args: [SERVER, ...args] });
const { pids } = await ask(mcp);
if (ending === 'once after') process.prependOnceListener('SIGINT', drain);
console.log(['exit', 'throw'].includes(ending) ? JSON.stringify(pids) : 'ready');
if (ending === 'exit') process.exit(0);
if (ending === 'throw') throw new Error('The host has a bug');
