/**
 * A backend's connections, tools and durable calls, as state in a page.
 *
 * @module rxmcp/remote
 */
export {
  createRemoteStore,
  type RemoteStore,
  type RemoteStoreOptions,
} from './createRemoteStore.js';
export { createStoreHandler, type StoreHandlerOptions } from './createStoreHandler.js';
export type { CallsOfUser } from './userCalls.js';
export type { RemoteState } from './wire.js';
