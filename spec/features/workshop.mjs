// A server of both eras with every feature that a client can meet. Its tools report what it has seen.
import {
  completable,
  fromJsonSchema,
  inputRequired,
  McpServer,
  ResourceTemplate,
} from '@modelcontextprotocol/server';
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';

const COUNTER = 'workshop://counter';
const json = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });
const contents = (uri, text) => ({ contents: [{ uri: uri.href, text }] });
const says = (text) => ({ messages: [{ role: 'user', content: { type: 'text', text } }] });
const startingWith = (values) => (start) => values.filter((value) => value.startsWith(start));

const QUESTIONS = {
  sampling: inputRequired.createMessage({ ...says('Say hello'), maxTokens: 9 }),
  form: inputRequired.elicit({
    message: 'Who are you?',
    requestedSchema: {
      type: 'object',
      properties: { name: { type: 'string' }, age: { type: 'integer', default: 30 } },
    },
  }),
  url: inputRequired.elicitUrl({ message: 'Pay here', url: 'http://127.0.0.1/pay' }),
  roots: inputRequired.listRoots(),
};
const question = z.enum(Object.keys(QUESTIONS));

const ROUTED = fromJsonSchema({
  type: 'object',
  properties: {
    region: { type: 'string', 'x-mcp-header': 'Region' },
    shard: { type: 'integer', 'x-mcp-header': 'Shard' },
    options: { type: 'object', properties: { dry: { type: 'boolean', 'x-mcp-header': 'Dry' } } },
    query: { type: 'string' },
  },
});

export class Workshop {
  tasks = new InMemoryTaskStore();
  /** Each task's handle, in the order of creation. */
  handles = [];
  /** The open subscriptions to the counter. */
  watches = new Set();
  /** Reaches the modern era's listeners on HTTP, where no server outlives its request. */
  notify;
  #count = 0;
  #grown = false;

  /** Takes note of a message from the client. `scope` tells sessions or requests apart. */
  note({ id, method, params }, scope = '') {
    if (method === 'resources/subscribe') this.watches.add(scope);
    if (method === 'resources/unsubscribe') this.watches.delete(scope);
    if (params?.notifications?.resourceSubscriptions) this.watches.add(scope || id);
    if (method === 'notifications/cancelled') this.watches.delete(params.requestId);
  }

  build = ({ era }) => {
    const server = new McpServer(
      { name: 'workshop', version: '1.0.0' },
      {
        capabilities: { logging: {}, resources: { subscribe: true, listChanged: true } },
        extensions: [new TasksExtension(this.tasks, { defaultPollIntervalMs: 10 })],
      },
    );
    for (const method of ['resources/subscribe', 'resources/unsubscribe']) {
      server.server.setRequestHandler(method, () => ({}));
    }
    this.#addContent(server);
    this.#addTools(server, era === 'modern' ? this.notify : undefined);
    if (this.#grown) this.#grow(server);
    return server;
  };

  #addContent(server) {
    server.registerResource('counter', COUNTER, {}, (uri) => contents(uri, `${this.#count}`));
    const notes = new ResourceTemplate('workshop://notes/{topic}', {
      list: undefined,
      complete: { topic: startingWith(['saws', 'screws', 'wood']) },
    });
    server.registerResource('notes', notes, {}, (uri, { topic }) => contents(uri, `On ${topic}`));
    const name = completable(z.string(), startingWith(['Ada', 'Alan', 'Grace']));
    server.registerPrompt('greet', { argsSchema: z.object({ name }) }, (args) =>
      says(`Greet ${args.name}`),
    );
    server.registerPrompt(
      'interview',
      { argsSchema: z.object({}) },
      (_, { mcpReq: { inputResponses } }) =>
        inputResponses
          ? says(`Interview ${inputResponses.form.content.name}`)
          : inputRequired({ inputRequests: { form: QUESTIONS.form } }),
    );
  }

  #grow(server) {
    server.registerTool('new', {}, () => json('new'));
    server.registerResource('new', 'workshop://new', {}, (uri) => contents(uri, 'new'));
    const template = new ResourceTemplate('workshop://new/{id}', { list: undefined });
    server.registerResource('news', template, {}, (uri) => contents(uri, 'new'));
    server.registerPrompt('new', {}, () => says('new'));
  }

  #addTools(server, notify) {
    const tool = (name, shape, run) =>
      server.registerTool(name, { inputSchema: z.object(shape) }, run);

    tool('ask', { question }, (args, { mcpReq: { inputResponses } }) =>
      inputResponses
        ? json(inputResponses.answer)
        : inputRequired({ inputRequests: { answer: QUESTIONS[args.question] } }),
    );
    tool('askBriefly', {}, async (_, { mcpReq }) => {
      const controller = (this.brief = new AbortController());
      const asked = mcpReq.send(QUESTIONS.form, { signal: controller.signal });
      return json(await asked.catch(() => 'withdrawn'));
    });
    tool('withdraw', {}, () => json(this.brief.abort() ?? null));
    tool('log', {}, async (_, { mcpReq }) => {
      for (const level of ['debug', 'info', 'error']) await mcpReq.log(level, { level }, 'shop');
      return json(null);
    });
    tool('count', {}, async () => {
      this.#count++;
      await (notify
        ? notify.resourceUpdated(COUNTER)
        : server.server.sendResourceUpdated({ uri: COUNTER }));
      return json(this.#count);
    });
    tool('watches', {}, () => json(this.watches.size));
    tool('grow', {}, () => {
      this.#grown = true;
      this.#grow(server);
      for (const list of ['tools', 'resources', 'prompts']) notify?.[`${list}Changed`]();
      return json(null);
    });
    tool('meta', {}, (_, { mcpReq }) => json(mcpReq._meta));
    server.registerTool('route', { inputSchema: ROUTED }, json);

    const plan = z.enum(['finish', 'fail', 'linger', ...question.options]);
    tool('task', { plan }, async (args, context) => {
      const task = await new TasksExtension(this.tasks).create(context, { pollIntervalMs: 10 });
      const handle = this.tasks.handle(task.taskId);
      this.handles.push(handle);
      this.#work(handle, args.plan).catch(() => undefined);
      return task;
    });
    tool('finishTask', {}, async () => {
      await this.handles.at(-1).complete(json('done'));
      return json(null);
    });
    tool('taskStatus', {}, async () =>
      json((await this.tasks.get(this.handles.at(-1).taskId)).status),
    );
  }

  async #work(task, plan) {
    if (plan === 'linger') return task.status('Sanding');
    if (plan === 'fail') return task.fail({ code: -32603, message: 'The glue did not hold' });
    if (plan === 'finish') return task.complete(json('done'));
    const { answer } = await task.requireInput({ answer: QUESTIONS[plan] });
    return task.complete(json(answer));
  }
}
