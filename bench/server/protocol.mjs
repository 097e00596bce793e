import { catalog, LINE, META, VERSIONS } from './fixtures.mjs';

const PAGE_SIZE = 1000;
const NOTIFICATIONS_PER_WRITE = 200;
const serverInfo = { name: 'bench', version: '1.0.0' };
const capabilities = { tools: {}, logging: {} };

const refuse = (code, message) => {
  throw Object.assign(new Error(message), { code });
};

/**
 * One MCP server that speaks one era only, so that no client can be measured in the wrong one.
 * It gives `answer(request, notify)`, which resolves to the response.
 */
export function createResponder({ era, name, tools }) {
  const modern = era === 'modern';
  const list = catalog(name, tools);
  const floods = new Map();
  const cacheHints = modern && { ttlMs: 0, cacheScope: 'private' };

  const calls = {
    echo: ({ text }) => text,
    blob: ({ bytes }) => LINE.repeat(bytes / LINE.length),
    // The result waits for `release`, since some clients drop progress that arrives along with it.
    async flood({ kind, count, key }, meta, notify) {
      const { progressToken, [`${META}logLevel`]: logLevel } = meta;
      if (kind === 'progress' && progressToken === undefined) refuse(-32602, 'No progress token');
      if (kind === 'log' && modern && !logLevel) refuse(-32602, 'No log level');
      const method = kind === 'log' ? 'notifications/message' : 'notifications/progress';
      const params = (n) =>
        kind === 'log'
          ? { level: 'info', logger: 'bench', data: `step ${n}` }
          : { progressToken, progress: n, total: count, message: `step ${n}` };
      const released = new Promise((resolve) => floods.set(key, resolve));
      for (let sent = 0; sent < count; sent += NOTIFICATIONS_PER_WRITE) {
        const length = Math.min(NOTIFICATIONS_PER_WRITE, count - sent);
        await notify(
          Array.from({ length }, (_, i) => ({
            jsonrpc: '2.0',
            method,
            params: params(sent + i + 1),
          })),
        );
      }
      await released;
      return key;
    },
    release({ key }) {
      floods.get(key)();
      floods.delete(key);
      return key;
    },
  };

  const methods = {
    ...(modern
      ? {
          'server/discover': () => ({
            supportedVersions: [VERSIONS.modern],
            capabilities,
            ...cacheHints,
            _meta: { [`${META}serverInfo`]: serverInfo },
          }),
        }
      : {
          initialize: () => ({ protocolVersion: VERSIONS.legacy, capabilities, serverInfo }),
          ping: () => ({}),
          'logging/setLevel': () => ({}),
        }),
    'tools/list'({ cursor = 0 }) {
      const end = Number(cursor) + PAGE_SIZE;
      const nextCursor = end < list.length ? String(end) : undefined;
      return { tools: list.slice(Number(cursor), end), nextCursor, ...cacheHints };
    },
    async 'tools/call'({ name: tool, arguments: args, _meta = {} }, notify) {
      const [kind, server] = tool.split('_');
      if (server !== name || !calls[kind]) refuse(-32602, `Unknown tool ${tool}`);
      return { content: [{ type: 'text', text: await calls[kind](args, _meta, notify) }] };
    },
  };

  return async ({ id, method, params = {} }, notify) => {
    try {
      if (!methods[method]) refuse(-32601, `Method not found: ${method}`);
      if (modern && params._meta?.[`${META}protocolVersion`] !== VERSIONS.modern) {
        refuse(-32602, `The request does not name version ${VERSIONS.modern}`);
      }
      const result = await methods[method](params, notify);
      return {
        jsonrpc: '2.0',
        id,
        result: modern ? { resultType: 'complete', ...result } : result,
      };
    } catch ({ code = -32603, message }) {
      return { jsonrpc: '2.0', id, error: { code, message } };
    }
  };
}
