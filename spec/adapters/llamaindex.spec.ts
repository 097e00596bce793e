import { ToolCallLLM } from '@llamaindex/core/llms';
import { agent, agentToolCallResultEvent } from '@llamaindex/workflow';
import { llamaIndexTools } from '../../src/adapters/llamaindex.js';
import { itCarriesCalls, useServer, type Drive } from './contract.js';

class ScriptedLlm extends ToolCallLLM {
  supportToolCall = true;
  metadata = { model: 'scripted', contextWindow: 100_000 };
  constructor(turns) {
    super();
    this.turns = turns;
  }
  async *chat(request) {
    this.request = request;
    yield { raw: null, ...this.turns.shift() };
  }
}

const drive: Drive = async (source, calls, { options, signal } = {}) => {
  const toolCall = calls.map(([name, input = {}], id) => ({ id: `call_${id}`, name, input }));
  const llm = new ScriptedLlm([{ delta: '', options: { toolCall } }, { delta: 'Done.' }]);
  const tools = await llamaIndexTools(source, { ...options, signal });
  const events = await agent({ llm, tools }).runStream('Go.').toArray();
  return {
    answer: events.at(-1).data.result,
    offered: llm.request.tools.map(({ metadata }) => ({
      ...metadata,
      schema: metadata.parameters,
    })),
    replies: llm.request.messages
      .flatMap(({ options }) => options?.toolResult ?? [])
      .map(({ result, isError }) => ({ text: result, images: [], isError })),
    results: events
      .filter((event) => agentToolCallResultEvent.include(event))
      .map(({ data }) => data.raw.result),
  };
};

describe('llamaIndexTools', () => {
  itCarriesCalls(useServer(), drive);
});
