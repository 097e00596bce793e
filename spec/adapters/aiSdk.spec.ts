import { generateText, simulateReadableStream, stepCountIs, streamText } from 'ai';
import * as mocks from 'ai/test';
import { expect } from 'chai';
import { Subject, concat, of } from 'rxjs';
import { aiSdkTools } from '../../src/adapters/aiSdk.js';
import { durableCalls } from '../../src/durable/index.js';
import { createSyncClient } from '../../src/index.js';
import { fakeServer, textResult } from '../../src/testing/index.js';
import { itCarriesCalls, itCarriesContextAndImages, useServer, type Drive } from './contract.js';

// These specs run on `ai` 6 and on `ai` 7, whichever is installed.
const isV7 = 'MockLanguageModelV4' in mocks;
const MockModel = isV7 ? mocks.MockLanguageModelV4 : mocks.MockLanguageModelV3;

const turn = (content, unified) => ({
  content,
  finishReason: { unified },
  usage: { inputTokens: {}, outputTokens: {} },
  warnings: [],
});

const callOf = (toolName) => ({ type: 'tool-call', toolCallId: 'c', toolName, input: '{}' });

function reply({ output: { type, value } }) {
  const [{ text }, ...images] = type === 'content' ? value : [{ text: value }];
  const urls = images.map(({ mediaType, data }) => `data:${mediaType};base64,${data.data ?? data}`);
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
  const model = new MockModel({ doGenerate: async () => turns.shift() });
  const toolsContext = Object.fromEntries(calls.map(([name]) => [name, context]));
  const { text, steps } = await generateText({
    model,
    prompt: 'Go.',
    tools: await aiSdkTools(source, options),
    stopWhen: stepCountIs(3),
    ...(isV7 ? { toolsContext } : { experimental_context: context }),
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

  it('shows progress in the stream of streamText, and the model only the result', async () => {
    const goOn = new Subject();
    const t = () => concat(of({ type: 'progress', progress: 1 }), goOn, of(textResult('t')));
    const mcp = createSyncClient({ connections: { s: fakeServer({ tools: { t } }) } });
    const turns = [turn([callOf('t')], 'tool-calls'), turn([], 'stop')];
    const doStream = async () => {
      const { content, ...end } = turns.shift();
      return {
        stream: simulateReadableStream({ chunks: [...content, { type: 'finish', ...end }] }),
      };
    };
    const model = new MockModel({ doStream });
    const tools = await aiSdkTools(mcp);
    const outputs = [];
    const run = streamText({ model, prompt: 'Go.', tools, stopWhen: stepCountIs(2) });
    for await (const { type, preliminary = false, output } of run.fullStream) {
      if (type !== 'tool-result') continue;
      outputs.push([preliminary, output.progress ?? output.content[0].text]);
      goOn.complete();
    }
    await mcp.close();
    expect(outputs[0]).to.deep.equal([true, { progress: 1 }]);
    expect(outputs.filter(([preliminary]) => !preliminary)).to.deep.equal([[false, 't']]);
    const { content } = model.doStreamCalls[1].prompt.at(-1);
    expect(content.map((part) => reply(part).text)).to.deep.equal(['t']);
  });

  it("runs a durable call once after the AI SDK's own approval, even if that is sent twice", async () => {
    const calls = durableCalls(fixture.mcp, { storage: new Map(), key: 'ada' });
    async function request(messages, next) {
      const tools = await aiSdkTools(calls);
      if (!isV7) tools.report.needsApproval = true;
      const approval = isV7 && { toolApproval: () => 'user-approval' };
      const model = new MockModel({ doGenerate: async () => next });
      return { model, run: await generateText({ model, messages, tools, ...approval }) };
    }
    const messages = [{ role: 'user', content: 'Go.' }];
    const { run } = await request(messages, turn([callOf('report')], 'tool-calls'));
    const { approvalId } = run.content.find(({ type }) => type === 'tool-approval-request');
    expect(fixture.server.calls).to.deep.equal([]);

    const content = [{ type: 'tool-approval-response', approvalId, approved: true }];
    messages.push(...run.response.messages, { role: 'tool', content });
    for (let sent = 0; sent < 2; sent++) {
      const { model } = await request(messages, turn([], 'stop'));
      expect(reply(model.doGenerateCalls[0].prompt.at(-1).content.at(-1)).text).to.equal('Warm.');
    }
    expect(fixture.server.calls).to.have.length(1);
  });

  it('says where the context belongs when the run gives none', async () => {
    const options = { context: ({ userId }) => ({ userId }) };
    const { replies } = await drive(fixture.mcp, [['count']], { options });
    expect(replies[0].text).to.include('toolsContext');
    expect(fixture.server.calls).to.deep.equal([]);
  });

  it('gives an image in the form that this version of ai wants', async () => {
    const { chart } = await aiSdkTools(fixture.mcp);
    const { value } = await chart.toModelOutput({ output: await fixture.mcp.callTool('chart') });
    expect(value[1].type).to.equal(isV7 ? 'file' : 'image-data');
  });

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
