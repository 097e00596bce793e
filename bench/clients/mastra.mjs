import { MCPClient } from '@mastra/mcp';

export async function connect(servers, { onProgress, onLog }) {
  const listeners = {
    ...(onProgress && { enableProgressTracking: true }),
    // The logger also hears the client's own debug messages, which have no data.
    ...(onLog && { logger: ({ details }) => details?.data && onLog(details.data) }),
  };
  const client = new MCPClient({
    servers: Object.fromEntries(
      Object.entries(servers).map(([name, server]) => [
        name,
        { ...(server.url ? { url: new URL(server.url) } : server), ...listeners },
      ]),
    ),
  });
  const tools = await client.listTools();
  for (const name of onProgress ? Object.keys(servers) : []) {
    await client.progress.onUpdate(name, ({ message }) => onProgress(message));
  }
  return {
    tools: Object.values(tools),
    tool(server, name) {
      const tool = tools[`${server}_${name}`];
      return async (args) => (await tool.execute(args)).content[0].text;
    },
    close: () => client.disconnect(),
  };
}
