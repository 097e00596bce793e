import { expect } from 'chai';
import fc from 'fast-check';
import { lastValueFrom, of, toArray } from 'rxjs';
import { createChatClient } from '../../src/chat/index.js';
import { parseExact, stringifyExact } from '../../src/data/json.js';
import { askCaller, durableCalls } from '../../src/durable/index.js';
import {
  createAsyncClient,
  requireApproval,
  resultText,
  validateArguments,
} from '../../src/index.js';
import { fakeServer, scriptedModel } from '../../src/testing/index.js';
import { onCall, reach, tool } from '../support/scripted.js';
import { cleanUp, failure } from '../support/servers.js';
import { now, outcome } from '../support/virtual.js';

const ID = 1234567890123456789n;
const raw = (x, result) =>
  x.status(200, `{"jsonrpc":"2.0","id":${x.body.id},"result":${result}}`, {
    'content-type': 'application/json',
  });

describe('an integer past 2^53', () => {
  afterEach(cleanUp);

  it('survives JSON in any place, beside any text', () => {
    const leaf = fc.oneof(
      fc.bigInt({ min: 2n ** 53n, max: 2n ** 80n }).chain((n) => fc.constantFrom(n, -n)),
      fc.maxSafeInteger(),
      fc.constantFrom(
        '1234567890123456789',
        '1234567890123456789n',
        '"9007199254740993"',
        '\\',
        0.1234567890123456,
        null,
      ),
      fc.string(),
    );
    const key = fc.oneof(fc.string(), fc.constantFrom('1234567890123456789n', 'constructor'));
    const { data } = fc.letrec((tie) => ({
      data: fc.oneof(
        { maxDepth: 3 },
        leaf,
        fc.array(tie('data')),
        fc.dictionary(key, tie('data'), { noNullPrototype: true }),
      ),
    }));
    fc.assert(
      fc.property(
        data,
        (value) => void expect(parseExact(stringifyExact([value]))).to.deep.equal([value]),
      ),
      { seed: 3, numRuns: 300 },
    );
  });

  it('is a bigint in structured content, which fits its schema, and nowhere else', async () => {
    const ids = {
      type: 'array',
      uniqueItems: true,
      items: { type: 'integer', minimum: 0, maximum: 2 ** 63 },
    };
    const tools = [tool('t', { outputSchema: { type: 'object', properties: { ids } } })];
    const on = onCall((x) =>
      raw(x, `{"content":[],"_meta":{"n":${ID}},"structuredContent":{"ids":[${ID},${ID + 1n},7]}}`),
    );
    const result = await (await reach({ tools, on })).mcp.callTool('t');
    expect(result.structuredContent).to.deep.equal({ ids: [ID, ID + 1n, 7] });
    expect(result._meta.n).to.be.a('number');
    expect(resultText(result)).to.equal(`{"ids":[${ID},${ID + 1n},7]}`);
  });

  it('keeps its digits beside a text of many megabytes', async () => {
    const long = 'a'.repeat(20_000_000);
    const on = onCall((x) =>
      raw(x, `{"content":[{"type":"text","text":"${long}"}],"structuredContent":{"id":${ID}}}`),
    );
    expect((await (await reach({ on })).mcp.callTool('t')).structuredContent).to.deep.equal({
      id: ID,
    });
  });

  it("goes out with its digits, from code and from a model's text", async () => {
    const bodies = [];
    const spy = (url, init) => (bodies.push(String(init.body)), fetch(url, init));
    const inputSchema = { type: 'object', properties: { id: { type: 'integer', multipleOf: 3 } } };
    const { mcp } = await reach(
      { tools: [tool('t', { inputSchema })] },
      { fetch: spy },
      { operators: [validateArguments()] },
    );
    await mcp.callTool('t', { id: ID });
    await (await mcp.toolCallbackProvider.getToolCallbacks())[0].call(`{"id":${ID}}`);
    expect(bodies.filter((body) => body.includes(`"arguments":{"id":${ID}}`))).to.have.length(2);
    expect((await failure(mcp.callTool('t', { id: ID + 1n }))).message).to.include(
      'not a multiple of 3',
    );
  });

  it("is a string in a chat's events, which stay plain JSON", async () => {
    const t = () => of({ type: 'result', result: { content: [], structuredContent: { id: ID } } });
    const mcp = createAsyncClient({ connections: { s: fakeServer({ tools: { t } }) } });
    const eventsWith = async (tools) => {
      const model = scriptedModel([{ tool: 't', args: `{"id":${ID}}` }, 'ok']);
      const events$ = createChatClient({ model, tools }).stream('?').pipe(toArray());
      return JSON.parse(JSON.stringify(await lastValueFrom(events$)));
    };
    const [, { text, result }] = await eventsWith(mcp);
    expect(text).to.equal(`{"id":${ID}}`);
    expect(result.structuredContent).to.deep.equal({ id: `${ID}` });

    const asking = mcp.view(requireApproval(askCaller));
    const paused = await eventsWith(durableCalls(asking, { storage: new Map(), key: 'k' }));
    expect(paused.at(-1).waiting[0].args).to.deep.equal({ id: `${ID}` });
    await mcp.close();
  });
});

describe('an argument that JSON would change', () => {
  const inputSchema = {
    type: 'object',
    properties: {
      id: { $ref: '#/$defs/id' },
      ids: { items: { anyOf: [{ type: 'integer' }, { type: 'null' }] } },
      size: { type: 'number' },
    },
    $defs: { id: { type: 'integer' } },
  };
  const call = (args) =>
    now(
      outcome(
        createAsyncClient({
          connections: { s: fakeServer({ tools: { t: { inputSchema } } }) },
        }).callTool('t', args),
      ),
    );
  const circle = { list: [] };
  circle.list.push(circle);

  it('is refused', () => {
    const values = [
      NaN,
      -Infinity,
      new Map(),
      new Set(),
      [undefined],
      () => 1,
      new Date(NaN),
      new Uint8Array(1),
      circle,
    ];
    for (const args of [
      ...values.map((value) => ({ deep: [{ value }] })),
      { id: 2 ** 60 },
      { ids: [1, -(2 ** 60)] },
    ])
      expect(call(args)).to.equal('!invalid-arguments');
  });

  it('is not one that is left out, a date, or a large number where any number will do', () => {
    expect(
      call({ none: undefined, at: new Date(0), size: 1e30, id: 2 ** 53 - 1, other: 2 ** 60 }),
    ).to.equal('t');
  });
});
