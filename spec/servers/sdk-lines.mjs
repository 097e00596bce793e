// What differs between the SDK's two lines, behind one shape. Each loads only when it is asked for.

async function v1() {
  const { Server } = await import('@modelcontextprotocol/sdk/server/index.js');
  const types = await import('@modelcontextprotocol/sdk/types.js');
  const schemas = {
    'tools/list': types.ListToolsRequestSchema,
    'tools/call': types.CallToolRequestSchema,
    'resources/list': types.ListResourcesRequestSchema,
    'resources/read': types.ReadResourceRequestSchema,
    'resources/subscribe': types.SubscribeRequestSchema,
    'resources/unsubscribe': types.UnsubscribeRequestSchema,
  };
  return {
    Server,
    handle: (server, method, handler) =>
      server.setRequestHandler(schemas[method], ({ params = {} }, extra) =>
        handler(params, {
          signal: extra.signal,
          notify: extra.sendNotification,
          log: (level, data) => server.sendLoggingMessage({ level, data }, extra.sessionId),
          closeStream: extra.closeSSEStream,
        }),
      ),
    stdio: async () =>
      (await import('@modelcontextprotocol/sdk/server/stdio.js')).StdioServerTransport,
    http: async () =>
      (await import('@modelcontextprotocol/sdk/server/streamableHttp.js'))
        .StreamableHTTPServerTransport,
  };
}

async function v2() {
  const { Server } = await import('@modelcontextprotocol/server');
  return {
    Server,
    handle: (server, method, handler) =>
      server.setRequestHandler(method, ({ params = {} }, { mcpReq, http }) =>
        handler(params, {
          signal: mcpReq.signal,
          notify: mcpReq.notify,
          log: mcpReq.log,
          closeStream: http?.closeSSE,
        }),
      ),
    stdio: async () => (await import('@modelcontextprotocol/server/stdio')).StdioServerTransport,
    http: async () =>
      (await import('@modelcontextprotocol/node')).NodeStreamableHTTPServerTransport,
  };
}

export const lines = { 1: v1, 2: v2 };
