import { McpClientError } from '../model/errors.js';

/** Stands in for Node's `fileStorage` where there are no files. */
export function fileStorage(): never {
  throw new McpClientError('config', 'fileStorage needs Node. In a browser, use webStorage.');
}
