// Changes each field of each result in turn, and looks for a change that only the SDK takes.
import { expect } from 'chai';
import { cleanUp } from '../support/servers.js';
import { clients, visit } from './compare.js';
import { DISCOVERY, HANDSHAKE, SERVER_INFO } from './peer.js';

const VALUES = [undefined, null, '', 'odd', 0, 1.5, true, [], {}];

/**
 * The tools that rxmcp leaves out on purpose, as docs/from-the-sdk.md says. The SDK refuses the
 * malformed ones too, but only in the legacy era.
 */
const isKnown = (note: string, modern: boolean) =>
  note === '.tools.0.name = ""' ||
  (modern &&
    /^\.tools\.0\.(inputSchema\.(properties|required(\.0)?)|execution(\.taskSupport)?) = /.test(
      note,
    ));

const _meta = { 'example.com/a': 1 };
const icons = [{ src: 'data:,', mimeType: 'image/png', sizes: ['any'], theme: 'dark' }];
const annotations = { audience: ['user'], priority: 1, lastModified: '2031-04-09T08:15:30Z' };
const named = { name: 'stock', title: 'Stock', description: 'Counts', _meta };
const uri = 'depot://a';
const capabilities = {
  tools: { listChanged: false },
  resources: { subscribe: false },
  prompts: {},
  completions: {},
  logging: {},
  experimental: { a: {} },
  extensions: { 'example.com/a': {} },
};
const schema = { type: 'object', properties: { count: { type: 'number' } }, required: ['count'] };
const content = [
  { type: 'text', text: 'seven', annotations, _meta },
  { type: 'image', data: 'AA==', mimeType: 'image/png' },
  { type: 'resource_link', uri, name: 'a', size: 1 },
  { type: 'resource', resource: { uri, text: 'a', mimeType: 'text/plain' } },
];
const hints = { title: 'Stock', readOnlyHint: true };
const execution = { taskSupport: 'forbidden' };
const tool = {
  ...named,
  icons,
  inputSchema: schema,
  outputSchema: schema,
  annotations: hints,
  execution,
};

const count = (list) => list.length;
const callTool = async (client) => {
  const [{ name }] = await client.tools();
  return count((await client.callTool(name, { count: 1 })).content);
};
const completion = { ref: { type: 'ref/prompt', name: 'a' }, argument: { name: 'a', value: '' } };

/** For each method: a result with its optional fields, and a visit that counts what it gets from it. */
const METHODS = {
  initialize: [
    { ...HANDSHAKE, capabilities, serverInfo: { ...SERVER_INFO, title: 'A' }, instructions: 'Hi' },
    callTool,
  ],
  'server/discover': [{ ...DISCOVERY, capabilities, instructions: 'Hi' }, callTool],
  'tools/list': [{ tools: [tool], _meta }, callTool],
  'tools/call': [{ content, structuredContent: { count: 7 }, isError: false, _meta }, callTool],
  'resources/list': [
    { resources: [{ ...named, uri, mimeType: 'text/plain', size: 1, annotations }] },
    (client) => client.resources().then(count),
  ],
  'resources/templates/list': [
    { resourceTemplates: [{ ...named, uriTemplate: 'depot://{a}' }] },
    (client) => client.resourceTemplates().then(count),
  ],
  'resources/read': [
    { contents: [{ uri, blob: 'AA==', mimeType: 'image/png', _meta }] },
    async (client) => count((await client.readResource(uri)).contents),
  ],
  'prompts/list': [
    { prompts: [{ ...named, arguments: [{ name: 'a', description: 'A', required: true }] }] },
    (client) => client.prompts().then(count),
  ],
  'prompts/get': [
    { description: 'A', messages: [{ role: 'user', content: { type: 'text', text: 'Hi' } }] },
    async (client) => count((await client.getPrompt('stock')).messages),
  ],
  'completion/complete': [
    { completion: { values: ['a'], total: 1, hasMore: false } },
    async (client) => count((await client.complete(completion)).completion.values),
  ],
};
const results = Object.fromEntries(Object.entries(METHODS).map(([name, [it]]) => [name, it]));

/** Each copy of a value in which one field is different, with a note of which. */
function* variants(value, path = '') {
  if (typeof value !== 'object') return;
  for (const [key, field] of Object.entries(value)) {
    const put = (next) =>
      Array.isArray(value) ? value.with(Number(key), next) : { ...value, [key]: next };
    for (const next of VALUES) yield [`${path}.${key} = ${JSON.stringify(next)}`, put(next)];
    for (const [note, next] of variants(field, `${path}.${key}`)) yield [note, put(next)];
  }
}

for (const modern of [false, true]) {
  describe(`one odd field in a ${modern ? 'modern' : 'legacy'} result`, () => {
    const unknown = modern ? 'initialize' : 'server/discover';
    const script = { modern, results: { ...results, [unknown]: undefined }, timeout: 250 };
    const envelope = modern ? { resultType: 'complete', ttlMs: 0, cacheScope: 'private' } : {};

    for (const [method, [usual, look]] of Object.entries(METHODS)) {
      if (method === unknown) continue;

      it(`of ${method} is no more trouble to rxmcp than to the SDK`, async function () {
        this.timeout(600_000);
        const differences = [];
        let compared = 0;
        for (const [note, result] of variants({ ...envelope, ...usual })) {
          const rewrite = (reply, request) =>
            request.method === method ? { ...reply, result } : reply;
          const run = (connect) => visit(connect, 'memory', { ...script, rewrite, visit: look });
          const theirs = await run(clients.sdk).catch(() => undefined);
          if (theirs) {
            compared++;
            const ours = await run(clients.rxmcp).catch((error) => ({ seen: error.message }));
            if (!(ours.seen >= theirs.seen) && !isKnown(note, modern))
              differences.push(`${note}: ${ours.seen}`);
          }
          await cleanUp();
        }
        expect(compared).to.be.above(5);
        expect(differences).to.eql([]);
      });
    }
  });
}
