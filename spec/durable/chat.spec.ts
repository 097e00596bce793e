import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { NEVER, of, ReplaySubject } from 'rxjs';
import { createChatClient } from '../../src/chat/index.js';
import { fakeServer, scriptedModel, textResult } from '../../src/testing/index.js';
import { failure, until } from '../support/servers.js';
import { buyer, replica, YES } from './support.js';

const stored = (messages) => JSON.parse(JSON.stringify(messages));
const toolTexts = (model) =>
  model.requests.at(-1).messages.flatMap(({ role, content }) => (role === 'tool' ? content : []));

describe('a chat on durable calls', () => {
  it('pauses for a person, and goes on in another process without running anything twice', async () => {
    const s = fakeServer({ tools: { buy: buyer(() => 100), plain: {} } });
    const storage = new Map();
    const first = replica(s, storage);
    const model = scriptedModel([[{ tool: 'buy' }, { tool: 'plain' }], 'Bought.']);
    const paused = await createChatClient({ model, tools: first.calls }).call('Buy it.');
    await first.mcp.close();
    const [{ id, tool, questions }] = paused.waiting;
    expect([tool, paused.waiting.length]).to.deep.equal(['buy', 1]);

    const { calls } = replica(s, storage);
    const chat = createChatClient({ model, tools: calls });
    const early = await chat.call('', { messages: stored(paused.messages) });
    expect([early.waiting[0].id, model.requests.length]).to.deep.equal([id, 1]);

    calls.answer(id, questions[0].id, YES).subscribe();
    const { text, waiting } = await chat.call('And thanks.', { messages: stored(early.messages) });
    expect([text, waiting]).to.deep.equal(['Bought.', undefined]);
    expect(toolTexts(model)).to.have.members(['bought at 100', 'plain']);
    expect(model.requests[1].messages.at(-1).content).to.equal('And thanks.');
    expect(s.calls.map((call) => call.tool)).to.deep.equal(['buy', 'plain', 'buy']);
  });

  it('saves the conversation before a call starts, so that a chat which is cut off goes on with that call', async () => {
    const result = new ReplaySubject(1);
    const s = fakeServer({ tools: { t: () => result } });
    const { calls } = replica(s, new Map());
    const model = scriptedModel([{ tool: 't' }, 'Done.']);
    const chat = createChatClient({ model, tools: calls });
    const saved = [];
    const save = async (messages) => {
      await delay(5);
      saved.push({ messages: stored(messages), callsSoFar: s.calls.length });
    };
    const first = chat.stream('Go.', { save }).subscribe();
    await until(() => s.calls.length);
    first.unsubscribe();
    result.next(textResult('t'));
    result.complete();

    const { messages } = await chat.call('', { messages: saved[0].messages, save });
    expect(saved.map(({ callsSoFar }) => callsSoFar)).to.deep.equal([0, 1]);
    expect([saved[1].messages, toolTexts(model)]).to.deep.equal([stored(messages), ['t']]);
  });

  it('runs no call that could not be saved', async () => {
    const s = fakeServer({ tools: { t: {} } });
    const model = scriptedModel([{ tool: 't' }]);
    const chat = createChatClient({ model, tools: replica(s, new Map()).calls });
    const error = await failure(
      chat.call('Go.', { save: () => Promise.reject(new Error('Full')) }),
    );
    expect([error.message, s.calls]).to.deep.equal(['Full', []]);
  });

  it("runs a call of each conversation, although a model's ids repeat", async () => {
    let count = 0;
    const s = fakeServer({ tools: { t: () => of(textResult(`${++count}`)) } });
    const { calls } = replica(s, new Map());
    for (const expected of ['1', '2']) {
      const model = scriptedModel([{ tool: 't' }, 'ok']);
      await createChatClient({ model, tools: calls }).call('Count.');
      expect(toolTexts(model)).to.deep.equal([expected]);
    }
  });

  it("stores a call by the source's own name and arguments, not the model's", async () => {
    const inputSchema = { type: 'object', properties: { $top: { type: 'number' } } };
    const s = fakeServer({ tools: { '3d': { inputSchema } } });
    const { calls } = replica(s, new Map(), { approval: true });
    const model = scriptedModel([{ tool: '_3d', args: { _top: 2 } }]);
    const { waiting } = await createChatClient({ model, tools: calls }).call('Go.');
    expect(waiting[0]).to.deep.include({ tool: '3d', args: { $top: 2 } });
  });

  it('leaves a task open when its client closes, for the next chat to join', async () => {
    const s = fakeServer({ tools: { t: { task: true, run: () => NEVER } } });
    const { mcp, calls } = replica(s, new Map());
    const model = scriptedModel([{ tool: 't' }]);
    const failed = createChatClient({ model, tools: calls })
      .call('Go.')
      .catch((error) => error);
    await mcp.ready();
    await mcp.close();
    const { code, messages } = await failed;
    expect([code, messages.at(-1).role]).to.deep.equal(['closed', 'assistant']);
    expect(messages.at(-1).toolCalls[0].durableId).to.be.a('string');
  });
});

describe('a stored conversation with a call that has no result', () => {
  it('gets one that says so, and the call is not run again', async () => {
    const s = fakeServer({ tools: { t: {} } });
    const { mcp, calls } = replica(s, new Map());
    const toolCalls = ['a', 'b'].map((id) => ({ id, name: 't', arguments: '{}' }));
    const messages = [
      { role: 'user', content: 'Go.' },
      { role: 'assistant', content: '', toolCalls },
      { role: 'tool', callId: 'a', name: 't', content: 'done' },
    ];
    for (const tools of [mcp, calls]) {
      const model = scriptedModel(['ok']);
      await createChatClient({ model, tools }).call('Well?', { messages });
      expect(toolTexts(model)).to.have.length(2);
      expect(toolTexts(model)[1]).to.include('may have run');
    }
    expect(s.calls).to.deep.equal([]);
  });
});
