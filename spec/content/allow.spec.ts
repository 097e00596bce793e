import { completable, McpServer, ResourceTemplate } from '@modelcontextprotocol/server';
import { expect } from 'chai';
import { resultText, withTools } from 'rxmcp';
import { createContent } from 'rxmcp/content';
import { fakeServer } from 'rxmcp/testing';
import { z } from 'zod';
import { names } from '../features/support.js';
import { cleanUp, failure, jsonOf, open } from '../support/servers.js';
import { answer, host } from './hosting.js';

const LISTED = ['file:///public/a.md', 'file:///public/my%20b.md', 'file:///secret/key'];
const part = (uri) => ({ uri: String(uri), text: `in ${uri}` });
const read = (uri) => ({ contents: [part(uri)] });

function build() {
  const server = new McpServer({ name: 'docs', version: '1' });
  for (const uri of LISTED) server.registerResource(uri, uri, {}, read);
  server.registerResource('all', 'folder:///', {}, () => ({ contents: LISTED.map(part) }));
  const template = (text, complete?) =>
    server.registerResource(
      text,
      new ResourceTemplate(text, { list: undefined, complete }),
      {},
      read,
    );
  template('file:///{+path}', { path: () => ['public/a.md', 'secret/key'] });
  template('db://admin/{id}', { id: () => ['root'] });
  template('db://{table}/{id}');
  const messages = LISTED.map((uri) => ({
    role: 'user',
    content: { type: 'resource', resource: part(uri) },
  }));
  const argsSchema = z.object({ who: completable(z.string(), () => ['Ann']) });
  for (const name of ['review', 'fire'])
    server.registerPrompt(name, { argsSchema }, () => ({ messages }));
  return server;
}

const noSecrets = (_, { uri, name }) =>
  !uri?.startsWith('file:///secret/') && uri !== 'db://admin/{id}' && name !== 'fire';

async function setUp(allow, guard?) {
  const server = await host(build, guard);
  const mcp = open({ connections: { docs: { url: server.url } } });
  return { ...server, mcp, content: createContent(mcp, { allow }) };
}
const codeOf = async (promise) => (await failure(promise)).code;
const completing = (ref, name) => ({ ref, argument: { name, value: '' } });
const template = (uri) => ({ type: 'ref/resource', uri });

