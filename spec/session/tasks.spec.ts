import { expect } from 'chai';
import { lastValueFrom, toArray } from 'rxjs';
import { reach, text, tool } from '../support/scripted.js';
import { cleanUp, failure, until } from '../support/servers.js';

describe('a task of 2025-11-25', () => {
  afterEach(cleanUp);

  const start = (statuses, pollInterval = 10) => {
    const answers = {
      'tools/call': (x) =>
        x.body.params.task && x.result({ task: { taskId: 'k', status: 'working' } }),
      'tasks/get': (x) =>
        x.result({
          status: statuses.shift() ?? 'working',
          statusMessage: 'Busy',
          pollInterval,
          ttl: null,
        }),
      'tasks/result': (x) => x.result(text('found')),
    };
    const capabilities = { tools: {}, tasks: { requests: { tools: { call: {} } } } };
    const tools = [tool('t', { execution: { taskSupport: 'required' } })];
    return reach({ capabilities, tools, on: (x) => answers[x.method]?.(x) });
  };

  it('is one stream: its status as progress, then its result', async () => {
    const { mcp } = await start(['working', 'working', 'completed']);
    const events = await lastValueFrom(mcp.async.streamTool('t').pipe(toArray()));
    expect(events.map((event) => event.message ?? event.result)).to.eql([
      'Busy',
      'Busy',
      text('found'),
    ]);
  });

  it('is polled no sooner than the server says, also where that is past the timeout', async () => {
    const { server, mcp } = await start(['working', 'completed'], 500);
    await mcp.callTool('t', {}, { timeoutMs: 400 });
    const [first, second] = server.of('tasks/get');
    expect(second.at - first.at).to.be.above(490);
  });

  it('is cancelled by unsubscribing, and interrupted when the server cancels it', async () => {
    const statuses = [];
    const { server, mcp } = await start(statuses);
    const call = mcp.async.callTool('t').subscribe();
    await until(() => server.of('tasks/get').length > 0);
    call.unsubscribe();
    await until(() => server.of('tasks/cancel').length === 1);
    statuses.push('cancelled');
    expect((await failure(mcp.callTool('t'))).code).to.equal('interrupted');
  });
});
