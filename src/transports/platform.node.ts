import { AsyncLocalStorage } from 'node:async_hooks';
import type { Platform } from './platform.js';

/** Node's parts. Each loads on first use, so a program pays only for the transports that it has. */
export const platform: Platform = {
  stdio: async (command, host) => (await import('./stdio/stdioLink.js')).stdioLink(command, host),
  httpClient: async () => (await import('./http/undiciClient.js')).undiciClient(),
  sseLink: async (endpoint) => new (await import('./http/sseLink.js')).SseLink(endpoint),
  captureContext: () => AsyncLocalStorage.snapshot(),
  socket: async (url, headers, { maxMessageBytes }) => {
    const { WebSocket } = await import('ws');
    const { getProxyForUrl } = await import('proxy-from-env');
    const proxy = getProxyForUrl(url.href.replace(/^ws/, 'http'));
    const agent = proxy
      ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy)
      : undefined;
    const options = { headers, maxPayload: maxMessageBytes, closeTimeout: 500, agent };
    return () => new WebSocket(url, 'mcp', options);
  },
};
