/**
 * Places to keep sign-ins, cached catalogs and pins: files, Redis, or a browser's storage.
 *
 * @module rxmcp/storage
 */
export type { KeyValueStorage } from '../model/storage.js';
export { fileStorage } from '#fileStorage';
export { redisStorage, type RedisClient } from './redisStorage.js';
export { webStorage, type WebStorageArea } from './webStorage.js';
