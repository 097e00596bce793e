import { MCPAdapter } from '@langchain/mcp-adapters';

export async function connect(servers, { onProgress, onLog }) {
  const listeners = {
    ...(onProgress && { onProgress: ({ message }) => onProgress(message) }),
    ...(onLog && { logLevel: 'info', onMessage: ({ data }) => onLog(data) }),
  };
  const adapter = new MCPAdapter({
    servers: Object.fromEntries(
      Object.entries(servers).map(([name, server]) => [name, { ...server, ...listeners }]),
    ),
  });
  const tools = await adapter.listTools();
  return {
    tools,
    tool(server, name) {
      const prefixed = `${server}_${name}`;
      const tool = tools.find((candidate) => candidate.name === prefixed);
      return (args) => tool.invoke(args);
    },
    close: () => adapter.close(),
  };
}
