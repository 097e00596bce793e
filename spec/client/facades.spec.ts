import { expect } from 'chai';
import { BehaviorSubject, lastValueFrom, NEVER, of, throwError } from 'rxjs';
import { createClient, filterTools, noPrefix, resultText } from '../../src/index.js';
import { fakeServer, textResult } from '../../src/testing/index.js';
import { cleanUp, failure, open } from '../support/servers.js';
import { CALL } from '../support/virtual.js';

const tools = {
  echo: {
    description: 'Echoes',
    run: (args, meta) => of(CALL.p, textResult(JSON.stringify([args, meta.user]))),
  },
  bad: () =>
    of({ type: 'result', result: { ...textResult('no such file').result, isError: true } }),
};

describe('the sync facade', () => {
  afterEach(cleanUp);

  it('lists and calls through promises, with progress', async () => {
    const mcp = open({ connections: { s: fakeServer({ tools }) } });
    const [echo] = await mcp.tools();
    const heard = [];
    const options = { context: { user: 7 }, onProgress: ({ progress }) => heard.push(progress) };
    expect(resultText(await echo.call({ a: 1 }, options))).to.equal('[{"a":1},7]');
    expect(resultText(await mcp.callTool('echo', { a: 2 }, options))).to.equal('[{"a":2},7]');
    expect(heard).to.deep.equal([1, 1]);
    expect(echo).to.not.have.property('invoke');
    expect((await mcp.tools())[0]).to.equal(echo);
    expect(await mcp.view(filterTools(() => false)).tools()).to.deep.equal([]);
  });

  it('watches a resource until the signal aborts', async () => {
    const resources = new BehaviorSubject({ 'x:1': 'a' });
    const controller = new AbortController();
    const texts = [];
    const handle = open({ connections: { s: fakeServer({ resources }) } }).connection('s');
    const watching = handle.watchResource(
      'x:1',
      ({ contents }) => texts.push(contents[0].text),
      controller,
    );
    resources.next({ 'x:1': 'b' });
    controller.abort();
    resources.next({ 'x:1': 'c' });
    await watching;
    expect(texts).to.deep.equal(['a', 'b']);
  });

  it('has ready() fail fast, with the cause', async () => {
    const down = fakeServer({ connect: throwError(() => new Error('refused')) });
    const error = await failure(
      open({ connections: { slow: fakeServer({ connect: NEVER }), down } }).ready(),
    );
    expect(error).to.include({ code: 'connect', connection: 'down' });
    const clashing = {
      connections: { a: fakeServer({ tools }), b: fakeServer({ tools }) },
      prefixGenerator: noPrefix(),
    };
    expect(await failure(open(clashing).ready())).to.include({ code: 'duplicate-tool' });
    expect(await failure(open({ connections: of({ s: {} }) }).ready())).to.include({
      code: 'config',
    });
  });

  it('closes once, also by asyncDispose, and fails what was waiting', async () => {
    const mcp = open({ connections: { s: fakeServer({ connect: NEVER }) } });
    const waiting = [
      mcp.ready(),
      mcp.tools(),
      mcp.connection('s').prompts(),
      mcp.connection('s').getPrompt('p'),
    ].map(failure);
    expect(mcp[Symbol.asyncDispose]()).to.equal(mcp.close());
    expect((await Promise.all(waiting)).map(({ code }) => code)).to.deep.equal(
      Array(4).fill('closed'),
    );
    expect(mcp.status().s.state).to.equal('closed');
  });

  it('is what createClient gives, unless type is ASYNC', () => {
    expect([undefined, 'SYNC', 'ASYNC'].map((type) => createClient({ type }).type)).to.deep.equal([
      'SYNC',
      'SYNC',
      'ASYNC',
    ]);
  });
});

describe('toolCallbackProvider', () => {
  afterEach(cleanUp);

  it('gives definitions, and text for a model, on both facades', async () => {
    const mcp = open({ connections: { s: fakeServer({ tools }) } });
    const [echo, bad] = await mcp.toolCallbackProvider.getToolCallbacks();
    expect(echo.definition).to.deep.equal({
      name: 'echo',
      description: 'Echoes',
      inputSchema: { type: 'object', properties: {} },
    });
    for (const blank of ['', ' ', 'null', null, undefined])
      expect(await echo.call(blank, { user: 1 })).to.equal('[{},1]');
    for (const wrong of ['{', '[]', '1'])
      expect(await failure(echo.call(wrong))).to.include({ code: 'invalid-arguments' });
    expect(await failure(bad.call('{}'))).to.include({
      code: 'tool-error',
      message: 'no such file',
    });
    const [asyncEcho] = await lastValueFrom(mcp.async.toolCallbackProvider.getToolCallbacks());
    expect(await lastValueFrom(asyncEcho.call('{"a":1}'))).to.equal('[{"a":1},null]');
  });

  it("follows a view's present catalog", async () => {
    const lists = new BehaviorSubject({ a: {}, hidden: {} });
    const view = open({ connections: { s: fakeServer({ tools: lists }) } }).view(
      filterTools((_, { name }) => name !== 'hidden'),
    );
    const [a] = await view.toolCallbackProvider.getToolCallbacks();
    lists.next({ b: {}, hidden: {} });
    expect(
      (await view.toolCallbackProvider.getToolCallbacks()).map(({ definition }) => definition.name),
    ).to.deep.equal(['b']);
    expect(await failure(a.call())).to.include({ code: 'unknown-tool' });
  });

  it('is absent with toolCallbacks: false', () => {
    const mcp = open({ toolCallbacks: false });
    for (const source of [mcp, mcp.async, mcp.view()])
      expect(source).to.not.have.property('toolCallbackProvider');
  });
});

describe('resultText', () => {
  it('prefers text to the structured value, and names other content', () => {
    const image = { type: 'image', data: '', mimeType: 'image/png' };
    const structuredContent = { n: 1 };
    expect(resultText({ content: [], structuredContent })).to.equal('{"n":1}');
    expect(
      resultText({ content: [{ type: 'text', text: 'short' }, image], structuredContent }),
    ).to.equal('short\n[image: image/png]');
  });
});
