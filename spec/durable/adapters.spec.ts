import { AIMessage } from '@langchain/core/messages';
import {
  Command,
  interrupt,
  MemorySaver,
  MessagesAnnotation,
  Send,
  StateGraph,
} from '@langchain/langgraph';
import { ToolNode } from '@langchain/langgraph/prebuilt';
import { expect } from 'chai';
import { concat, delay, firstValueFrom, of } from 'rxjs';
import { aiSdkTools } from '../../src/adapters/aiSdk.js';
import { langChainTools } from '../../src/adapters/langchain.js';
import { askCaller } from '../../src/durable/index.js';
import { interceptCalls, requireApproval } from '../../src/index.js';
import { fakeServer, textResult } from '../../src/testing/index.js';
import { brief, buyer, replica, YES } from './support.js';

/** Each step runs on a new graph and a new client, as a new process would. */
function thread(toolsOf, names) {
  const checkpointer = new MemorySaver();
  const step = async (input) => {
    const graph = new StateGraph(MessagesAnnotation)
      .addNode('tools', new ToolNode(await langChainTools(toolsOf())))
      .addEdge('__start__', 'tools')
      .compile({ checkpointer });
    const state = await graph.invoke(input, { configurable: { thread_id: '1' } });
    const asked = state.__interrupt__?.[0].value;
    if (!asked) return state.messages.slice(1).map(({ content }) => content);
    return asked.call ? `${asked.call.id} ${asked.question.type}` : asked;
  };
  const tool_calls = names.map((name) => ({ id: name, name, args: {} }));
  return {
    start: () => step({ messages: [new AIMessage({ content: '', tool_calls })] }),
    resume: (resume) => step(new Command({ resume })),
  };
}

describe('durable calls under LangGraph', () => {
  it('pause on an approval and on an elicitation, and buy at the price that was agreed', async () => {
    let price = 100;
    const s = fakeServer({ tools: { buy: buyer(() => price) } });
    const storage = new Map();
    const run = thread(() => replica(s, storage, { approval: true }).calls, ['buy']);
    expect(await run.start()).to.equal('buy approval');
    expect(await run.resume(true)).to.equal('buy elicitation');
    price = 900;
    expect(await run.resume('nonsense')).to.equal('buy elicitation');
    expect(await run.resume(YES)).to.deep.equal(['bought at 100']);
    expect(s.calls).to.have.length(2);
  });

  it('give each of the calls of one node its own answer, whichever asks first', async () => {
    const s = fakeServer({ tools: { slow: {}, quick: {} } });
    const late = interceptCalls((call, next) =>
      new Promise((resolve) => setTimeout(resolve, call.tool.name === 'slow' ? 20 : 0)).then(() =>
        next(),
      ),
    );
    const [storage, operators] = [new Map(), [requireApproval(askCaller), late]];
    const run = thread(() => replica(s, storage, { operators }).calls, ['slow', 'quick']);
    expect(await run.start()).to.equal('slow approval');
    expect(await run.resume(true)).to.equal('quick approval');
    const [first, second] = await run.resume({ answer: false });
    expect(first).to.equal('slow');
    expect(second).to.include('not approved');
    expect(s.calls.map(({ tool }) => tool)).to.deep.equal(['slow']);
  });

  it('give none of the calls of parallel nodes an answer that names no interrupt', async () => {
    const s = fakeServer({ tools: { read: {}, wipe: {} } });
    const tools = await langChainTools(replica(s, new Map(), { approval: true }).calls);
    const send = (name) =>
      new Send('tools', {
        messages: [new AIMessage({ content: '', tool_calls: [{ id: name, name, args: {} }] })],
      });
    const graph = new StateGraph(MessagesAnnotation)
      .addNode('tools', new ToolNode(tools))
      .addConditionalEdges('__start__', () => ['read', 'wipe'].map(send))
      .compile({ checkpointer: new MemorySaver() });
    const step = async (input) =>
      (await graph.invoke(input, { configurable: { thread_id: '1' } })).__interrupt__;
    await step({ messages: [] });
    const again = await step(new Command({ resume: { answer: true } }));
    expect(again.map(({ value }) => value.problem).join()).to.match(/interrupt.id.*interrupt.id/);
    expect(s.calls).to.deep.equal([]);

    const { id } = again.find(({ value }) => value.call.tool === 'read');
    const left = await step(new Command({ resume: { [id]: { answer: true } } }));
    expect(left.map(({ value }) => value.call.tool)).to.deep.equal(['wipe']);
    expect(s.calls.map(({ tool }) => tool)).to.deep.equal(['read']);
  });

  it("let an operator's own interrupt() through", async () => {
    const s = fakeServer({ tools: { t: {} } });
    const policy = requireApproval(({ tool }) => interrupt(tool.name));
    const run = thread(() => replica(s, new Map()).mcp.view(policy), ['t']);
    expect(await run.start()).to.equal('t');
    expect(await run.resume(true)).to.deep.equal(['t']);
  });
});

describe('aiSdkTools', () => {
  const outputs = async (tool, onOutput = (_output) => {}) => {
    const seen = [];
    for await (const output of tool.execute({}, { toolCallId: 'c1' })) {
      seen.push(
        output.progress ?? (output.waiting ? brief(output.waiting) : output.content[0].text),
      );
      onOutput(output);
    }
    return seen;
  };

  it('is not strict, reports progress, and names the call', async () => {
    const steps = concat(
      of({ type: 'progress', progress: 1, total: 2 }),
      of(textResult('t')).pipe(delay(10)),
    );
    const { mcp } = replica(fakeServer({ tools: { t: () => steps } }), new Map());
    const { t } = await aiSdkTools(mcp);
    const record = firstValueFrom(mcp.calls$);
    expect(t.strict).to.equal(false);
    expect(await outputs(t)).to.deep.equal([{ progress: 1, total: 2 }, 't']);
    expect((await record).toolCallId).to.equal('c1');
  });

  it('shows the durable call that waits, and joins it in a replayed step', async () => {
    const s = fakeServer({ tools: { t: {} } });
    const { calls } = replica(s, new Map(), { approval: true });
    const { t } = await aiSdkTools(calls);
    const approve = ({ waiting }) => waiting && calls.answer('c1', '1', true).subscribe();
    expect(await outputs(t, approve)).to.deep.equal(['approval', 't']);
    expect(await outputs(t)).to.deep.equal(['t']);
    expect(s.calls).to.have.length(1);
  });

  it('gives a large integer as its digits, which JSON.stringify takes', async () => {
    const result = { content: [], structuredContent: { id: 1234567890123456789n } };
    const { mcp } = replica(
      fakeServer({ tools: { t: () => of({ type: 'result', result }) } }),
      new Map(),
    );
    const output = await (await aiSdkTools(mcp)).t.execute({}, {});
    expect(JSON.stringify(output)).to.include('1234567890123456789');
  });
});

describe('a call id that the provider repeats', () => {
  it('is a new durable call in each step, which a replay of that step joins', async () => {
    const s = fakeServer({ tools: { pay: {} } });
    const { pay } = await aiSdkTools(replica(s, new Map()).calls);
    const done = { role: 'tool', content: [{ type: 'tool-result', toolCallId: 'call_0' }] };
    const runs = [];
    for (const messages of [[], [], [done], [done], [done, done]]) {
      await pay.execute({}, { toolCallId: 'call_0', messages });
      runs.push(s.calls.length);
    }
    expect(runs).to.deep.equal([1, 1, 2, 2, 3]);
  });
});
