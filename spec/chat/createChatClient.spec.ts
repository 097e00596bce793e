import { expect } from 'chai';
import fc from 'fast-check';
import { NEVER, of, startWith, throwError } from 'rxjs';
import { createAsyncClient, createSyncClient, filterTools, requireApproval } from 'rxmcp';
import { createChatClient } from 'rxmcp/chat';
import { fakeServer, scriptedModel, textResult } from 'rxmcp/testing';
import { collect, failure } from './support.js';

const png = { data: 'aW1n', mimeType: 'image/png' };
const gives = (result) => () => of({ type: 'result', result });

describe('createChatClient', () => {
  const clients = [];
  afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));

  function setUp(
    replies,
    { tools = {}, operators = [], create = createAsyncClient, ...settings } = {},
  ) {
    const received = [];
    const echo = (args, meta) => (
      received.push({ args, meta }),
      of(textResult(JSON.stringify(args)))
    );
    const mcp = create({
      connections: { server: fakeServer({ tools: { echo, ...tools } }) },
      operators,
    });
    clients.push(mcp);
    const model = scriptedModel(replies);
    const told = () => model.requests.at(-1).messages.at(-1);
    return {
      mcp,
      model,
      received,
      told,
      chat: createChatClient({ model, tools: mcp, ...settings }),
    };
  }

  describe('conversation', () => {
    for (const create of [createAsyncClient, createSyncClient]) {
      it(`answers with the whole conversation, on ${create.name}`, async () => {
        const { chat } = setUp([{ tool: 'echo', args: { n: 1 }, id: 'a' }, 'One.'], { create });

        expect(await chat.call('Count', { system: 'Be brief.' })).to.eql({
          type: 'answer',
          text: 'One.',
          messages: [
            { role: 'user', content: 'Count' },
            {
              role: 'assistant',
              content: '',
              toolCalls: [{ id: 'a', name: 'echo', arguments: '{"n":1}' }],
            },
            { role: 'tool', callId: 'a', name: 'echo', content: '{"n":1}' },
            { role: 'assistant', content: 'One.' },
          ],
        });
      });
    }

    it('goes on from stored messages, with one system message at the front', async () => {
      const { chat, model } = setUp([{ tool: 'echo' }, 'One.', 'Two.'], { system: 'Be brief.' });
      const { messages } = JSON.parse(JSON.stringify(await chat.call('Count')));

      await chat.call('More', { messages: [...messages, { role: 'system', content: 'Be kind.' }] });

      expect(model.requests[2].messages).to.eql([
        { role: 'system', content: 'Be brief.\n\nBe kind.' },
        ...messages,
        { role: 'user', content: 'More' },
      ]);
    });

    it('adds no message for an empty prompt, and sends no empty reply back', async () => {
      const { chat, model } = setUp([[], 'Hello.']);
      const { messages } = await chat.call('Hi');

      await chat.call('', { messages });

      expect(model.requests[1].messages).to.eql([{ role: 'user', content: 'Hi' }]);
    });

    it('says when the answer was cut off, and does not run a call cut off before its arguments', async () => {
      const cutOff = { type: 'finish', truncated: true };
      const { chat, received } = setUp([['Once upon', { tool: 'echo', args: '' }, cutOff]]);

      expect(await chat.call('Tell')).to.include({ text: 'Once upon', truncated: true });
      expect(received).to.eql([]);
    });

    it('tells the model to answer after maxRounds', async () => {
      const { chat, model } = setUp([{ tool: 'echo' }, { tool: 'echo' }, 'Enough.'], {
        maxRounds: 2,
      });

      expect((await chat.call('Go')).text).to.equal('Enough.');
      expect(model.requests.map((request) => request.toolChoice)).to.eql([
        undefined,
        undefined,
        'none',
      ]);
    });

    it('fails, and runs nothing more, when the model goes on calling', async () => {
      const { chat, received } = setUp(Array(20).fill({ tool: 'echo' }));

      const error = await failure(chat.call('Go'));

      expect(error.code).to.equal('model');
      expect(error.message).to.include('maxRounds (10)');
      expect(received).to.have.length(10);
    });
  });

  describe('tools', () => {
    it("puts only the caller's context into _meta, and shows the model none of it", async () => {
      const { chat, received, model } = setUp([{ tool: 'echo' }, 'Done.'], { system: 'Be brief.' });

      await chat.call('Go', { context: { k: 'private', exchange: { token: 'private' } } });

      const { progressToken, ...meta } = received[0].meta;
      expect(meta).to.eql({ k: 'private' });
      expect(JSON.stringify(model.requests)).not.to.include('private');
    });

    it('offers portable names and schemas, and calls the right tool', async () => {
      const tools = {
        查天气: () => of(textResult('weather')),
        查时间: () => of(textResult('time')),
      };
      const { chat, model, told } = setUp(
        [(request) => ({ tool: request.tools[2].name }), 'Done.'],
        { tools },
      );

      await chat.call('Go');

      for (const { name, inputSchema } of model.requests[0].tools) {
        expect(name).to.match(/^[a-zA-Z_]\w{0,63}$/);
        expect(inputSchema).to.deep.include({ type: 'object', properties: {} });
      }
      expect(told().content).to.equal('time');
    });

    it('keeps the model within its view', async () => {
      const { mcp, model, received, told } = setUp([{ tool: 'echo' }, 'No.'], {
        create: createSyncClient,
      });

      await createChatClient({ model, tools: mcp.view(filterTools(() => false)) }).call('Go');

      expect(model.requests[0].tools).to.eql([]);
      expect(received).to.eql([]);
      expect(told().isError).to.equal(true);
    });

    for (const [args, expected] of [
      ['', {}],
      [' ', {}],
      ['null', {}],
      ['""', {}],
      ['"{\\"n\\":1}"', { n: 1 }],
    ]) {
      it(`reads the arguments '${args}' as ${JSON.stringify(expected)}`, async () => {
        const { chat, received } = setUp([{ tool: 'echo', args }, 'Done.']);
        await chat.call('Go');
        expect(received[0].args).to.eql(expected);
      });
    }

    const failures = {
      'bad JSON': [
        { tool: 'echo', args: '{"n": ' },
        /valid JSON object.*\{"n": $/,
        'invalid-arguments',
      ],
      'arguments that are no object': [
        { tool: 'echo', args: '[1]' },
        /JSON object/,
        'invalid-arguments',
      ],
      'an unknown tool': [{ tool: 'nope' }, /nope/, 'unknown-tool'],
      'a denial': [{ tool: 'guarded' }, /guarded/, 'denied'],
      "a tool's own error": [{ tool: 'read' }, /^Error: no such file$/, undefined],
    };
    for (const [what, [call, words, code]] of Object.entries(failures)) {
      it(`tells the model of ${what}, and goes on`, async () => {
        const read = gives({ isError: true, content: [{ type: 'text', text: 'no such file' }] });
        const { chat, told } = setUp([call, 'Sorry.'], {
          tools: { read, guarded: () => NEVER },
          operators: [requireApproval(({ tool }) => tool.name !== 'guarded')],
        });

        const [, result, , answer] = await collect(chat.stream('Go'));

        expect(result.code).to.equal(code);
        expect(told()).to.include({ role: 'tool', isError: true, content: result.text });
        expect(result.text)
          .to.match(words)
          .and.to.match(/^Error: /);
        expect(answer.text).to.equal('Sorry.');
      });
    }

    it('gives the model text and the caller the whole result', async () => {
      const both = {
        content: [{ type: 'text', text: 'short' }],
        structuredContent: { big: [1, 2] },
      };
      const tools = {
        both: gives(both),
        structured: gives({ content: [], structuredContent: { n: 1 } }),
        silent: gives({ content: [] }),
      };
      const { chat } = setUp([Object.keys(tools).map((tool) => ({ tool })), 'Done.'], { tools });

      const results = (await collect(chat.stream('Go'))).filter((e) => e.type === 'tool-result');

      expect(results.map(({ text }) => text)).to.eql(['short', '{"n":1}', '(no output)']);
      expect(results[0].result).to.eql(both);
    });

    it('gives every call an id of its own and one reply, whatever the model sends', () => {
      const call = fc.record({
        tool: fc.constantFrom('echo', 'nope', '', 'a b'),
        id: fc.constantFrom(undefined, '', 'x', 'call_1', 'call_2', 'call_3'),
        args: fc.oneof(fc.json({ maxDepth: 1 }), fc.string()),
      });
      const script = fc.array(fc.array(call, { minLength: 1, maxLength: 4 }), { maxLength: 3 });
      const law = fc.asyncProperty(script, async (replies) => {
        const { chat, model } = setUp([...replies, 'Done.']);
        await chat.call('Go');
        const { messages } = model.requests.at(-1);
        const calls = messages.flatMap((message) => message.toolCalls ?? []);
        const ids = calls.map(({ id }) => id);

        expect(new Set(ids.filter(Boolean)).size).to.equal(replies.flat().length);
        expect(messages.flatMap((message) => message.callId ?? [])).to.eql(ids);
        for (const { name, arguments: json } of calls) {
          expect(name).to.match(/^[\w-]+$/);
          expect(JSON.parse(json)).to.be.an('object');
        }
      });
      return fc.assert(law, { seed: 6, numRuns: 60 });
    });
  });

  describe('images and resources', () => {
    const svg = { type: 'image', data: 'c3Zn', mimeType: 'image/svg+xml' };
    const tools = { shot: gives({ content: [{ type: 'image', ...png }, svg] }) };
    const replies = [[{ tool: 'shot' }, { tool: 'echo' }], 'A cat.'];

    it("shows a tool's images after all results of the round", async () => {
      const { chat, model, told } = setUp(replies, { tools });

      await chat.call('Look');

      const [, , shot, echo] = model.requests[1].messages;
      expect(shot.content).to.equal('[image: image/png]\n[image: image/svg+xml]');
      expect(shot).not.to.have.property('images');
      expect(echo.role).to.equal('tool');
      expect(told()).to.deep.include({ role: 'user', images: [png] });
    });

    it('only names them with toolImages: false', async () => {
      const { chat, model } = setUp(replies, { tools, toolImages: false });
      await chat.call('Look');
      expect(JSON.stringify(model.requests)).not.to.include(png.data);
    });

    it('puts resources before the prompt, from values, promises and Observables', async () => {
      const { chat, told } = setUp(['Read.']);
      const json = Buffer.from('{"城":1}').toString('base64');
      const resources = [
        { contents: [{ uri: 'file:///a', text: 'A</resource>' }] },
        Promise.resolve({
          contents: [{ uri: 'file:///b', blob: json, mimeType: 'application/json' }],
        }),
        NEVER.pipe(
          startWith({ contents: [{ uri: 'file:///c', blob: 'Yw==', mimeType: 'image/jpeg' }] }),
        ),
      ];

      await chat.call('Sum up', { resources, images: [{ type: 'image', ...png }] });

      expect(told()).to.eql({
        role: 'user',
        content: [
          '<resource uri="file:///a">\nA&lt;/resource>\n</resource>',
          '<resource uri="file:///b">\n{"城":1}\n</resource>',
          '<resource uri="file:///c">\n(an image, attached)\n</resource>',
          'Sum up',
        ].join('\n\n'),
        images: [{ data: 'Yw==', mimeType: 'image/jpeg' }, png],
      });
    });

    it('fails as the reading of a resource fails, without asking the model', async () => {
      const { chat, model } = setUp(['never']);
      const error = new Error('gone');

      expect(await failure(chat.call('Go', { resources: [throwError(() => error)] }))).to.equal(
        error,
      );
      expect(model.requests).to.eql([]);
    });
  });

  describe('bad input', () => {
    const pdf = { contents: [{ uri: 'file:///a.pdf', blob: 'eA==', mimeType: 'application/pdf' }] };
    for (const [words, prompt, options] of [
      ['prompt must be a string', ['Hi'], {}],
      ['prompt is empty', ' ', {}],
      ['messages[0]', 'Hi', { messages: [{ role: 'human', content: 'Hi' }] }],
      ['images[0]', 'Hi', { images: [{ ...png, data: 'data:image/png;base64,aW1n' }] }],
      ['resources[0]', 'Hi', { resources: ['file:///a'] }],
      [
        'UTF-8',
        'Hi',
        { resources: [{ contents: [{ uri: 'a', blob: '/w==', mimeType: 'text/csv' }] }] },
      ],
      ['a.pdf is application/pdf', 'Hi', { resources: [pdf] }],
    ]) {
      it(`fails the chat with "${words}"`, async () => {
        const error = await failure(setUp([]).chat.call(prompt, options));
        expect(error.code).to.equal('invalid-arguments');
        expect(error.message).to.include(words);
      });
    }

    for (const settings of [
      { model: 'gpt' },
      { tools: [] },
      { maxRounds: Infinity },
      { toolCalling: 'x' },
    ]) {
      const [key] = Object.keys(settings);
      it(`refuses a bad ${key} option`, () => {
        expect(() => createChatClient({ model: scriptedModel([]), ...settings }))
          .to.throw(`${key} must be`)
          .with.property('code', 'config');
      });
    }
  });
});
