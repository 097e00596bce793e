// A legacy stdio server without an SDK: it floods, takes its time, keeps a count, and echoes raw JSON.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';

const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const write = async (stream, text) => stream.write(text) || once(stream, 'drain');
const FLOODS = {
  progress: (progress, message, { progressToken }) =>
    write(
      process.stdout,
      line({ method: 'notifications/progress', params: { progressToken, progress, message } }),
    ),
  logs: (_, data) =>
    write(
      process.stdout,
      line({ method: 'notifications/message', params: { level: 'info', data } }),
    ),
  stderr: (_, text) => write(process.stderr, `${text}\n`),
};
let count = 0;

const RESULTS = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {}, logging: {} },
    serverInfo: { name: 'talker', version: '1' },
  }),
  'tools/list': () => ({
    tools: ['talk', 'raw'].map((name) => ({ name, inputSchema: { type: 'object' } })),
  }),
  async 'tools/call'({ arguments: { flood, times = 0, size = 0, ms = 0, done }, _meta }) {
    for (let index = 0; index < times; index++) await FLOODS[flood](index, 'x'.repeat(size), _meta);
    if (done) writeFileSync(done, '');
    await delay(ms);
    return { content: [{ type: 'text', text: `call ${++count}` }] };
  },
};

process.stdout.on('error', () => process.exit());
createInterface(process.stdin)
  .on('close', () => process.exit())
  .on('line', async (text) => {
    const { id, method, params } = JSON.parse(text);
    if (id === undefined) return;
    if (method === 'server/discover')
      return write(process.stdout, line({ id, error: { code: -32601, message: 'No' } }));
    if (params?.name !== 'raw')
      return write(process.stdout, line({ id, result: (await RESULTS[method]?.(params)) ?? {} }));
    const [, args] = /"arguments":({.*?})/.exec(text);
    await write(
      process.stdout,
      `{"jsonrpc":"2.0","id":${id},"result":{"content":[],"structuredContent":${args}}}\n`,
    );
  });
