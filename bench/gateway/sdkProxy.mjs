// node sdkProxy.mjs stdio|http COMMAND ARGS...
// The least that passes tools on with the SDK 2.x: no progress, cancellation, content or healing.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const [transport, command, ...args] = process.argv.slice(2);
const info = { name: 'proxy', version: '1' };
const client = new Client(info);
await client.connect(new StdioClientTransport({ command, args }));

function newServer() {
  const server = new Server(info, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => client.listTools());
  server.setRequestHandler('tools/call', ({ params: { name, arguments: given } }) =>
    client.callTool({ name, arguments: given }),
  );
  return server;
}

process.stdin.on('end', () => process.exit());
if (transport === 'stdio') serveStdio(newServer);
else {
  // One session for the one legacy host, which costs less than the SDK's server for each request.
  const legacy = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await newServer().connect(legacy);
  const modern = toNodeHandler(createMcpHandler(newServer));
  const http = createServer((request, response) =>
    request.headers['mcp-protocol-version'] === '2026-07-28'
      ? modern(request, response)
      : legacy.handleRequest(request, response),
  ).listen(0, '127.0.0.1', () => console.error(`http://127.0.0.1:${http.address().port}/mcp`));
}
