import { McpClientError } from '../model/errors.js';

/** Stands in for Node's `listenAt` where no port can be opened. */
export function listenAt(): Promise<never> {
  const text = 'signIn() needs Node. In a browser, go to the authorizationUrl of the status.';
  return Promise.reject(new McpClientError('config', text));
}
