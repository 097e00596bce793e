// node stdio.mjs ERA TOOLS NAME
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { createResponder } from './protocol.mjs';

const [era, tools, name] = process.argv.slice(2);
const answer = createResponder({ era, name, tools: Number(tools) });
const { stdin, stdout } = process;
const toLine = (message) => `${JSON.stringify(message)}\n`;

async function notify(messages) {
  if (!stdout.write(messages.map(toLine).join(''))) await once(stdout, 'drain');
}

// A client that gives up on a large result closes the pipe.
stdout.on('error', () => process.exit());

createInterface({ input: stdin })
  .on('line', async (line) => {
    const message = JSON.parse(line);
    if ('id' in message) stdout.write(toLine(await answer(message, notify)));
  })
  .on('close', () => process.exit());
