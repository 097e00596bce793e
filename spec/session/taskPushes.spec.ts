import { expect } from 'chai';
import { onElicitation } from '../../src/index.js';
import { reach, text, tool } from '../support/scripted.js';
import { cleanUp, until } from '../support/servers.js';

/** So long that only a push can end a task in time. */
const HOUR = 3_600_000;
const DONE = { status: 'completed', result: text('done') };

describe('the pushed status of a modern task', () => {
  afterEach(cleanUp);

  const acknowledge = (x, notifications) =>
    x.stream() &&
    x.event({
      method: 'notifications/subscriptions/acknowledged',
      params: { notifications, _meta: { 'io.modelcontextprotocol/subscriptionId': x.body.id } },
    });
  const agree = (x) => acknowledge(x, x.body.params.notifications);

  async function start(pollIntervalMs, onListen = agree, options = {}) {
    const task = { taskId: 'k', status: 'working', pollIntervalMs };
    const answers = {
      'tools/call': (x) => x.result({ resultType: 'task', ...task }),
      'tasks/get': (x) => x.result(task),
      'tasks/update': (x) => x.result({}),
      'subscriptions/listen': onListen,
    };
    const on = (x) => answers[x.method]?.(x);
    const { server, mcp } = await reach({ modern: true, on }, {}, options);
    const result = mcp.callTool('t');
    const stream = await until(() => server.of('subscriptions/listen')[0]);
    const push = (params) => stream.event({ method: 'notifications/tasks', params });
    const polls = () => server.of('tasks/get').length;
    return { server, mcp, task, result, stream, push, polls };
  }

  it('is asked for by id, ends the call without a poll, and has its stream closed', async () => {
    const { task, result, stream, push, polls } = await start(HOUR);
    const { notifications, _meta } = stream.body.params;
    expect(notifications).to.deep.equal({ taskIds: ['k'] });
    expect(_meta['io.modelcontextprotocol/clientCapabilities'].extensions).to.have.property(
      'io.modelcontextprotocol/tasks',
    );
    // One more poll covers the time before the stream was open.
    await until(() => polls() === 2);
    push({ ...task, taskId: 'another', status: 'cancelled' });
    push({ ...task, ...DONE });
    expect([await result, polls()]).to.deep.equal([text('done'), 2]);
    await until(() => stream.res.destroyed);
  });

  it('has a question answered once, and a status without its result fetched', async () => {
    const handlers = [onElicitation(() => ({ action: 'decline' }))];
    const { server, task, result, push, polls } = await start(HOUR, agree, { handlers });
    await until(() => polls() === 2);
    const params = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
    const inputRequests = { sure: { method: 'elicitation/create', params } };
    for (let sent = 0; sent < 2; sent++) push({ ...task, status: 'input_required', inputRequests });
    await until(() => server.of('tasks/update')[0]);
    Object.assign(task, DONE);
    push({ taskId: 'k', status: 'completed' });
    expect([await result, server.of('tasks/update').length]).to.deep.equal([text('done'), 1]);
  });

  for (const [what, onListen] of Object.entries({
    'leaves the task out': (x) => acknowledge(x, {}),
    'refuses the stream': (x) => x.error(-32602, 'Unknown filter', 400),
    'forbids the stream': (x) => x.status(403),
    'never answers': () => true,
    'ends the stream': (x) => agree(x) && !!x.res.end(),
    'drops the stream': (x) => agree(x) && !!setTimeout(() => x.res.destroy(), 10),
  }))
    it(`gives way to polling if the server ${what}`, async () => {
      const { mcp, task, result, polls } = await start(10, onListen);
      const before = polls();
      await until(() => polls() > before + 3);
      Object.assign(task, DONE);
      expect([await result, mcp.status().s.state]).to.deep.equal([text('done'), 'ready']);
    });
});

describe('the pushed status of a legacy task', () => {
  afterEach(cleanUp);

  it('has its result fetched at once', async () => {
    const task = { taskId: 'k', status: 'working', pollInterval: HOUR, ttl: null };
    const answers = {
      GET: (x) => x.stream(),
      'tools/call': (x) => x.result({ task }),
      'tasks/get': (x) => x.result(task),
      'tasks/result': (x) => x.result(text('done')),
    };
    const { server, mcp } = await reach({
      capabilities: { tools: {}, tasks: { requests: { tools: { call: {} } } } },
      tools: [tool('t', { execution: { taskSupport: 'required' } })],
      on: (x) => answers[x.method]?.(x),
    });
    const result = mcp.callTool('t');
    const stream = await until(() => server.of('tasks/get')[0] && server.of('GET')[0]);
    const params = { ...task, status: 'completed' };
    stream.event({ method: 'notifications/tasks/status', params });
    expect([await result, server.of('tasks/get').length]).to.deep.equal([text('done'), 1]);
  });
});
