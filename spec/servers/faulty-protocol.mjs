// JSON-RPC methods and tools of the faulty server, independent of transport.
import { setTimeout as delay } from 'node:timers/promises';

const VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];
const FLOOD = `${'noise '.repeat(170)}...\n`.repeat(1024); // 1 MiB

const rpcError = (code, message) => Object.assign(new Error(message), { rpcCode: code });
const notification = (method, params) => ({
  jsonrpc: '2.0',
  method: `notifications/${method}`,
  params,
});
const text = (value) => ({
  content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
});
const tool = (description, types, run) => {
  const properties = Object.fromEntries(
    Object.entries(types).map(([key, type]) => [key, { type }]),
  );
  return {
    description,
    inputSchema: { type: 'object', properties, additionalProperties: true },
    run,
  };
};

export function createServer({ name, extraTools, pageSize, faults, grandchildPid }) {
  const stats = {
    pid: process.pid,
    grandchildPid,
    initialize: 0,
    toolsList: 0,
    calls: {},
    cancelled: 0,
    deletes: 0,
  };
  const sessions = new Map();

  // Tells every client. A caller with no standing stream gets the messages with its result.
  function broadcast(call, messages) {
    for (const session of sessions.values()) if (session.initialized) session.push?.(messages);
    if (!call.session.push) call.outbox.push(...messages);
    return text('ok');
  }
  const listChanged = (call) => broadcast(call, [notification('tools/list_changed')]);

  const echo = tool('Returns its input (é, 世界, 🙂)', { message: 'string' }, (args, { params }) =>
    text({ server: name, tool: params.name, arguments: args, _meta: params._meta }),
  );

  const tools = new Map(
    Object.entries({
      echo,
      progress: tool(
        'Reports progress',
        { steps: 'number', delayMs: 'number' },
        async ({ steps = 3, delayMs = 0 }, call) => {
          const progressToken = call.params._meta?.progressToken;
          for (let progress = 1; progress <= steps; progress++) {
            if (progressToken !== undefined)
              call.outbox.push(notification('progress', { progressToken, progress, total: steps }));
            if (delayMs === 0) continue; // stays in the outbox, to share one write with the result
            call.flush();
            await delay(delayMs, null, { signal: call.signal });
          }
          return text('done');
        },
      ),
      sleep: tool('Waits', { ms: 'number' }, ({ ms = 1000 }, { signal }) =>
        delay(ms, text('done'), { signal }),
      ),
      big: tool('Returns a long text', { bytes: 'number' }, ({ bytes = 2 ** 20 }) =>
        text('x'.repeat(bytes)),
      ),
      fail: tool('Returns a tool error', {}, () => ({
        ...text('failed on purpose'),
        isError: true,
      })),
      crash: tool('Exits without answering', {}, () => process.exit(1)),
      add_tool: tool('Adds an echo-like tool', { name: 'string' }, (args, call) => {
        tools.set(args.name ?? 'added', echo);
        return listChanged(call);
      }),
      remove_tool: tool('Removes a tool', { name: 'string' }, (args, call) => {
        tools.delete(args.name ?? 'added');
        return listChanged(call);
      }),
      storm: tool(
        'Sends many notifications',
        { n: 'number', kind: 'string' },
        ({ n = 1000, kind }, call) =>
          broadcast(
            call,
            Array.from({ length: n }, (_, i) =>
              kind === 'log'
                ? notification('message', { level: 'info', data: `log ${i}` })
                : notification('tools/list_changed'),
            ),
          ),
      ),
      expire_session: tool('Forgets the current HTTP session', {}, (_, { session }) => {
        session.expired = true;
        return text('ok');
      }),
      stats: tool('Returns process ids and counters', {}, () => text(stats)),
    }),
  );
  for (const extra of extraTools) tools.set(extra, echo);

  const methods = {
    async initialize({ params, session }) {
      stats.initialize++;
      if (faults.has('hang-init')) await new Promise(() => {});
      if (faults.has('slow-init')) await delay(Number(faults.get('slow-init') ?? 1000));
      session.initialized = true;
      return {
        protocolVersion: VERSIONS.includes(params.protocolVersion)
          ? params.protocolVersion
          : VERSIONS[0],
        capabilities: {
          logging: {},
          ...(!faults.has('no-tools-capability') && { tools: { listChanged: true } }),
        },
        serverInfo: { name, version: '1.0.0' },
      };
    },
    ping: () => ({}),
    'logging/setLevel': () => ({}),
    'tools/list'({ params }) {
      stats.toolsList++;
      const all = [...tools].map(([name, { description, inputSchema }]) => ({
        name,
        description,
        inputSchema,
      }));
      if (faults.has('bad-tool')) all.splice(1, 0, { name: 'bad', inputSchema: 'not a schema' });
      if (!/^\d+$/.test(params.cursor ?? '0')) throw rpcError(-32602, 'Invalid cursor');
      const start = Number(params.cursor ?? 0);
      const end = start + pageSize;
      const afterLast = faults.has('cursor-loop') ? '0' : undefined;
      return {
        tools: all.slice(start, end),
        nextCursor: end < all.length ? String(end) : afterLast,
      };
    },
    'tools/call'(call) {
      const { name, arguments: args = {} } = call.params;
      if (!tools.has(name)) throw rpcError(-32602, `Unknown tool: ${name}`);
      stats.calls[name] = (stats.calls[name] ?? 0) + 1;
      return tools.get(name).run(args, call);
    },
  };
  const knows = (method) =>
    Object.hasOwn(methods, method) &&
    !(faults.has('no-tools-capability') && method.startsWith('tools/'));

  /** Handles one message. `write` takes an array of messages and sends them in one write. */
  async function handle(session, { id, method, params = {} }, write) {
    if (method === 'notifications/cancelled') {
      stats.cancelled++;
      session.running.get(params?.requestId)?.abort();
    }
    if (id === undefined || method === undefined) return;

    const controller = new AbortController();
    const outbox = [];
    const flush = () => outbox.length > 0 && write(outbox.splice(0));
    session.running.set(id, controller);
    try {
      // Like a blocking write: nothing is answered until the reader has drained stderr.
      if (faults.has('stderr-flood'))
        await new Promise((resolve) => process.stderr.write(FLOOD, resolve));
      if (!knows(method)) throw rpcError(-32601, `Method not found: ${method}`);
      if (!session.initialized && method !== 'initialize' && method !== 'ping')
        throw rpcError(-32600, 'Not initialized');
      const result = await methods[method]({
        params,
        session,
        outbox,
        flush,
        signal: controller.signal,
      });
      outbox.push({ jsonrpc: '2.0', id, result });
    } catch (error) {
      outbox.push({
        jsonrpc: '2.0',
        id,
        error: { code: error.rpcCode ?? -32603, message: error.message },
      });
    }
    session.running.delete(id);
    if (!controller.signal.aborted) flush();
  }

  /** `push`, when set, writes to the session's standing stream. */
  function openSession(id, push) {
    const session = { id, push, initialized: false, expired: false, running: new Map() };
    if (id) sessions.set(id, session);
    return session;
  }

  return { stats, sessions, knows, handle, openSession };
}
