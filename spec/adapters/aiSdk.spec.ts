import { generateText, stepCountIs } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { expect } from 'chai';
import { aiSdkTools } from '../../src/adapters/aiSdk.js';
import { itCarriesCalls, itCarriesContextAndImages, useServer, type Drive } from './contract.js';

const turn = (content, unified) => ({
  content,
  finishReason: { unified },
  usage: { inputTokens: {}, outputTokens: {} },
  warnings: [],
});

function reply({ output: { type, value } }) {
  const [{ text }, ...images] = type === 'content' ? value : [{ text: value }];
  const urls = images.map(({ mediaType, data }) => `data:${mediaType};base64,${data}`);
  return { text, images: urls, isError: type === 'error-text' };
}

const drive: Drive = async (source, calls, { options, context, signal } = {}) => {
  const requests = calls.map(([toolName, args = {}], id) => ({
    type: 'tool-call',
    toolCallId: `call_${id}`,
    toolName,
    input: typeof args === 'string' ? args : JSON.stringify(args),
  }));
  const turns = [turn(requests, 'tool-calls'), turn([{ type: 'text', text: 'Done.' }], 'stop')];
  const model = new MockLanguageModelV3({ doGenerate: async () => turns.shift() });
  const { text, steps } = await generateText({
    model,
    prompt: 'Go.',
    tools: await aiSdkTools(source, options),
    stopWhen: stepCountIs(3),
    experimental_context: context,
    abortSignal: signal,
  });
  const { tools, prompt } = model.doGenerateCalls.at(-1);
  return {
    answer: text,
    offered: tools.map((tool) => ({ ...tool, schema: tool.inputSchema })),
    replies: prompt.flatMap(({ role, content }) => (role === 'tool' ? content.map(reply) : [])),
    results: steps[0].toolResults.map(({ output }) => output),
  };
};

describe('aiSdkTools', () => {
  const fixture = useServer();
  itCarriesCalls(fixture, drive);
  itCarriesContextAndImages(fixture, drive);

  it('sends blank and null arguments as {}, and refuses a list', async () => {
    const { replies } = await drive(fixture.mcp, [
      ['count', ''],
      ['count', 'null'],
      ['count', '[1]'],
    ]);
    expect(fixture.server.calls.map(({ args }) => args)).to.deep.equal([{}, {}]);
    expect(replies[2].text).to.include('must be a JSON object');
  });
});
