/**
 * Places to keep sign-ins, cached catalogs and pins: files, Redis, or a browser's storage.
 *
 * @module rxmcp/storage
 */
export type { KeyValueStorage, SharedStorage } from '../model/storage.js';
export { fileStorage } from '#fileStorage';
export type { RedisClient } from './redisCommands.js';
export { redisStorage } from './redisStorage.js';
export { singleProcess } from './singleProcess.js';
export { webStorage, type WebStorageArea } from './webStorage.js';
