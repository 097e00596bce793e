import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { expect } from 'chai';
import { onElicitation, resultText } from '../../src/index.js';
import { onCall, reach, text } from '../support/scripted.js';
import { cleanUp, failure, until } from '../support/servers.js';
import { connected, forEach, HTTP, MODERN_HTTP, SSE, WS } from './kinds.js';

const as = (user) => ({ context: { exchange: { user } } });
const headers = (context) => ({ authorization: `Bearer ${context?.exchange.user ?? 'service'}` });
const sessionOf = (request) => request.headers['mcp-session-id'];
const userOf = (request) => request.headers.authorization.slice(7);
/** Answers each call with the id of its session. */
const tellSession = onCall((x) => x.result(text(sessionOf(x))));
const sessionFor = async (mcp, options?) => resultText(await mcp.callTool('t', {}, options));

/** The users that each session has seen. */
function usersBySession({ seen }) {
  const users = {};
  for (const x of seen.filter(sessionOf)) (users[sessionOf(x)] ??= new Set()).add(userOf(x));
  return Object.values(users).map((each) => [...each].join('+'));
}

describe('a session for each credential', () => {
  afterEach(cleanUp);

  it('takes all requests of its user, is opened once, and ends with the client', async () => {
    const capabilities = { tools: {}, resources: {}, prompts: {}, completions: {}, logging: {} };
    const RESULTS = {
      'resources/read': { contents: [] },
      'prompts/get': { messages: [] },
      'completion/complete': { completion: { values: [] } },
      'logging/setLevel': {},
    };
    const on = (x) => RESULTS[x.method] && x.result(RESULTS[x.method]);
    const { server, mcp, s } = await reach({ capabilities, on }, { headers, logLevel: 'error' });
    const completion = {
      ref: { type: 'ref/prompt', name: 'p' },
      argument: { name: 'a', value: '' },
    };
    const work = (options) => [
      mcp.callTool('t', {}, options),
      s.readResource('file:///a', options),
      s.getPrompt('p', {}, options),
      s.complete(completion, options),
    ];
    await Promise.all([as('ada'), as('bob'), undefined].flatMap(work));
    await s.setLogLevel('info');
    await until(() => server.of('logging/setLevel').length === 6);
    await mcp.close();

    expect(usersBySession(server)).to.have.members(['service', 'ada', 'bob']);
    expect(server.of('DELETE').map(userOf)).to.have.members(['service', 'ada', 'bob']);
  });

  forEach([HTTP, SSE, WS], (kind) => {
    it('is a link of its own', async () => {
      const { server, mcp } = await connected(kind, { headers });
      for (const user of ['ada', 'bob', 'ada']) await mcp.callTool('echo', {}, as(user));
      const streams = () => server.requests.filter(({ method }) => method === 'GET').map(userOf);
      await until(() => streams().length === 3);
      expect(streams()).to.have.members(['service', 'ada', 'bob']);
    });
  });

  it('is not opened at a modern server, or a legacy one without sessions', async () => {
    const modern = await connected(MODERN_HTTP, { headers });
    const before = modern.server.requests.length;
    await modern.mcp.callTool('echo', {}, as('ada'));
    expect(modern.server.requests.slice(before).map(userOf)).to.deep.equal(['ada']);

    const handshake = { protocolVersion: '2025-11-25', capabilities: { tools: {} } };
    const on = (x) => x.method === 'initialize' && x.result(handshake);
    const { server, mcp } = await reach({ on }, { headers });
    await mcp.callTool('t', {}, as('ada'));
    expect(server.of('initialize')).to.have.length(1);
  });

  for (const [what, more] of Object.entries({
    'a request id': () => ({ 'x-request-id': randomUUID(), traceparent: randomUUID() }),
    'a header of an unknown name': () => ({ 'x-seq': randomUUID() }),
    'the token': () => ({ authorization: `Bearer ${randomUUID()}` }),
  })) {
    it(`stays the same while ${what} changes with each request`, async () => {
      const changing = (context) => ({ ...headers(context), ...more() });
      const { mcp } = await reach({ on: tellSession }, { headers: changing });
      const ids = [];
      for (const user of ['ada', 'bob', 'ada', 'bob']) ids.push(await sessionFor(mcp, as(user)));
      expect(ids).to.deep.equal(['s2', 's3', 's2', 's3']);
    });
  }

  it('follows a user who is in the async context, also to the end of the session', async () => {
    const current = new AsyncLocalStorage();
    const ambient = () => ({ authorization: `Bearer ${current.getStore() ?? 'service'}` });
    const { server, mcp } = await reach({}, { headers: ambient });
    const users = ['ada', 'bob', 'ada', 'bob'];
    await Promise.all(users.map((user) => current.run(user, () => mcp.callTool('t'))));
    await mcp.close();
    expect(usersBySession(server)).to.have.members(['service', 'ada', 'bob']);
  });

  it('serves one request and ends, where nothing tells who the user is', async () => {
    const minted = () => ({ authorization: `Bearer ${randomUUID()}` });
    const { server, mcp } = await reach({ on: tellSession }, { headers: minted });
    expect([await sessionFor(mcp), await sessionFor(mcp)]).to.deep.equal(['s2', 's3']);
    await until(() => server.of('DELETE').length === 2);
  });

  it('is renewed alone when the server forgets it, and its calls are sent again', async () => {
    const { server, mcp } = await reach({}, { headers });
    server.on = (x) => !x.isStale && tellSession(x);
    await sessionFor(mcp, as('ada'));
    await sessionFor(mcp, as('bob'));
    server.sessions.delete('s2');
    const ids = await Promise.all(['ada', 'ada', 'bob'].map((user) => sessionFor(mcp, as(user))));
    expect(ids).to.deep.equal(['s4', 's4', 's3']);
    expect(await sessionFor(mcp)).to.equal('s1');
  });

  it("outlasts the connection's own if the server forgets that, but not a reconnect", async () => {
    const { server, mcp, s } = await reach({}, { headers });
    server.on = (x) => !x.isStale && tellSession(x);
    await sessionFor(mcp, as('ada'));
    server.sessions.delete('s1');
    expect([await sessionFor(mcp), await sessionFor(mcp, as('ada'))]).to.deep.equal(['s3', 's2']);
    await s.reconnect();
    expect(await sessionFor(mcp, as('ada'))).to.equal('s5');
    await until(() => server.of('DELETE').some((x) => sessionOf(x) === 's2'));
  });

  it("ends with a client that closes while the connection's own is being renewed", async () => {
    const { server, mcp } = await reach({}, { headers });
    await mcp.callTool('t', {}, as('ada'));
    server.sessions.delete('s1');
    server.on = (x) => x.method === 'initialize';
    const call = failure(mcp.callTool('t'));
    await until(() => server.of('initialize').length === 3);
    await Promise.all([mcp.close(), call]);
    expect(server.of('DELETE').map(sessionOf)).to.include('s2');
  });

  it('sends no call again if the first new handshake fails', async () => {
    const { server, mcp } = await reach({}, { headers });
    await mcp.callTool('t', {}, as('ada'));
    server.sessions.delete('s2');
    let refusals = 1;
    server.on = (x) => x.method === 'initialize' && refusals-- > 0 && x.status(502);
    const error = await failure(mcp.callTool('t', {}, as('ada')));
    expect(error).to.include({ code: 'interrupted', ran: 'maybe' });
    expect(server.of('tools/call')).to.have.length(2);
    await mcp.callTool('t', {}, as('ada'));
  });

  it('sends no call again for a user who may not list tools', async () => {
    const on = (x) => userOf(x) === 'ada' && x.method?.startsWith('tools/') && x.status(404);
    const { server, mcp } = await reach({ on }, { headers });
    expect(await failure(mcp.callTool('t', {}, as('ada')))).to.include({ ran: 'maybe' });
    expect(server.of('tools/call')).to.have.length(1);
  });

  it('fails only the call whose credential is refused, at the handshake or later', async () => {
    const { server, mcp } = await reach({}, { headers });
    await mcp.callTool('t', {}, as('ada'));
    server.on = (x) => ['ada', 'eve'].includes(userOf(x)) && x.status(401);
    for (const user of ['eve', 'ada'])
      expect(await failure(mcp.callTool('t', {}, as(user)))).to.include({
        code: 'unauthorized',
        ran: 'no',
      });
    await mcp.callTool('t', {}, as('bob'));
    expect(mcp.status().s.state).to.equal('ready');
  });

  it('says that a call did not run if its session could not be opened', async () => {
    const on = (x) => userOf(x) === 'ada' && x.status(500);
    const { mcp } = await reach({ on }, { headers });
    const error = await failure(mcp.callTool('t', {}, as('ada')));
    expect(error).to.include({ code: 'connect', ran: 'no' });
  });

  it("has its user's progress, cancellations and tasks", async () => {
    const capabilities = { tools: {}, tasks: { requests: { tools: { call: {} } } } };
    const inputSchema = { type: 'object' };
    const tools = [
      { name: 't', inputSchema },
      { name: 'task', inputSchema, execution: { taskSupport: 'required' } },
    ];
    const task = { taskId: 'k', status: 'working' };
    const on = (x) => {
      if (x.method?.startsWith('tasks/')) return x.result(task);
      if (x.method !== 'tools/call') return false;
      if (x.body.params.task) return x.result({ task });
      const params = { progressToken: x.body.params._meta.progressToken, progress: 1 };
      return x.stream() && x.event({ method: 'notifications/progress', params });
    };
    const { server, mcp } = await reach({ capabilities, tools, on }, { headers });
    for (const name of ['t', 'task']) {
      const stop = new AbortController();
      const options = { ...as('ada'), signal: stop.signal, onProgress: () => stop.abort() };
      expect((await failure(mcp.callTool(name, {}, options))).code).to.equal('aborted');
    }
    const ends = () => [...server.of('notifications/cancelled'), ...server.of('tasks/cancel')];
    await until(() => ends().length === 2);
    expect(ends().map(sessionOf)).to.deep.equal(['s2', 's2']);
    expect(usersBySession(server)).to.deep.equal(['service', 'ada']);
  });

  it('tells the handler whose question it is, also on the standing stream', async () => {
    const streams = {};
    const calls = {};
    const requestedSchema = { type: 'object', properties: {} };
    const on = (x) => {
      const user = userOf(x);
      if (x.method === 'GET') return (streams[user] = x).stream();
      if (x.body.result) calls[user].result(text(x.body.result.content.to));
      if (x.method !== 'tools/call') return false;
      calls[user] = x;
      const question = {
        id: 1,
        method: 'elicitation/create',
        params: { message: '', requestedSchema },
      };
      return until(() => streams[user]).then(() => streams[user].event(question));
    };
    const handler = onElicitation((_params, _connection, { call }) => ({
      action: 'accept',
      content: { to: call.context.exchange.user },
    }));
    const { mcp } = await reach({ on }, { headers, handlers: [handler] });
    const answers = await Promise.all(['ada', 'bob'].map((user) => sessionFor(mcp, as(user))));
    expect(answers).to.deep.equal(['ada', 'bob']);
  });
});
