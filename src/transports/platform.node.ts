import { AsyncResource } from 'node:async_hooks';
import { isPublicAddress } from './node/isPublicAddress.js';
import type { Platform } from './platform.js';

/** Node's parts. Each loads on first use, so a program pays only for the transports that it has. */
export const platform: Platform = {
  stdio: async (command, host) => (await import('./stdio/stdioLink.js')).stdioLink(command, host),
  httpClient: async (rules, host) =>
    (await import('./node/undiciClient.js')).undiciClient(rules, host),
  cookieJar: async () => (await import('./node/cookieJar.js')).cookieJar(),
  socket: async (...rest) => (await import('./node/nodeSocket.js')).nodeSocket(...rest),
  isPublicAddress,
  lookup: async (hostname) => {
    const { lookup } = await import('node:dns/promises');
    return (await lookup(hostname, { all: true })).map(({ address }) => address);
  },
  captureContext: () => {
    // Far cheaper than `AsyncLocalStorage.snapshot()`, and each call needs one.
    const resource = new AsyncResource('rxmcp', { requireManualDestroy: true });
    return (work) => resource.runInAsyncScope(work);
  },
};
