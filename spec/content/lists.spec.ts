import { expect } from 'chai';
import { BehaviorSubject, firstValueFrom, map, NEVER, Subject, take, timer, switchMap } from 'rxjs';
import { createAsyncClient, createSyncClient } from 'rxmcp';
import { createContent } from 'rxmcp/content';
import { fakeServer } from 'rxmcp/testing';
import { TestScheduler } from 'rxjs/testing';
import { names, record } from '../features/support.js';

const docs = () => fakeServer({ resources: { 'file:///a.md': 'A', 'file:///b.md': 'B' } });
const team = () =>
  fakeServer({
    resources: { 'file:///a.md': 'ours' },
    prompts: { greet: ({ who }) => `Hi ${who}` },
  });
const contentOf = (connections, options?) =>
  createContent(createSyncClient({ connections }), options);
const failure = (promise) =>
  promise.then(
    () => expect.fail('It did not fail.'),
    (error) => error,
  );
const marbles = (run) =>
  new TestScheduler((actual, expected) => expect(actual).to.deep.equal(expected)).run(run);

describe('the names of content', () => {
  it('have the connection in them, and lead to that server', async () => {
    const content = contentOf({ docs: docs(), team: team() });
    const resources = await content.resources();
    expect(names(resources)).to.eql([
      'docs+file:///a.md',
      'docs+file:///b.md',
      'team+file:///a.md',
    ]);
    expect(resources[2].connection.name).to.equal('team');
    expect(resources[2].definition.uri).to.equal('file:///a.md');
    expect(await content.readResource('team+file:///a.md')).to.eql({
      contents: [{ uri: 'team+file:///a.md', text: 'ours' }],
    });
    expect(names(await content.prompts())).to.eql(['team_greet']);
    const { messages } = await content.getPrompt('team_greet', { who: 'Ann' });
    expect(messages[0].content.text).to.equal('Hi Ann');
  });

  it('are URIs that survive parsing, whatever the connection is called', async () => {
    const called = ['my_docs', 'my-docs', 'my.docs', 'My Docs', 'MY DOCS', '1', '文档', 'a+b', 'a'];
    const serving = (text) => [text, fakeServer({ resources: { 'file:///a.md': text } })];
    const content = contentOf(Object.fromEntries(called.map(serving)));
    const resources = await content.resources();
    expect(resources).to.have.length(called.length);
    for (const { name, connection } of resources) {
      expect(new URL(name).href).to.equal(name);
      expect((await content.readResource(name)).contents[0].text).to.equal(connection.name);
    }
    expect((await content.readResource('my_docs+file:///a.md')).contents[0].text).to.equal(
      'my_docs',
    );
  });

  it('can be left out where exactly one server lists the URI or prompt', async () => {
    const content = contentOf({ docs: docs(), team: team() });
    expect((await content.readResource('file:///b.md')).contents[0].text).to.equal('B');
    expect((await content.getPrompt('greet')).messages).to.have.length(1);
    const twice = await failure(content.readResource('file:///a.md'));
    expect(twice.code).to.equal('invalid-arguments');
    expect(twice.message).to.include('"docs+file:///a.md" or "team+file:///a.md"');
    expect((await failure(content.readResource('file:///c.md'))).message).to.include('No server');
  });

  it('set apart two prompts that would share one, in either order', async () => {
    const a = () => fakeServer({ prompts: { b_c: 'of a', b_d: 'alone' } });
    const a_b = () => fakeServer({ prompts: { c: 'of a_b' } });
    const content = contentOf({ a: a(), a_b: a_b() });
    const listed = names(await content.prompts());
    expect(listed).to.have.members(names(await contentOf({ a_b: a_b(), a: a() }).prompts()));
    const texts = listed.map(
      async (name) => (await content.getPrompt(name)).messages[0].content.text,
    );
    expect(await Promise.all(texts)).to.eql(['of a', 'alone', 'of a_b']);
    expect((await failure(content.getPrompt('a_b_c'))).message).to.include(listed[2]);
  });
});

describe('the lists of content', () => {
  it('wait for a slow server for startupWaitMs, once, and take it in later', () =>
    marbles(({ expectObservable }) => {
      const slow = fakeServer({ resources: { 'x:1': '' }, connect: timer(50) });
      const mcp = createAsyncClient({ connections: { slow, docs: docs() }, startupWaitMs: 10 });
      const counts$ = createContent(mcp).resources$.pipe(map(({ length }) => length));
      expectObservable(counts$, '^ 59ms !').toBe('10ms a 39ms b', { a: 2, b: 3 });
      expectObservable(
        timer(20).pipe(
          switchMap(() => counts$),
          take(1),
        ),
      ).toBe('20ms (a|)', { a: 2 });
    }));

  it('follow the servers and the connections, and complete on close', async () => {
    const resources = new BehaviorSubject({ 'x:1': '' });
    const live = fakeServer({ resources });
    const connections = new Subject();
    const mcp = createAsyncClient({ connections });
    const content = createContent(mcp);
    const { values } = record(content.resources$);
    const ended = content.resources$.forEach(() => 0);
    expect(values).to.eql([]);
    connections.next({ live });
    const [first] = await firstValueFrom(content.resources$);
    resources.next({ 'x:1': '', 'x:2': '' });
    const added = docs();
    connections.next({ live, docs: added });
    await firstValueFrom(content.resources$);
    expect(values.at(-1)[0]).to.equal(first);
    connections.next({ docs: added });
    await mcp.close();
    await ended;
    expect(values.map(({ length }) => length)).to.eql([1, 2, 4, 2]);
  });

  it('outlast a connection that goes while its coming is being reported', async () => {
    const kept = docs();
    const connections = new BehaviorSubject({ kept });
    const mcp = createAsyncClient({ connections });
    mcp.status$.subscribe(({ brief }) => brief && connections.next({ kept }));
    const { values, errors } = record(createContent(mcp).resources$);
    connections.next({ kept, brief: team() });
    await mcp.close();
    expect([values.at(-1).length, errors]).to.eql([2, []]);
  });

  it('leave out a server that is down, whose resources fail with its error', async () => {
    const connect = () => {
      throw new Error('out of order');
    };
    const down = fakeServer({ resources: {}, connect, reconnect: false });
    const content = contentOf({ down, docs: docs() });
    expect(await content.resources()).to.have.length(2);
    expect((await failure(content.readResource('down+x:1'))).message).to.include('out of order');
  });

  it('do not hold up a request to another server, which heeds its deadline and signal', async () => {
    const mcp = createSyncClient({
      connections: { slow: fakeServer({ connect: NEVER }), docs: docs() },
    });
    const content = createContent(mcp);
    expect((await content.readResource('docs+file:///a.md')).contents).to.have.length(1);
    expect(await failure(content.readResource('slow+x:1', { timeoutMs: 1 }))).to.include({
      code: 'timeout',
      connection: 'slow',
      message: 'Connection "slow" was not ready within 1 ms.',
    });
    const signal = AbortSignal.timeout(1);
    expect((await failure(content.getPrompt('slow_a', {}, { signal }))).code).to.equal('aborted');
    await mcp.close();
    expect((await failure(content.readResource('docs+file:///a.md'))).code).to.equal('closed');
  });
});

describe('createContent', () => {
  it('names a mistake in its arguments', () => {
    const mcp = createAsyncClient();
    expect(() => createContent(mcp.view())).to.throw('takes a client');
    expect(() => createContent(mcp, { allow: ['docs'] })).to.throw('allow: expected a function');
    expect(() => createContent(mcp, { filter: () => true })).to.throw('no such option');
  });
});
