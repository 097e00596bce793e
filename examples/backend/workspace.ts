// The MCP server behind the service. It knows a caller only by the token on each request.
import { setTimeout as sleep } from 'node:timers/promises';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer, type CallToolResult } from '@modelcontextprotocol/server';
import { Subject } from 'rxjs';
import { z } from 'zod';
import { listen } from './listen.js';

const accounts = new Map<string | null | undefined, string>([
  ['Bearer service-token', 'service'],
  ['Bearer editor-token', 'editor'],
  ['Bearer reader-token', 'reader'],
]);

export interface Activity {
  readonly account: string;
  readonly tool: string;
  readonly outcome: 'started' | 'finished' | 'cancelled';
}

const reply = (value: object): CallToolResult => ({
  content: [{ type: 'text', text: JSON.stringify(value) }],
});

function createServer(account: string, report: (activity: Activity) => void): McpServer {
  const server = new McpServer({ name: 'workspace', version: '1.0.0' });
  server.registerTool(
    'whoami',
    {
      description: 'Tells whose token and which _meta arrived.',
      annotations: { readOnlyHint: true },
    },
    ({ mcpReq }) => reply({ account, meta: mcpReq._meta }),
  );
  server.registerTool(
    'build_report',
    {
      description: 'Builds a report, page by page.',
      annotations: { readOnlyHint: true },
      inputSchema: z.object({
        title: z.string().default('Report'),
        pages: z.int().min(1).max(1000).default(5),
        pageMs: z.int().min(0).max(10_000).default(500),
      }),
    },
    async ({ title, pages, pageMs }, { mcpReq: { _meta, notify, signal } }) => {
      const tell = (outcome: Activity['outcome']) =>
        report({ account, tool: 'build_report', outcome });
      const progressToken = _meta?.progressToken;
      tell('started');
      try {
        for (let page = 1; page <= pages; page++) {
          if (progressToken !== undefined) {
            const message = `${title} for ${account}`;
            const params = { progressToken, progress: page, total: pages, message };
            await notify({ method: 'notifications/progress', params });
          }
          await sleep(pageMs, undefined, { signal });
        }
      } finally {
        tell(signal.aborted ? 'cancelled' : 'finished');
      }
      return reply({ account, title, pages });
    },
  );
  server.registerTool(
    'publish',
    { description: 'Publishes a report.', inputSchema: z.object({ title: z.string() }) },
    ({ title }) => {
      report({ account, tool: 'publish', outcome: 'finished' });
      return reply({ account, published: title });
    },
  );
  return server;
}

export async function startWorkspace() {
  const activity = new Subject<Activity>();
  const handle = toNodeHandler(
    createMcpHandler(({ requestInfo }) =>
      createServer(accounts.get(requestInfo?.headers.get('authorization'))!, (entry) =>
        activity.next(entry),
      ),
    ),
  );
  const http = await listen((request, response) => {
    if (accounts.has(request.headers.authorization)) void handle(request, response);
    else response.writeHead(401).end();
  });
  return { ...http, activity$: activity.asObservable() };
}
