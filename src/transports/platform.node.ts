import type { Platform } from './platform.js';

/** Node's parts. Each loads on first use, so a program pays only for the transports that it has. */
export const platform: Platform = {
  stdio: async (command, host) => (await import('./stdio/stdioLink.js')).stdioLink(command, host),
  httpClient: async () => (await import('./http/undiciClient.js')).undiciClient(),
  socket: async (url, headers, { maxMessageBytes }) => {
    const { WebSocket } = await import('ws');
    const options = { headers, maxPayload: maxMessageBytes, closeTimeout: 1000 };
    return () => new WebSocket(url, 'mcp', options);
  },
};