describe('allow', () => {
  afterEach(cleanUp);

  it('hides what it refuses from the lists', async () => {
    const { content } = await setUp(noSecrets);
    expect(names(await content.resources())).to.eql(
      [...LISTED.slice(0, 2), 'folder:///'].map((uri) => `docs+${uri}`),
    );
    expect(names(await content.resourceTemplates())).to.eql([
      'docs+file:///{+path}',
      'docs+db://{table}/{id}',
    ]);
    expect(names(await content.prompts())).to.eql(['docs_review']);
  });

  it('keeps a request from the server, in any spelling', async () => {
    const { content, sent } = await setUp(noSecrets);
    const spellings = [
      'secret/key',
      'secret/unlisted',
      'public/../secret/key',
      '%73ecret/key',
      'public/..%2Fsecret/x',
      '/secret/x',
    ];
    for (const path of spellings)
      expect(await codeOf(content.readResource(`docs+file:///${path}`)), path).to.equal('denied');
    expect(await codeOf(content.readResource('docs+FILE:///secret/key'))).to.equal('denied');
    expect(await codeOf(content.watchResource('docs+file:///secret/key', () => 0))).to.equal(
      'denied',
    );
    expect(await codeOf(content.readResource('file:///secret/key'))).to.equal('denied');
    expect(await codeOf(content.getPrompt('docs_fire', { who: 'Ann' }))).to.equal('denied');
    expect(await codeOf(content.getPrompt('fire', { who: 'Ann' }))).to.equal('invalid-arguments');
    expect([...sent('resources/read'), ...sent('prompts/get')]).to.eql([]);
    for (const uri of [LISTED[1], 'file:///public/un%20listed', 'db://users/1'])
      expect((await content.readResource(`docs+${uri}`)).contents[0].text).to.equal(`in ${uri}`);
  });

  it('refuses what comes from a refused template, unless it is listed', async () => {
    const { content } = await setUp(
      (_, { uri }) => !['db://admin/{id}', 'file:///{+path}'].includes(uri),
    );
    expect((await failure(content.readResource('docs+db://admin/1'))).message).to.include(
      'its template',
    );
    expect(await codeOf(content.readResource('docs+file:///public/c.md'))).to.equal('denied');
    expect((await content.readResource('docs+file:///public/a.md')).contents).to.have.length(1);
  });

  it('reads nothing while the templates cannot be fetched', async () => {
    const error = { code: -32603, message: 'Busy' };
    const guard = (body, response) =>
      body?.method === 'resources/templates/list' && answer(body, response, { error });
    const { content } = await setUp(noSecrets, guard);
    expect((await failure(content.readResource('docs+db://admin/1'))).message).to.include('Busy');
  });

  it("takes refused resources out of a folder's contents and a prompt", async () => {
    const { content } = await setUp(noSecrets);
    const shown = LISTED.slice(0, 2).map((uri) => `docs+${uri}`);
    expect((await content.readResource('folder:///')).contents.map(({ uri }) => uri)).to.eql(shown);
    const { messages } = await content.getPrompt('docs_review', { who: 'Ann' });
    expect(messages.map(({ content }) => content.resource.uri)).to.eql(shown);
  });

  it('governs completion', async () => {
    const { complete } = (await setUp(noSecrets)).content;
    const prompt = (name) => completing({ type: 'ref/prompt', name }, 'who');
    expect((await complete(prompt('docs_review'))).completion.values).to.eql(['Ann']);
    expect(await codeOf(complete(prompt('docs_fire')))).to.equal('denied');
    expect(await codeOf(complete(completing(template('docs+db://admin/{id}'), 'id')))).to.equal(
      'denied',
    );
    const { completion } = await complete(completing(template('docs+file:///{+path}'), 'path'));
    expect([completion.values, completion.total]).to.eql([['public/a.md'], undefined]);
  });

  it('is not needed for any of that, and then costs no request', async () => {
    const { content, sent } = await setUp(undefined);
    expect((await content.readResource('docs+db://admin/1')).contents).to.have.length(1);
    const { completion } = await content.complete(
      completing(template('docs+file:///{+path}'), 'path'),
    );
    expect(completion.values).to.have.length(2);
    expect([...sent('resources/list'), ...sent('resources/templates/list')]).to.eql([]);
  });
});

describe('the tools for resources', () => {
  afterEach(cleanUp);

  it('list in pages, search, and read only what is allowed', async () => {
    const resources = Object.fromEntries(
      Array.from({ length: 61 }, (_, n) => [`note:///${n}`, `text ${n}`]),
    );
    const mcp = open({ connections: { notes: fakeServer({ resources }) } });
    const { tools } = createContent(mcp, { allow: (_, { uri }) => uri !== 'note:///60' });
    const { callTool } = mcp.view(withTools(...tools));
    const first = jsonOf(await callTool('list_resources'));
    expect([first.resources.length, first.total, first.nextOffset]).to.eql([50, 60, 50]);
    const rest = jsonOf(
      await callTool('list_resources', { offset: first.nextOffset, query: null }),
    );
    expect([rest.resources.length, rest.nextOffset]).to.eql([10, undefined]);
    const [{ uri }] = jsonOf(await callTool('list_resources', { query: 'NOTES 59' })).resources;
    expect(resultText(await callTool('read_resource', { uri }))).to.equal('text 59');
    expect((await callTool('read_resource', { uri: 'notes+note:///60' })).isError).to.equal(true);
    expect(resultText(await callTool('read_resource', {}))).to.include('must be a string');
  });
});
