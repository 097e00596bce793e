import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { LoggingMessageNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { eachServer } from './eachServer.mjs';

async function transportTo(server, bytes) {
  if (server.url) {
    const http = await import('@modelcontextprotocol/sdk/client/streamableHttp.js');
    return new http.StreamableHTTPClientTransport(new URL(server.url));
  }
  const { StdioClientTransport } = await import('@modelcontextprotocol/sdk/client/stdio.js');
  return new StdioClientTransport({ ...server, maxBufferSize: bytes && 2 * bytes });
}

export const connect = eachServer(async (server, { bytes, onProgress, onLog }) => {
  const client = new Client({ name: 'bench', version: '1.0.0' });
  if (onLog) {
    client.setNotificationHandler(LoggingMessageNotificationSchema, ({ params }) =>
      onLog(params.data),
    );
  }
  await client.connect(await transportTo(server, bytes));
  const tools = [];
  let cursor;
  do {
    const page = await client.listTools({ cursor });
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);
  const options = onProgress && { onprogress: ({ message }) => onProgress(message) };
  return {
    tools,
    tool: (name) => async (args) =>
      (await client.callTool({ name, arguments: args }, undefined, options)).content[0].text,
    close: () => client.close(),
  };
});
