import { createMCPClient } from '@ai-sdk/mcp';
import { eachServer } from './eachServer.mjs';

async function transportTo(server) {
  if (server.url) return { type: 'http', url: server.url };
  const { Experimental_StdioMCPTransport } = await import('@ai-sdk/mcp/mcp-stdio');
  return new Experimental_StdioMCPTransport(server);
}

export const connect = eachServer(async (server) => {
  const client = await createMCPClient({ transport: await transportTo(server) });
  const tools = await client.tools();
  const options = { toolCallId: 'bench', messages: [] };
  return {
    tools: Object.values(tools),
    tool: (name) => async (args) => (await tools[name].execute(args, options)).content[0].text,
    close: () => client.close(),
  };
});
