/** The adapter for one build of rxmcp. */
export const connectWith = ({ createSyncClient, onLogging }) =>
  async function connect(connections, { onProgress, onLog, settings }) {
    const client = createSyncClient({
      connections,
      ...settings,
      ...(onLog && { handlers: [onLogging(({ data }) => onLog(data))] }),
    });
    const tools = await client.tools();
    const options = onProgress && { onProgress: ({ message }) => onProgress(message) };
    return {
      tools,
      tool: (_server, name) => async (args) =>
        (await client.callTool(name, args, options)).content[0].text,
      close: () => client.close(),
    };
  };
