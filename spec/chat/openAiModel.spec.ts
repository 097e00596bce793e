import { expect } from 'chai';
import OpenAI from 'openai';
import { firstValueFrom, of } from 'rxjs';
import { createAsyncClient } from 'rxmcp';
import { createChatClient, openAiModel } from 'rxmcp/chat';
import { fakeServer, textResult } from 'rxmcp/testing';
import { calls, completionsEndpoint, says } from './completions.js';
import { collect, failure, joined } from './support.js';

const png = { data: 'aW1n', mimeType: 'image/png' };
const imagePart = { type: 'image_url', image_url: { url: 'data:image/png;base64,aW1n' } };

describe('openAiModel, on the openai client', () => {
  let tools, endpoint;
  before(() => {
    const echo = (args) => of(textResult(JSON.stringify(args)));
    const shot = () => of({ type: 'result', result: { content: [{ type: 'image', ...png }] } });
    tools = createAsyncClient({ connections: { server: fakeServer({ tools: { echo, shot } }) } });
  });
  after(() => tools.close());
  afterEach(() => endpoint?.close());

  async function setUp(replies, settings = {}) {
    endpoint = await completionsEndpoint(replies);
    const client = new OpenAI({
      baseURL: `${endpoint.url}/v1`,
      apiKey: 'sk-secret',
      maxRetries: 0,
    });
    const model = openAiModel(client, { model: 'small', ...settings });
    return {
      model,
      chat: createChatClient({ model, tools }),
      sent: (n) => endpoint.requests[n].body,
    };
  }

  it('sends the conversation in the form of Chat Completions', async () => {
    const replies = [calls({ index: 0, id: 'a', name: 'shot', args: '{}' }), says('A ', 'cat.')];
    const { chat, sent } = await setUp(replies, { temperature: 0.2 });

    const { text } = await chat.call('Look', { system: 'Be brief.', images: [png] });

    const tool = (name) => ({
      type: 'function',
      function: { name, parameters: { type: 'object', properties: {} } },
    });
    const caption = { type: 'text', text: 'The images that "shot" returned to the call a:' };
    expect(text).to.equal('A cat.');
    expect(sent(1)).to.eql({
      model: 'small',
      temperature: 0.2,
      stream: true,
      tools: [tool('echo'), tool('shot')],
      messages: [
        { role: 'system', content: 'Be brief.' },
        { role: 'user', content: [{ type: 'text', text: 'Look' }, imagePart] },
        {
          role: 'assistant',
          content: '',
          tool_calls: [{ id: 'a', type: 'function', function: { name: 'shot', arguments: '{}' } }],
        },
        { role: 'tool', tool_call_id: 'a', content: '[image: image/png]' },
        { role: 'user', content: [caption, imagePart] },
      ],
    });
  });

  const [name, A, B] = ['echo', '{"a":{}}', '{"b":2}'];
  const streams = {
    'interleaved fragments': [
      { index: 0, id: 'a', name, args: '' },
      { index: 1, id: 'b', name, args: '{"b"' },
      { index: 0, args: '{"a":' },
      { index: 1, args: ':2}' },
      { index: 0, args: '{}}' },
    ],
    'whole calls that all have the index 0': [
      { index: 0, id: 'a', name, args: A },
      { index: 0, id: 'b', name, args: B },
    ],
    'whole calls without index or id': [
      { name, args: A },
      { name, args: B },
    ],
    'whole calls with one id and index': [
      { index: 0, id: 'x', name, args: A },
      { index: 0, id: 'x', name, args: B },
    ],
    'the id and name in every fragment': [
      { index: 0, id: 'a', name, args: '{"a":' },
      { index: 0, id: 'a', name, args: '{}}' },
      { index: 1, id: 'b', name, args: B },
    ],
    'empty and changing ids in later fragments': [
      { index: 1, id: 'a', name, args: null },
      { index: 1, id: '', name: '', args: '{"a":' },
      { index: 1, id: 'other', args: '{}}' },
      { index: 2, id: 'b', name, args: B },
    ],
    'arguments as objects': [
      { index: 0, id: 'a', name, args: { a: {} } },
      { index: 1, id: 'b', name, args: { b: 2 } },
    ],
  };
  for (const [what, fragments] of Object.entries(streams)) {
    it(`puts two calls together from ${what}`, async () => {
      const { chat, sent } = await setUp([calls(...fragments), says('Done.')]);
      await chat.call('Go');
      expect(
        sent(1)
          .messages.slice(2)
          .map(({ content }) => content),
      ).to.eql([A, B]);
    });
  }

  it('keeps a malformed call from spoiling the next request', async () => {
    const bad = calls({ index: 0, name: 'functions.echo', args: '{"a": oops' });
    const { chat, sent } = await setUp([bad, says('Sorry.')]);

    expect((await chat.call('Go')).text).to.equal('Sorry.');
    expect(sent(1).messages[2].content).to.include('{"a": oops');
  });

  for (const field of ['reasoning', 'reasoning_content']) {
    it(`sets ${field} apart from the text, and sends it back with the calls`, async () => {
      const extra_content = { google: { thought_signature: 'sig' } };
      const reply = calls({ index: 0, id: 'a', name, args: '{}', extra_content });
      reply.deltas.unshift({ [field]: 'Let ', content: '' }, { [field]: 'me.', content: null });
      const { chat, sent } = await setUp([reply, says('\n\n', 'Done.')]);

      const events = await collect(chat.stream('Go'));

      expect([joined(events, 'reasoning'), joined(events)]).to.eql(['Let me.', 'Done.']);
      expect(sent(1).messages[1]).to.include({ [field]: 'Let me.' });
      expect(sent(1).messages[1].tool_calls[0]).to.deep.include({ extra_content });
    });
  }

  it('falls back to the prompt when Ollama says that the model does not support tools', async () => {
    const { chat, sent } = await setUp(
      [
        { status: 400, message: 'gemma3:1b does not support tools' },
        says('<tool', '_call>{"name":"echo","argu', 'ments":{"n":1}}</tool_call>'),
        says('One.'),
      ],
      { tool_choice: 'auto', parallel_tool_calls: true },
    );

    expect(joined(await collect(chat.stream('Go')))).to.equal('One.');
    expect(sent(0)).to.include({ tool_choice: 'auto', parallel_tool_calls: true });
    expect(sent(2)).to.have.all.keys('model', 'messages', 'stream');
    expect(sent(2).messages.at(-1).content).to.include('{"n":1}');
  });

  it('forbids calls after maxRounds, shows a refusal, and reports a cut-off reply', async () => {
    const { chat, sent } = await setUp([{ deltas: [{ refusal: 'I cannot' }], finish: 'length' }]);

    expect(await chat.call('Go', { maxRounds: 0 })).to.include({
      text: 'I cannot',
      truncated: true,
    });
    expect(sent(0).tool_choice).to.equal('none');
  });

  it('closes the request on unsubscribe', async () => {
    const { chat } = await setUp([{ ...says('Once'), hang: true }]);

    expect(await firstValueFrom(chat.stream('Tell'))).to.eql({ type: 'text', text: 'Once' });
    await endpoint.requests[0].closed;
  });

  for (const [what, reply, words] of [
    [
      'an error status',
      { status: 404, message: "model 'small' not found" },
      /"small" failed: 404 model/,
    ],
    ['a refused key', { status: 401, message: 'Incorrect API key: sk-secret' }, /key was refused/],
    ['an error within the stream', { ...says('On'), last: { error: { message: 'busy' } } }, /busy/],
    ['a stream that stops short', { ...says('On'), finish: null }, /ended before/],
    ['a content filter', { ...says('On'), finish: 'content_filter' }, /content filter/],
  ]) {
    it(`fails with model at ${what}`, async () => {
      const error = await failure((await setUp([reply])).chat.call('Go'));

      expect(error.code).to.equal('model');
      expect(error.message).to.match(words).and.not.to.include('sk-secret');
    });
  }

  for (const [baseURL, settings, limit] of [
    ['http://127.0.0.1/v1', {}, { max_tokens: 50 }],
    ['http://127.0.0.1/v1', { max_completion_tokens: 20 }, { max_completion_tokens: 20 }],
    ['https://api.openai.com/v1', {}, { max_completion_tokens: 50 }],
    ['https://a.services.ai.azure.com/openai/v1', {}, { max_completion_tokens: 50 }],
    ['https://a.cognitiveservices.azure.com/openai', {}, { max_completion_tokens: 50 }],
    ['https://a.openai.azure.us/openai', {}, { max_completion_tokens: 50 }],
    ['https://not-openai.com/v1', {}, { max_tokens: 50 }],
    ['https://api.openai.com/v1', { max_tokens: 90 }, { max_tokens: 50 }],
  ]) {
    it(`limits a reply with ${JSON.stringify(limit)} at ${baseURL}`, async () => {
      let sent;
      // Only the body is of interest, so this client sends nothing.
      const create = async (body) => ((sent = body), [{ choices: [{ finish_reason: 'stop' }] }]);
      const model = openAiModel(
        { baseURL, chat: { completions: { create } } },
        { model: 'm', ...settings },
      );

      await collect(
        model.stream({
          messages: [],
          tools: [],
          maxTokens: 50,
          temperature: 1,
          stopSequences: ['.'],
        }),
      );

      expect(sent).to.eql({
        model: 'm',
        messages: [],
        stream: true,
        temperature: 1,
        stop: ['.'],
        ...limit,
      });
    });
  }

  it('refuses what is no client', () => {
    expect(() => openAiModel({}, { model: 'm' }))
      .to.throw('"openai"')
      .with.property('code', 'config');
  });
});
