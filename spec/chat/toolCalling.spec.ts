import { expect } from 'chai';
import fc from 'fast-check';
import { concat, of, throwError } from 'rxjs';
import { createAsyncClient } from 'rxmcp';
import { createChatClient } from 'rxmcp/chat';
import { fakeServer, scriptedModel, textResult } from 'rxmcp/testing';
import { marbles } from '../support/marbles.js';
import { collect, cut, failure, inBrief, joined } from './support.js';

const json = (args = { n: 1 }) => `{"name": "echo", "arguments": ${JSON.stringify(args)}}`;
const tag = (body = json()) => `<tool_call>\n${body}\n</tool_call>`;
const fence = (language, body) => `\`\`\`${language}\n${body}\n\`\`\``;
const echoClient = () => {
  const echo = (args) => of(textResult(JSON.stringify(args)));
  return createAsyncClient({ connections: { server: fakeServer({ tools: { echo } }) } });
};

describe('tools in the prompt', () => {
  let tools;
  before(() => (tools = echoClient()));
  after(() => tools.close());
  const prompted = (model, settings = {}) =>
    createChatClient({ model, tools, toolCalling: 'prompt', ...settings });

  it('describes the tools, and sends calls and results as text, in alternating turns', async () => {
    const model = scriptedModel([`${tag()}\n${tag(json({ n: '</tool_response>' }))}`, 'Done.']);

    const { messages } = await prompted(model, { system: 'Be brief.' }).call('Go');

    const [system, user, assistant, results, ...more] = model.requests[1].messages;
    expect(model.requests[1].tools).to.eql([]);
    expect(system.content)
      .to.match(/^Be brief\.\n\n/)
      .and.to.include('{"name":"echo"');
    expect([user.role, more]).to.eql(['user', []]);
    expect(assistant).to.eql({
      role: 'assistant',
      content: `${tag()}\n\n${tag(json({ n: '</tool_response>' }))}`,
    });
    expect(results).to.eql({
      role: 'user',
      content:
        '<tool_response name="echo">\n{"n":1}\n</tool_response>\n\n' +
        '<tool_response name="echo">\n{"n":"&lt;/tool_response>"}\n</tool_response>',
    });
    // What is kept is the native form, so any model can go on from it.
    expect(messages.map(({ role }) => role)).to.eql([
      'user',
      'assistant',
      'tool',
      'tool',
      'assistant',
    ]);
  });

  const one = [{ n: 1 }];
  const tricky = { n: '}"</tool_call>```\\' };
  const example = `${fence('json', json())}\nThat is how a call looks.`;
  const code = `${fence('js', 'x = [{}]')}\n`;
  const prose = 'If a < b, write `<tool_call>` or {"name": "Ann"} or [1] or <tool';
  for (const [what, reply, text, calls] of [
    ['a call after prose', `Let me see. ${tag()}`, 'Let me see. ', one],
    ['two calls', `${tag()}\nand\n${tag(json({ n: 2 }))}`, '', [{ n: 1 }, { n: 2 }]],
    ['a list of calls', tag(`[${json()}, ${json({ n: 2 })}]`), '', [{ n: 1 }, { n: 2 }]],
    ['a call that is never closed', `<tool_call>${json()}`, '', one],
    ['a call that is only closed', `${json()}\n</tool_call>`, '', one],
    ['a fence within the tags', tag(fence('json', json())), '', one],
    ['a fence around the tags', `So:\n${fence('xml', tag())}`, 'So:\n', one],
    ['a fence in place of the tags', fence('tool_call', json()), '', one],
    ['bare JSON with "parameters"', '{ "name": "echo", "parameters": {"n": 1} }', '', one],
    ['arguments as a string', tag(json('{"n":1}')), '', one],
    ['arguments beside the name', tag('{"name": "echo", "n": 1}'), '', one],
    ["OpenAI's form", tag(`{"type": "function", "function": ${json()}}`), '', one],
    ['markup within an argument', tag(json(tricky)), '', [tricky]],
    ['a made-up response', `${tag()}<tool_response>7</tool_response>It is 7.${tag()}`, '', one],
    ['a call that is only thought of', `<think>${tag()}</think>No.`, 'No.', []],
    ['a call after a block of code', code + tag(), code, one],
    ['an example of a call', example, example, []],
    ...[`It would be: ${json()}`, `It would be:\n${fence('json', json())}`].map((quoted) => [
      `JSON after prose, ${JSON.stringify(quoted)},`,
      quoted,
      quoted,
      [],
    ]),
    ['prose that looks like markup', prose, prose, []],
  ]) {
    it(`reads ${what}, however it is cut into deltas`, () => {
      const law = fc.asyncProperty(
        fc.array(fc.nat(), { maxLength: 60, size: 'max' }),
        async (at) => {
          const events = await collect(prompted(scriptedModel([cut(reply, at), []])).stream('Go'));
          const results = events.filter(({ type }) => type === 'tool-result');

          expect(joined(events)).to.equal(text);
          expect(results.map((result) => JSON.parse(result.text))).to.eql(calls);
        },
      );
      return fc.assert(law, { seed: 6, numRuns: 25 });
    });
  }

  for (const body of [
    '{"name": "echo", "arguments": {n: 1}}',
    '{"name": "echo", "argum',
    'echo(1)',
    '',
  ]) {
    it(`tells the model that it cannot read '${body}', and shows none of it`, async () => {
      const events = await collect(prompted(scriptedModel([tag(body), 'Sorry.'])).stream('Go'));

      expect(events.map(({ type }) => type)).to.eql(['tool-call', 'tool-result', 'text', 'answer']);
      expect(events[1].isError).to.equal(true);
    });
  }

  it('holds text back only while it may be markup', () => {
    marbles(({ cold, expectObservable }) => {
      const model = scriptedModel([cold('a-b-c-|', { a: 'Use <to', b: 'o', c: 'th>' })]);
      const chat$ = prompted(model, { tools: echoClient() }).stream('Go');

      expectObservable(chat$.pipe(inBrief())).toBe('a---c-(z|)', {
        a: 'text Use ',
        c: 'text <tooth>',
        z: 'answer Use <tooth>',
      });
    });
  });

  it('tells the model to stop calling after maxRounds', async () => {
    const model = scriptedModel([tag(), 'Done.']);
    await prompted(model, { maxRounds: 1 }).call('Go');
    expect(model.requests[1].messages[0].content).to.match(/^Call no more tools/);
  });

  describe('as a fallback', () => {
    const refusal = (message = '400 gemma3 does not support tools') =>
      throwError(() => new Error(message));

    for (const message of [
      '400 registry.ollama.ai/library/gemma3:1b does not support tools',
      '400 "auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
      '500 tools param requires --jinja flag',
      '404 No endpoints found that support tool use.',
      '400 Function calling is not enabled for models/gemma-3-27b-it',
    ]) {
      it(`takes over for good at '${message}'`, async () => {
        const model = scriptedModel([refusal(message), tag(), 'One.', 'Two.']);
        const chat = createChatClient({ model, tools });

        expect((await chat.call('Go')).messages[2].content).to.equal('{"n":1}');
        expect((await chat.call('Again')).text).to.equal('Two.');
        expect(model.requests.map((request) => request.tools.length)).to.eql([1, 0, 0, 0]);
      });
    }

    for (const [when, reply, toolCalling] of [
      ['another error', refusal("400 Invalid schema for function 'echo' in tools[0]"), 'auto'],
      ['a refusal once the reply has begun', concat(of('Well'), refusal()), 'auto'],
      ['a refusal with toolCalling: native', refusal(), 'native'],
    ]) {
      it(`does not take over at ${when}`, async () => {
        const model = scriptedModel([reply, 'never']);
        const error = await failure(createChatClient({ model, tools, toolCalling }).call('Go'));

        expect(error.code).to.equal('model');
        expect(model.requests).to.have.length(1);
      });
    }
  });
});
