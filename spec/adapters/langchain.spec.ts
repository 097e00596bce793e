import { expect } from 'chai';
import { createAgent, createMiddleware } from 'langchain';
import { langChainTools } from '../../src/adapters/langchain.js';
import { itCarriesCalls, itCarriesContextAndImages, useServer, type Drive } from './contract.js';
import { ScriptedModel } from './langchainModel.js';

const isReply = (message) => message.type === 'tool';

const drive: Drive = async (source, calls, { options, context, signal } = {}) => {
  const tool_calls = calls.map(([name, args = {}], id) => ({ id: `call_${id}`, name, args }));
  const model = new ScriptedModel([{ content: '', tool_calls }, { content: 'Done.' }]);
  // With any such middleware, LangChain no longer turns a thrown error into a reply.
  const middleware = [createMiddleware({ name: 'pass', wrapToolCall: (call, next) => next(call) })];
  const agent = createAgent({ model, middleware, tools: await langChainTools(source, options) });
  const { messages } = await agent.invoke({ messages: 'Go.' }, { context, signal });
  return {
    answer: messages.at(-1).text,
    offered: model.offered.map((tool) => ({ ...tool, schema: tool.parameters })),
    replies: model.seen.filter(isReply).map(({ text, contentBlocks, status }) => ({
      text,
      images: contentBlocks
        .filter(({ type }) => type === 'image')
        .map(({ mimeType, data }) => `data:${mimeType};base64,${data}`),
      isError: status === 'error',
    })),
    results: messages.filter(isReply).map(({ artifact }) => artifact),
  };
};

describe('langChainTools', () => {
  const fixture = useServer();
  itCarriesCalls(fixture, drive);
  itCarriesContextAndImages(fixture, drive);

  it('keeps the result of a tool error as the artifact', async () => {
    const { results } = await drive(fixture.mcp, [['fail']]);
    expect(results[0]).to.include({ isError: true });
  });

  it('tells the model which argument does not fit', async () => {
    const [{ name }] = await langChainTools(fixture.mcp);
    const { replies } = await drive(fixture.mcp, [[name, { at: {} }]]);
    expect(replies[0].text).to.include('required property "city"');
  });

  it('answers bare arguments with text, or throws', async () => {
    const tools = await langChainTools(fixture.mcp);
    const invoke = (name) => tools.find((tool) => tool.name === name).invoke({});
    expect(await invoke('report')).to.equal('Warm.');
    expect(await invoke('fail').catch((error) => error.code)).to.equal('tool-error');
  });
});
