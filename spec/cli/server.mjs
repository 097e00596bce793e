// A stdio server whose tools do as their arguments say, and whose every text tries to steer a terminal.
import { createInterface } from 'node:readline';

const STEER = '\u001b]0;title\u0007\u001b[2J\u009b1m\r\u202e';
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const say = (text) => ({ content: [{ type: 'text', text }] });
const waiting = new Map();

function elicit(params, index) {
  const id = `question-${index}`;
  send({ id, method: 'elicitation/create', params });
  return new Promise((resolve) => waiting.set(id, resolve));
}

const tools = {
  ask: async ({ questions }) => say(JSON.stringify(await Promise.all(questions.map(elicit)))),
  steer: (_, progressToken) => {
    send({ method: 'notifications/message', params: { level: 'info', data: `log${STEER}` } });
    send({
      method: 'notifications/progress',
      params: { progressToken, progress: 1, message: STEER },
    });
    return say(`result${STEER}`);
  },
  天气: () => Promise.reject({ code: -32603, message: `refused${STEER}` }),
};

const methods = {
  initialize: () => ({
    protocolVersion: '2025-06-18',
    capabilities: { tools: {}, logging: {} },
    serverInfo: { name: 'cli', version: '1' },
  }),
  'tools/list': () => ({
    tools: Object.keys(tools).map((name) => ({
      name,
      description: `${process.env.ABOUT ?? 'About'} ${name}\n${STEER}${' and more'.repeat(20)}`,
      inputSchema: { type: 'object' },
    })),
  }),
  'tools/call': ({ name, arguments: args, _meta }) => tools[name](args, _meta?.progressToken),
};

if (process.argv.includes('--die')) {
  console.error(`dying${STEER}`);
  process.exit(1);
}

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, result, error } = JSON.parse(line);
  if (!method) return waiting.get(id)(result ?? error);
  if (id === undefined) return;
  if (!methods[method]) return send({ id, error: { code: -32601, message: 'Unknown method' } });
  try {
    send({ id, result: await methods[method](params) });
  } catch (error) {
    send({ id, error });
  }
});
