// Servers of both protocol versions, built on the SDKs, with one ledger of what has run.
// Each tool takes an `id`, under which the ledger notes its `start` and its `end`.
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSocketServer } from 'node:net';
import { json } from 'node:stream/consumers';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { InMemoryTaskStore as LegacyTaskStore } from '@modelcontextprotocol/sdk/experimental/tasks';
import { McpServer as LegacyServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createMcpHandler, createRequestStateCodec } from '@modelcontextprotocol/server';
import { inputRequired, McpServer } from '@modelcontextprotocol/server';
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';

const INFO = { name: 'shop', version: '1.0.0' };
/** A call with `hold` ends only after `release(id)`. */
const inputSchema = z.object({ id: z.string(), hold: z.boolean().optional() });
const form = (message) => ({
  message,
  requestedSchema: { type: 'object', properties: { by: { type: 'string' } }, required: ['by'] },
});
const whoSaid = ({ action, content }) => content?.by ?? action;

/** The SDK's store shows a task only to the session that made it, which no other process has. */
class SharedLegacyTasks extends LegacyTaskStore {
  createTask = (params, id, request) => super.createTask(params, id, request);
  getTask = (taskId) => super.getTask(taskId);
  getTaskResult = (taskId) => super.getTaskResult(taskId);
  storeTaskResult = (taskId, status, result) => super.storeTaskResult(taskId, status, result);
  updateTaskStatus = (taskId, status, why) => super.updateTaskStatus(taskId, status, why);
}

/** Emits `end` with a call's id when its tool has done its work. */
class Shop extends EventEmitter {
  price = 100;
  pollMs = 50;
  /** The entries of each id, in order. */
  ledger = new Map();
  tasks = new InMemoryTaskStore();
  legacyTasks = new SharedLegacyTasks();
  /** Withdraws the legacy questions whose client has died, since their timers would keep the process. */
  questions = new Set();
  #released = new Set();

  constructor(stateSeconds) {
    super();
    this.codec = createRequestStateCodec({ key: randomUUID(), ttlSeconds: stateSeconds });
  }

  of = (id) => this.ledger.get(id) ?? [];

  release(id) {
    this.#released.add(id);
    this.emit(`release ${id}`);
  }

