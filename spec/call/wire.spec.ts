import { expect } from 'chai';
import { setTimeout as delay } from 'node:timers/promises';
import { onElicitation, resultText } from '../../src/index.js';
import { child, onCall, reach, text, tool } from '../support/scripted.js';
import { cleanUp, failure, namesOf, open, until } from '../support/servers.js';

const QUESTION = {
  method: 'elicitation/create',
  params: { message: '?', requestedSchema: { type: 'object', properties: {} } },
};
const round = (requestState) => ({
  resultType: 'input_required',
  inputRequests: { q: QUESTION },
  requestState,
});
const declining = { handlers: [onElicitation(() => ({ action: 'decline' }))] };
const statesSent = (server) => server.of('tools/call').map(({ body }) => body.params.requestState);

describe('a call on the wire', () => {
  afterEach(cleanUp);

  it('is not sent again after a 404 if the first new handshake fails', async () => {
    const { server, mcp } = await reach();
    server.on = (x) => {
      if (x.method === 'initialize') server.on = undefined;
      return x.status(x.method === 'initialize' ? 503 : 404);
    };
    expect(await failure(mcp.callTool('t'))).to.include({ code: 'interrupted', ran: 'maybe' });
    await until(() => mcp.status().s.state === 'ready');
    expect(server.of('tools/call')).to.have.length(1);
  });

  it('is not sent again once the server has reported progress', async () => {
    const on = onCall((x) => {
      const { progressToken } = x.body.params._meta;
      x.stream();
      x.event({ method: 'notifications/progress', params: { progressToken, progress: 1 } });
      x.event({ id: x.body.id, error: { code: -32020, message: 'Header mismatch' } });
    });
    const { server, mcp } = await reach({ modern: true, on });
    expect(await failure(mcp.callTool('t'))).to.include({ code: 'interrupted', ran: 'maybe' });
    expect(server.of('tools/call')).to.have.length(1);
  });

  it('sends only its later round again, if that is the one that was refused', async () => {
    const replies = [
      (x) => x.result(round('one')),
      (x) => x.error(-32020, 'Header mismatch', 400),
      (x) => x.result(text('done')),
    ];
    const { server, mcp } = await reach(
      { modern: true, on: onCall((x) => replies.shift()(x)) },
      {},
      declining,
    );
    expect(resultText(await mcp.callTool('t'))).to.equal('done');
    expect(statesSent(server)).to.deep.equal([undefined, 'one', 'one']);
  });

  for (const [annotations, expected] of [
    [{ readOnlyHint: true }, [undefined, 'state 1', undefined, 'state 3']],
    [{}, [undefined, 'state 1']],
  ])
    it(`starts over after an expired state only if that is safe: ${JSON.stringify(annotations)}`, async () => {
      let count = 0;
      const on = onCall((x) => {
        if (++count === 2)
          return x.error(-32602, 'Expired', 200, { reason: 'invalid_request_state' });
        return x.result(x.body.params.requestState ? text('done') : round(`state ${count}`));
      });
      const { server, mcp } = await reach(
        { modern: true, on, tools: [tool('t', { annotations })] },
        {},
        declining,
      );
      const said = await mcp.callTool('t').then(resultText, (error) => error.message);
      expect(said).to.include(annotations.readOnlyHint ? 'done' : 'answered too late');
      expect(statesSent(server)).to.deep.equal(expected);
    });

  it('asks for no task of a legacy server that has not declared tasks', async () => {
    const { server, mcp } = await reach({
      tools: [tool('t', { execution: { taskSupport: 'required' } })],
    });
    await mcp.callTool('t');
    expect(server.of('tools/call')[0].body.params).not.to.have.property('task');
  });

  it('cancels a legacy task whose handle comes after the abort', async () => {
    const abort = new AbortController();
    const on = async (x) => {
      if (x.method !== 'tools/call') return x.method === 'tasks/cancel' && x.result({});
      abort.abort();
      await delay(20);
      return x.result({ task: { taskId: 'k', status: 'working' } });
    };
    const capabilities = { tools: {}, tasks: { requests: { tools: { call: {} } } } };
    const { server, mcp } = await reach({
      capabilities,
      on,
      tools: [tool('t', { execution: { taskSupport: 'required' } })],
    });
    await failure(mcp.callTool('t', {}, { signal: abort.signal }));
    await until(() => server.of('tasks/cancel').length === 1);
    expect(server.of('notifications/cancelled')).to.deep.equal([]);
  });

  it('fails if its task has more than 1,000 questions open', async () => {
    let [polls, asked] = [0, 0];
    const task = { taskId: 'k', status: 'input_required', pollIntervalMs: 10 };
    const questions = () =>
      Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`${polls} ${n}`, QUESTION]));
    const on = (x) =>
      (x.method === 'tools/call' && x.result({ ...task, resultType: 'task' })) ||
      (x.method === 'tasks/get' && ++polls && x.result({ ...task, inputRequests: questions() }));
    const handlers = [onElicitation(() => (asked++, new Promise(() => {})))];
    const { mcp } = await reach({ modern: true, on }, {}, { handlers });
    expect((await failure(mcp.callTool('t'))).message).to.include('more than 1000 questions');
    expect(asked).to.equal(600);
  });

  it('finds a new tool in a list with ttlMs 0', async () => {
    const tools = [tool('a')];
    const on = (x) => x.method === 'tools/list' && x.result({ tools, ttlMs: 0 });
    const { mcp } = await reach({ modern: true, on });
    tools.push(tool('b'));
    await until(async () => (await namesOf(mcp)).includes('b'));
    expect(resultText(await mcp.callTool('b'))).to.be.a('string');
  });
});

describe('a stdio server that is slow to start', () => {
  afterEach(cleanUp);

  it('gets twice as long at each attempt', async () => {
    const s = { ...child(), args: ['-e', 'setInterval(() => {}, 1000)'], protocol: 'legacy' };
    const mcp = open({
      connections: { s },
      requestTimeoutMs: 50,
      reconnect: { initialDelayMs: 1 },
    });
    const waits = () =>
      mcp.events.flatMap(({ status }) => status?.error?.message.match(/within (\d+) ms/)[1] ?? []);
    await until(() => waits().length >= 3);
    expect(waits().slice(0, 3)).to.deep.equal(['50', '100', '200']);
  });
});
