import { fetchClient } from './http/fetchClient.js';
import { SseLink } from './http/sseLink.js';
import type { Platform, Socket } from './platform.js';

/** The browser's own `fetch` and `WebSocket`. */
export const platform: Platform = {
  httpClient: () => Promise.resolve(fetchClient((url, init) => fetch(url, init))),
  sseLink: (endpoint) => Promise.resolve(new SseLink(endpoint)),
  socket: (url, headers, host) => {
    if (Object.keys(headers).length === 0) {
      return Promise.resolve(() => new WebSocket(url, 'mcp') as Socket);
    }
    const text = "has headers, which a browser's WebSocket cannot send. Use a cookie or the query.";
    return Promise.reject(host.fault('config', text, { permanent: true }));
  },
};
