// One step of a LangGraph run, as a process. Its checkpoints and its durable calls are in a folder.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { AIMessage } from '@langchain/core/messages';
import { Command, MemorySaver, MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { ToolNode } from '@langchain/langgraph/prebuilt';
import { createAgent } from 'langchain';
import { langChainTools } from '../../src/adapters/langchain.js';
import { askCaller, durableCalls } from '../../src/durable/index.js';
import { createSyncClient, onElicitation, requireApproval } from '../../src/index.js';
import { fileStorage } from '../../src/storage/index.js';
import { ScriptedModel } from '../adapters/langchainModel.js';

const { folder, connection, resume } = JSON.parse(process.argv[2]);
const mcp = createSyncClient({
  connections: { shop: connection },
  operators: [requireApproval(askCaller)],
  handlers: [onElicitation(askCaller)],
});
const tools = await langChainTools(durableCalls(mcp, { storage: fileStorage(folder), key: 'ada' }));

const saved = join(folder, 'checkpoints');
const checkpointer = new MemorySaver();
if (existsSync(saved)) Object.assign(checkpointer, deserialize(readFileSync(saved)));

const callOf = (id) => ({ content: '', tool_calls: [{ id, name: 'buy', args: { id } }] });
const graphs = {
  node: new StateGraph(MessagesAnnotation)
    .addNode('model', () => ({ messages: [new AIMessage(callOf('node'))] }))
    .addNode('tools', new ToolNode(tools))
    .addEdge('__start__', 'model')
    .addEdge('model', 'tools')
    .compile({ checkpointer }),
  agent: createAgent({
    model: new ScriptedModel([resume ? { content: 'Done.' } : callOf('agent')]),
    tools,
    checkpointer,
  }),
};

const outcomes = {};
for (const [name, graph] of Object.entries(graphs)) {
  const input = resume ? new Command({ resume }) : { messages: 'Buy it.' };
  const state = await graph.invoke(input, { configurable: { thread_id: name } });
  const question = state.__interrupt__?.[0].value.question;
  const reply = state.messages.find(({ type }) => type === 'tool');
  outcomes[name] = question ? (question.params?.message ?? question.type) : reply.text;
}
writeFileSync(saved, serialize({ storage: checkpointer.storage, writes: checkpointer.writes }));
await mcp.close();
console.log(JSON.stringify(outcomes));