  #note(id, entry) {
    this.ledger.set(id, [...this.of(id), entry]);
  }

  async #end({ id, hold }, ...words) {
    if (hold && !this.#released.has(id)) await once(this, `release ${id}`);
    this.#note(id, 'end');
    this.emit('end', id);
    return { content: [{ type: 'text', text: [id, ...words].join(' ') }] };
  }

  #plain = (args) => (this.#note(args.id, 'start'), this.#end(args));

  modern = () => {
    const extension = new TasksExtension(this.tasks, { defaultPollIntervalMs: this.pollMs });
    const requestState = { verify: this.codec.verify };
    const server = new McpServer(INFO, { extensions: [extension], requestState });
    const buy = async (args, { mcpReq }) => {
      const state = mcpReq.requestState();
      if (state) return this.#end(args, state.price, whoSaid(mcpReq.inputResponses.sure));
      this.#note(args.id, 'start');
      const { price } = this;
      const inputRequests = { sure: inputRequired.elicit(form(`Buy at ${price}?`)) };
      return inputRequired({ inputRequests, requestState: await this.codec.mint({ price }) });
    };
    const asTask = (asks) => async (args, context) => {
      this.#note(args.id, 'start');
      const task = await extension.create(context);
      const handle = this.tasks.handle(task.taskId);
      handle.signal.onabort = () => this.of(args.id).includes('end') || this.#note(args.id, 'stop');
      const work = async () => {
        const asked =
          asks && (await handle.requireInput({ sure: inputRequired.elicit(form('Go?')) }));
        await handle.complete(await this.#end(args, ...(asked ? [whoSaid(asked.sure)] : [])));
      };
      work().catch(() => undefined);
      return task;
    };
    server.registerTool('plain', { inputSchema }, this.#plain);
    server.registerTool('buy', { inputSchema }, buy);
    server.registerTool('quote', { inputSchema, annotations: { readOnlyHint: true } }, buy);
    server.registerTool('job', { inputSchema }, asTask(false));
    server.registerTool('askingJob', { inputSchema }, asTask(true));
    return server;
  };

  legacy() {
    const capabilities = { tasks: { cancel: {}, requests: { tools: { call: {} } } } };
    const server = new LegacyServer(INFO, { capabilities, taskStore: this.legacyTasks });
    server.registerTool('plain', { inputSchema }, this.#plain);
    server.registerTool('confirm', { inputSchema }, async (args, { requestId }) => {
      this.#note(args.id, 'start');
      const asking = new AbortController();
      this.questions.add(asking);
      const options = { relatedRequestId: requestId, timeout: 600_000, signal: asking.signal };
      return this.#end(args, whoSaid(await server.server.elicitInput(form('Sure?'), options)));
    });
    const definition = { inputSchema: inputSchema.shape, execution: { taskSupport: 'required' } };
    server.experimental.tasks.registerToolTask('job', definition, {
      createTask: async (args, { taskStore, taskRequestedTtl: ttl }) => {
        this.#note(args.id, 'start');
        const task = await taskStore.createTask({ ttl, pollInterval: this.pollMs });
        // It also pushes the status, which fails if the session has ended.
        this.#end(args)
          .then((result) => taskStore.storeTaskResult(task.taskId, 'completed', result))
          .catch(() => undefined);
        return { task };
      },
      getTask: (_, { taskId, taskStore }) => taskStore.getTask(taskId),
      getTaskResult: (_, { taskId, taskStore }) => taskStore.getTaskResult(taskId),
    });
    return server;
  }
}

/** A child that joins its standard streams to a port, so that many stdio servers cost little and share the ledger. */
const PIPE = `const socket = require('node:net').connect(process.argv[1], '127.0.0.1');
process.stdin.pipe(socket).on('close', () => process.exit()).pipe(process.stdout);`;

/** Starts the servers on loopback. `connections` has `modern`, `legacy` and `stdio`, which is legacy too. */
export async function openShop({ stateSeconds = 600, keepAliveMs = 600_000 } = {}) {
  const shop = new Shop(stateSeconds);
  const handler = createMcpHandler(shop.modern, { legacy: 'reject' });
  const serveModern = toNodeHandler(handler);
  const sessions = new Map();
  /** The methods of all requests over HTTP so far, with their counts. */
  const requests = {};

  const http = createServer(async (request, response) => {
    const body = request.method === 'POST' ? await json(request).catch(() => null) : undefined;
    if (body === null) return response.destroy();
    if (body?.method) requests[body.method] = (requests[body.method] ?? 0) + 1;
    if (request.url === '/modern') return serveModern(request, response, body);
    let id = request.headers['mcp-session-id'];
    if (body?.method === 'initialize') {
      id = randomUUID();
      sessions.set(id, new StreamableHTTPServerTransport({ sessionIdGenerator: () => id }));
      await shop.legacy().connect(sessions.get(id));
    }
    if (!sessions.has(id)) return response.writeHead(404).end();
    return sessions.get(id).handleRequest(request, response, body);
  });
  // Under load, a socket that the server closes as idle may just have been given a request.
  http.keepAliveTimeout = keepAliveMs;
  const sockets = new Set();
  const pipes = createSocketServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on('error', () => undefined));
    void shop.legacy().connect(new StdioServerTransport(socket, socket));
  });
  const listen = async (server, port = 0) => {
    await once(server.listen(port, '127.0.0.1'), 'listening');
    return server.address().port;
  };
  const [port, pipePort] = [await listen(http), await listen(pipes)];

  /** As a restart would, it cuts all links and forgets all sessions. Tasks stay. */
  function stop() {
    http.close().closeAllConnections();
    for (const socket of sockets) socket.destroy();
    sessions.clear();
  }
  return Object.assign(shop, {
    requests,
    connections: {
      modern: { url: `http://127.0.0.1:${port}/modern` },
      legacy: { url: `http://127.0.0.1:${port}/legacy`, protocol: 'legacy' },
      stdio: { command: process.execPath, args: ['-e', PIPE, `${pipePort}`], protocol: 'legacy' },
    },
    stop,
    start: () => listen(http, port),
    async close() {
      stop();
      pipes.close();
      for (const asking of shop.questions) asking.abort();
      shop.tasks.close();
      shop.legacyTasks.cleanup();
      await handler.close();
    },
  });
}
