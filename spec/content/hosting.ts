import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { listen } from '../features/hosting.js';
import { onCleanUp } from '../support/servers.js';

/** Serves what `build` makes with the SDK, on loopback. `guard` sees each request first, and keeps it by giving `true`. */
export async function host(build, guard?) {
  const handler = createMcpHandler(build, { legacy: 'stateless' });
  const serve = toNodeHandler(handler);
  onCleanUp(handler.close);
  const http = await listen(({ body }, response, request) =>
    guard?.(body, response) === true ? undefined : serve(request, response, body),
  );
  const sent = (method: string) => http.requests.filter(({ body }) => body?.method === method);
  return { ...http, url: `${http.origin}/mcp`, sent, notify: handler.notify };
}

/** Answers a request in the server's place, and gives `true`. */
export function answer({ id }, response, reply: object) {
  response.writeHead(200, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  return true;
}
