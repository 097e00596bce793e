/** Makes an adapter's `connect` for a library that has one client per server. All connect at once. */
export const eachServer = (connectOne) => async (servers, options) => {
  const entries = await Promise.all(
    Object.entries(servers).map(async ([name, server]) => [
      name,
      await connectOne(server, options),
    ]),
  );
  const clients = new Map(entries);
  return {
    tools: entries.flatMap(([, client]) => client.tools),
    tool: (server, name) => clients.get(server).tool(name),
    close: () => Promise.all(entries.map(([, client]) => client.close())),
  };
};
