import type { InContext } from '../model/session.js';
import type { SocketRules } from './address.js';
import { fetchClient } from './http/fetchClient.js';
import type { LinkHost } from './link.js';
import type { Platform, Socket } from './platform.js';

const asItIs: InContext = (work) => work();

function refuseRules({ tls, allowAddress }: SocketRules, host: LinkHost): void {
  const rule = allowAddress ? 'allowAddress' : tls && 'tls';
  if (rule)
    throw host.fault('config', `has ${rule}, which only Node can enforce.`, { permanent: true });
}

/** The browser's own `fetch` and `WebSocket`. */
export const platform: Platform = {
  captureContext: () => asItIs,
  httpClient: (rules, host) => {
    refuseRules(rules, host);
    return Promise.resolve(fetchClient((url, init) => fetch(url, init)));
  },
  socket: (url, headers, rules, host) => {
    refuseRules(rules, host);
    if (Object.keys(headers).length === 0) {
      return Promise.resolve(() => new WebSocket(url, 'mcp') as Socket);
    }
    const text = "has headers, which a browser's WebSocket cannot send. Use a cookie or the query.";
    return Promise.reject(host.fault('config', text, { permanent: true }));
  },
};
