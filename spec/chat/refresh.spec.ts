import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { setImmediate } from 'node:timers/promises';
import { expect } from 'chai';
import { createAsyncClient } from 'rxmcp';
import { createChatClient } from 'rxmcp/chat';
import { scriptedModel } from 'rxmcp/testing';

describe('a chat with a server whose tools change', () => {
  it('offers a tool in the round after the call that unlocked it', async () => {
    const names = ['unlock'];
    const capabilities = { tools: { listChanged: true } };
    const server = new Server({ name: 'vault', version: '1.0.0' }, { capabilities });
    server.setRequestHandler(ListToolsRequestSchema, async () => {
      // As on any wire, the new list comes after the result that followed the notice.
      await setImmediate();
      return { tools: names.map((name) => ({ name, inputSchema: { type: 'object' } })) };
    });
    server.setRequestHandler(CallToolRequestSchema, async () => {
      names.push('open');
      await server.sendToolListChanged();
      return { content: [] };
    });
    const [near, far] = InMemoryTransport.createLinkedPair();
    await server.connect(far);
    const tools = createAsyncClient({
      connections: { vault: { transport: () => near, protocol: 'legacy' } },
    });
    const model = scriptedModel([{ tool: 'unlock' }, 'Done.']);

    await createChatClient({ model, tools }).call('Go').finally(tools.close);

    expect(model.requests[1].tools.map(({ name }) => name)).to.eql(['unlock', 'open']);
  });
});
