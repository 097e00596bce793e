// Raw JSON-RPC on Node's own modules, with no validation, timeout or recovery.
import { spawn } from 'node:child_process';
import { Agent, request } from 'node:http';
import { META, VERSIONS } from '../server/fixtures.mjs';
import { eachServer } from './eachServer.mjs';

function readLines(stream, onLine) {
  let rest = '';
  stream.setEncoding('utf8').on('data', (chunk) => {
    const lines = chunk.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop();
    lines.forEach(onLine);
  });
  stream.on('end', () => rest && onLine(rest));
}

function stdio({ command, args }, receive) {
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  readLines(child.stdout, (line) => receive(JSON.parse(line)));
  return {
    send: (message) => child.stdin.write(`${JSON.stringify(message)}\n`),
    close: () => child.stdin.end(),
  };
}

function http({ url }, receive, era) {
  const { hostname, port, pathname: path } = new URL(url);
  const agent = new Agent({ keepAlive: true });
  const common = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    'mcp-protocol-version': VERSIONS[era],
  };
  const onLine = (line) => {
    if (line.startsWith('data: ')) receive(JSON.parse(line.slice('data: '.length)));
    else if (line.startsWith('{')) receive(JSON.parse(line));
  };
  const onResponse = (response) => {
    const session = response.headers['mcp-session-id'];
    if (session) common['mcp-session-id'] = session;
    readLines(response, onLine);
  };
  return {
    send(message) {
      const { method, params } = message;
      const headers = { ...common };
      if (era === 'modern') headers['mcp-method'] = method;
      if (era === 'modern' && params.name) headers['mcp-name'] = params.name;
      request({ hostname, port, path, agent, method: 'POST', headers }, onResponse)
        // After `close`, an error only means that a response was cut short.
        .on('error', (error) => receive({ id: message.id, error }))
        .end(JSON.stringify(message));
    },
    close: () => agent.destroy(),
  };
}

export const connect = eachServer(async (server, { era, onProgress, onLog }) => {
  const pending = new Map();
  let nextId = 0;
  const receive = ({ id, method, params, result, error }) => {
    if (method === 'notifications/progress') return onProgress(params.message);
    if (method === 'notifications/message') return onLog(params.data);
    if (error) pending.get(id)?.reject(new Error(error.message));
    else pending.get(id).resolve(result);
    pending.delete(id);
  };
  const link = (server.url ? http : stdio)(server, receive, era);

  const clientInfo = { name: 'bench', version: '1.0.0' };
  const envelope =
    era === 'modern'
      ? {
          [`${META}protocolVersion`]: VERSIONS.modern,
          [`${META}clientInfo`]: clientInfo,
          [`${META}clientCapabilities`]: {},
          ...(onLog && { [`${META}logLevel`]: 'info' }),
        }
      : undefined;
  const ask = (method, params) =>
    new Promise((resolve, reject) => {
      const id = nextId++;
      const _meta = onProgress ? { ...envelope, progressToken: id } : envelope;
      pending.set(id, { resolve, reject });
      link.send({ jsonrpc: '2.0', id, method, params: { ...params, _meta } });
    });

  if (era === 'legacy') {
    await ask('initialize', { protocolVersion: VERSIONS.legacy, capabilities: {}, clientInfo });
    link.send({ jsonrpc: '2.0', method: 'notifications/initialized' });
  }
  const tools = [];
  let cursor;
  do {
    const page = await ask('tools/list', { cursor });
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);

  return {
    tools,
    tool: (name) => async (args) =>
      (await ask('tools/call', { name, arguments: args })).content[0].text,
    close: link.close,
  };
});
