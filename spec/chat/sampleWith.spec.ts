import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { expect } from 'chai';
import { createSyncClient, onSampling } from 'rxmcp';
import { createChatClient, sampleWith } from 'rxmcp/chat';
import { scriptedModel } from 'rxmcp/testing';
import { marbles } from '../support/marbles.js';
import { collect, failure } from './support.js';

const text = (text) => ({ type: 'text', text });
const question = { messages: [{ role: 'user', content: text('A rhyme?') }], maxTokens: 50 };

describe('sampleWith', () => {
  it("answers a real server's request in the middle of a chat", async () => {
    const server = new McpServer({ name: 'poet', version: '1.0.0' });
    server.registerTool('rhyme', {}, async () => {
      const { content, model, stopReason } = await server.server.createMessage(question);
      return { content: [text(`${content.text} by ${model}, ${stopReason}`)] };
    });
    const [near, far] = InMemoryTransport.createLinkedPair();
    await server.connect(far);
    const model = scriptedModel([
      { tool: 'rhyme' },
      ['<think>hm</think>', 'Cat, ', 'hat'],
      'Done.',
    ]);
    const mcp = createSyncClient({
      connections: { poet: { transport: () => near, protocol: 'legacy' } },
      handlers: [onSampling(sampleWith(model))],
    });

    try {
      const { messages } = await createChatClient({ model, tools: mcp }).call('My secret');

      expect(messages[2].content).to.equal('Cat, hat by scripted, endTurn');
      expect(model.requests[1]).to.deep.include({
        messages: [{ role: 'user', content: 'A rhyme?' }],
        tools: [],
      });
    } finally {
      await mcp.close();
    }
  });

  it('passes on the system prompt, images and limits, and reports a cut-off reply', async () => {
    const model = scriptedModel([['A c', { type: 'finish', truncated: true }]]);
    const png = { data: 'aW1n', mimeType: 'image/png' };
    const limits = { maxTokens: 2, temperature: 0, stopSequences: ['.'] };
    const messages = [
      { role: 'assistant', content: text('Show me.') },
      { role: 'user', content: [text('What is it?'), { type: 'image', ...png }] },
    ];

    const [result] = await collect(
      sampleWith(model)({ systemPrompt: 'Look.', messages, ...limits }),
    );

    expect(result.stopReason).to.equal('maxTokens');
    expect(model.requests[0]).to.deep.include(limits);
    expect(model.requests[0].messages).to.eql([
      { role: 'system', content: 'Look.' },
      { role: 'assistant', content: 'Show me.' },
      { role: 'user', content: 'What is it?', images: [png] },
    ]);
  });

  it('stops the model when the answer is no longer wanted', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const reply$ = cold('-a---b|');
      expectObservable(sampleWith(scriptedModel([reply$]))(question), '^--!').toBe('');
      expectSubscriptions(reply$.subscriptions).toBe('^--!');
    });
  });

  const audio = { type: 'audio', data: 'eA==', mimeType: 'audio/wav' };
  for (const [what, params] of [
    ['audio', { messages: [{ role: 'user', content: audio }] }],
    ['tools', { tools: [{ name: 'x', inputSchema: { type: 'object' } }] }],
  ]) {
    it(`refuses ${what} rather than leave it out`, async () => {
      const error = await failure(
        collect(sampleWith(scriptedModel([]))({ ...question, ...params })),
      );
      expect(error.message).to.include(`cannot sample with ${what}`);
    });
  }
});
