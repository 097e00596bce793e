// The demo MCP server, which stands for somebody else's. It prints each thing that it does.
import { setTimeout as sleep } from 'node:timers/promises';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { DemoInMemoryAuthProvider } from '@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import { mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';
import { createMcpHandler, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import express from 'express';
import { z } from 'zod';
import { listen } from './listen.js';

const PAGES = 15;
const Booking = z.object({
  room: z.enum(['Atlas', 'Borealis']).meta({ title: 'Room' }),
  people: z.int().min(1).max(12).default(4).meta({ title: 'People' }),
});

function done(text: string) {
  console.log(`Office: ${text}`);
  return { content: [{ type: 'text' as const, text }] };
}

function createServer(store: InMemoryTaskStore): McpServer {
  const tasks = new TasksExtension(store);
  const server = new McpServer({ name: 'office', version: '1.0.0' }, { extensions: [tasks] });
  const annotations = { destructiveHint: false };

  server.registerTool(
    'delete_drafts',
    { description: 'Deletes all drafts for good.', annotations: { destructiveHint: true } },
    () => done('Deleted 3 drafts.'),
  );

  server.registerTool(
    'book_room',
    { description: 'Books a meeting room, and asks the user which.', annotations },
    ({ mcpReq: { inputResponses } }) => {
      const form = inputRequired.elicit({ message: 'Which room?', requestedSchema: Booking });
      if (!inputResponses) return inputRequired({ inputRequests: { form } });
      const { data } = z.object({ content: Booking }).safeParse(inputResponses.form);
      return done(
        data ? `Booked ${data.content.room} for ${data.content.people}.` : 'Booked nothing.',
      );
    },
  );

  async function build(taskId: string) {
    const task = store.handle(taskId);
    for (let page = 1; page <= PAGES; page++) {
      await task.status(`Page ${page} of ${PAGES}`);
      await sleep(1000, undefined, { ref: false, signal: task.signal });
    }
    await task.complete(done(`Built a report of ${PAGES} pages.`));
  }

  server.registerTool(
    'build_report',
    { description: 'Builds a report, which takes a while.', annotations },
    async (context) => {
      const task = await tasks.create(context, { pollIntervalMs: 500 });
      console.log('Office: Began a report.');
      build(task.taskId).catch(() => console.log('Office: Stopped the report.'));
      return task;
    },
  );
  return server;
}

/** The SDK's demo of OAuth. This one takes any client and any token, so sign-ins outlast a restart. */
function lettingEverybodyIn() {
  const provider = new DemoInMemoryAuthProvider();
  provider.clientsStore.registerClient = async (client) => ({
    ...client,
    client_id: client.redirect_uris[0]!,
  });
  provider.clientsStore.getClient = async (id) => ({ client_id: id, redirect_uris: [id] });
  provider.verifyAccessToken = async (token) => ({
    token,
    clientId: '',
    scopes: [],
    expiresAt: 2 ** 32,
  });
  return provider;
}

export async function startOffice(port: number) {
  const app = express();
  const http = await listen(app, port);
  const provider = lettingEverybodyIn();
  const store = new InMemoryTaskStore();
  const handle = toNodeHandler(createMcpHandler(() => createServer(store)));
  app
    .use(mcpAuthRouter({ provider, issuerUrl: new URL(http.url) }))
    .all('/', requireBearerAuth({ verifier: provider }), (request, response) =>
      handle(request, response),
    );
  return http;
}
