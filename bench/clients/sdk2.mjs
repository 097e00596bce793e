import {
  Client,
  LOG_LEVEL_META_KEY,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { eachServer } from './eachServer.mjs';

async function transportTo(server, bytes) {
  if (server.url) return new StreamableHTTPClientTransport(new URL(server.url));
  const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
  return new StdioClientTransport({ ...server, maxBufferSize: bytes && 2 * bytes });
}

export const connect = eachServer(async (server, { era, bytes, onProgress, onLog }) => {
  const modern = era === 'modern';
  const client = new Client(
    { name: 'bench', version: '1.0.0' },
    modern ? { versionNegotiation: { mode: 'auto' } } : {},
  );
  if (onLog) {
    client.setNotificationHandler('notifications/message', ({ params }) => onLog(params.data));
  }
  await client.connect(await transportTo(server, bytes));
  const { tools } = await client.listTools();
  const meta = onLog && modern && { _meta: { [LOG_LEVEL_META_KEY]: 'info' } };
  const options = onProgress && { onprogress: ({ message }) => onProgress(message) };
  return {
    tools,
    tool: (name) => async (args) =>
      (await client.callTool({ name, arguments: args, ...meta }, options)).content[0].text,
    close: () => client.close(),
  };
});
