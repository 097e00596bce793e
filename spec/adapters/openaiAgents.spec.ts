import { Agent, Runner, setTraceProcessors, setTracingDisabled, Usage } from '@openai/agents';
import { expect } from 'chai';
import { openAiAgentsTools } from '../../src/adapters/openaiAgents.js';
import { localTool, withTools } from '../../src/index.js';
import { itCarriesCalls, itCarriesContextAndImages, useServer, type Drive } from './contract.js';

setTracingDisabled(true);
setTraceProcessors([]);

const say = (text) => ({
  type: 'message',
  role: 'assistant',
  status: 'completed',
  content: [{ type: 'output_text', text }],
});

function reply({ output }) {
  const [{ text }, ...images] = [output].flat();
  // The SDK has no mark for a failed call.
  return { text, images: images.map(({ image }) => image), isError: text.startsWith('Error: ') };
}

const drive: Drive = async (source, calls, { options, context, signal } = {}) => {
  const requests = calls.map(([name, args = {}], id) => ({
    type: 'function_call',
    callId: `call_${id}`,
    name,
    arguments: JSON.stringify(args),
  }));
  const turns = [requests, [say('Done.')]].filter((turn) => turn.length > 0);
  let seen;
  const model = {
    async getResponse(request) {
      seen = request;
      return { usage: new Usage(), output: turns.shift() };
    },
  };
  const agent = new Agent({ name: 'test', model, tools: await openAiAgentsTools(source, options) });
  const result = await new Runner({ tracingDisabled: true }).run(agent, 'Go.', { context, signal });
  return {
    answer: result.finalOutput,
    offered: seen.tools.map((tool) => ({ ...tool, schema: tool.parameters })),
    replies: seen.input.filter(({ type }) => type === 'function_call_result').map(reply),
    results: result.newItems.flatMap(({ customData }) => customData ?? []),
  };
};

describe('openAiAgentsTools', () => {
  const fixture = useServer();
  itCarriesCalls(fixture, drive);
  itCarriesContextAndImages(fixture, drive);

  it('keeps apart the results of calls side by side, and of runs that use the same call ids', async () => {
    const run = ({ n }) => ({ content: [], structuredContent: { n }, isError: undefined });
    const view = fixture.mcp.view(withTools(localTool({ name: 'echo', run })));
    const echo = async (...ns) => {
      const { results } = await drive(
        view,
        ns.map((n) => ['echo', { n }]),
      );
      return results.map(({ structuredContent }) => structuredContent.n);
    };
    expect((await Promise.all([echo(1, 2), echo(3, 4)])).flat()).to.deep.equal([1, 2, 3, 4]);
  });
});
