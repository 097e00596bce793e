import * as v2 from '@modelcontextprotocol/client';
import { StdioClientTransport as Stdio2 } from '@modelcontextprotocol/client/stdio';
import { SSEClientTransport as Sse1 } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport as Stdio1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as Http1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { WebSocketClientTransport as Ws1 } from '@modelcontextprotocol/sdk/client/websocket.js';
import { WebSocket } from 'ws';
import { onCleanUp, open } from '../support/servers.js';
import { serverOf, type Kind } from './kinds.js';

const CLASSES = {
  1: { stdio: Stdio1, http: Http1, sse: Sse1, ws: Ws1 },
  2: { stdio: Stdio2, http: v2.StreamableHTTPClientTransport, sse: v2.SSEClientTransport },
};

/** A server, and a ready client that reaches it through a transport of the SDK's given line. */
export async function connectedThrough(line: 1 | 2, kind: Kind) {
  if (kind.transport === 'ws' && !globalThis.WebSocket) {
    globalThis.WebSocket = WebSocket;
    onCleanUp(() => delete globalThis.WebSocket);
  }
  const server = await serverOf(kind);
  const Transport = CLASSES[line][kind.transport];
  const transport = () => new Transport(server.url ? new URL(server.url) : server.connection);
  const mcp = open({ connections: { s: { transport } } });
  await mcp.ready();
  return { server, mcp };
}
