// Three small MCP servers for the page to show. Their work is make-believe; the protocol is real.
import { setTimeout as sleep } from 'node:timers/promises';
import { inputRequired, inputResponse, McpServer } from '@modelcontextprotocol/server';
import type { CallToolResult, ServerContext } from '@modelcontextprotocol/server';
import { z } from 'zod';

const create = (name: string) =>
  new McpServer({ name, version: '1.0.0' }, { capabilities: { logging: {} } });

const reply = (text: string): CallToolResult => ({ content: [{ type: 'text', text }] });

const fail = (text: string): CallToolResult => ({ ...reply(text), isError: true });

/** Goes through `steps` until the client cancels. Each report of progress restarts the client's timeout. */
async function work({ mcpReq }: ServerContext, steps: readonly string[], seconds: number) {
  const progressToken = mcpReq._meta?.progressToken;
  const total = Math.ceil(seconds * 2);
  for (let progress = 0; progress < total; progress++) {
    if (progressToken !== undefined) {
      const message = steps[Math.floor((progress / total) * steps.length)];
      const params = { progressToken, progress, total, message };
      await mcpReq.notify({ method: 'notifications/progress', params });
    }
    await sleep(500, undefined, { signal: mcpReq.signal });
  }
}

const seconds = (usual: number) =>
  z.number().min(0).max(120).default(usual).describe('How long it takes');

export function builds(): McpServer {
  const server = create('builds');
  server.registerTool(
    'run_build',
    {
      description: 'Builds a branch and reports each stage.',
      inputSchema: z.object({
        branch: z.string().default('main').describe('The branch to check out'),
        target: z.enum(['web', 'ios', 'android']).default('web'),
        seconds: seconds(8),
        tests: z.boolean().default(true).describe('Run the tests too'),
      }),
    },
    async ({ branch, target, seconds, tests }, context) => {
      await context.mcpReq.log('info', `Building ${branch} for ${target}`);
      const stages = ['Checking out', 'Installing', 'Compiling', 'Bundling'];
      await work(context, [...stages, ...(tests ? ['Testing'] : []), 'Uploading'], seconds);
      if (!tests) await context.mcpReq.log('warning', `${branch} was built without its tests`);
      return reply(`Built ${branch} for ${target}.`);
    },
  );
  server.registerTool(
    'deploy',
    {
      description: 'Asks where to, then releases a version.',
      inputSchema: z.object({ version: z.string().default('2.4.0') }),
    },
    async ({ version }, { mcpReq }) => {
      const response = inputResponse(mcpReq.inputResponses, 'where');
      if (response.kind !== 'elicit') {
        const where = inputRequired.elicit({
          message: `Where should version ${version} go?`,
          requestedSchema: {
            type: 'object',
            properties: {
              environment: { type: 'string', enum: ['staging', 'production'], default: 'staging' },
              traffic: {
                type: 'integer',
                title: 'Traffic (%)',
                minimum: 1,
                maximum: 100,
                default: 10,
              },
            },
            required: ['environment', 'traffic'],
          },
        });
        return inputRequired({ inputRequests: { where } });
      }
      if (!response.content) return fail(`Version ${version} stays put (${response.action}).`);
      const { environment, traffic } = response.content;
      await mcpReq.log('notice', `Released ${version} to ${environment}`);
      return reply(`Version ${version} serves ${traffic}% of ${environment}.`);
    },
  );
  return server;
}

export function data(termsUrl: string): McpServer {
  const server = create('data');
  server.registerTool(
    'export_table',
    {
      description: 'Exports a table. For customers, shows the terms first.',
      inputSchema: z.object({
        table: z.enum(['orders', 'customers']).default('orders'),
        seconds: seconds(8),
      }),
    },
    async ({ table, seconds }, context) => {
      if (table === 'customers') {
        const response = inputResponse(context.mcpReq.inputResponses, 'terms');
        if (response.kind !== 'elicit') {
          const terms = inputRequired.elicitUrl({
            message: 'Read the terms first.',
            url: termsUrl,
          });
          return inputRequired({ inputRequests: { terms } });
        }
        if (response.action !== 'accept') return fail(`Nothing exported (${response.action}).`);
      }
      await context.mcpReq.log('info', `Exporting ${table}`);
      await work(
        context,
        Array.from({ length: 10 }, (_, at) => `Writing part ${at + 1}`),
        seconds,
      );
      return reply(`Exported ${table}.`);
    },
  );
  server.registerTool(
    'summarize',
    {
      description: 'Gives the count, sum and mean of some numbers.',
      inputSchema: z.object({ values: z.array(z.number()).min(1).default([3, 5, 10]) }),
    },
    ({ values }) => {
      const sum = values.reduce((a, b) => a + b);
      return reply(`${values.length} values, sum ${sum}, mean ${sum / values.length}`);
    },
  );
  return server;
}

const saved = new Set([{ text: 'Rotate the API keys' }, { text: 'Write the release notes' }]);

export function notes(): McpServer {
  const server = create('notes');
  server.registerTool(
    'add_note',
    {
      description: 'Saves a note.',
      inputSchema: z.object({ text: z.string(), seconds: seconds(0) }),
    },
    async ({ text, seconds }, context) => {
      const note = { text };
      saved.add(note);
      await work(context, ['Making a backup'], seconds).catch((error: unknown) => {
        // Cancelling takes the note back. A client that has only lost its connection still wants it.
        if (server.isConnected()) saved.delete(note);
        throw error;
      });
      await context.mcpReq.log('info', `New note: ${text}`);
      return reply(`Saved: ${text}`);
    },
  );
  server.registerTool(
    'search_notes',
    {
      description: 'Finds the notes that contain some text.',
      inputSchema: z.object({ query: z.string().default('') }),
    },
    ({ query }) => {
      const found = [...saved]
        .map(({ text }) => text)
        .filter((note) => note.toLowerCase().includes(query.toLowerCase()));
      return found.length ? reply(found.join('\n')) : fail('No such note.');
    },
  );
  return server;
}
