import { tryJson } from '../../data/json.js';

/** The largest message that is taken from a host: as much as the client takes from a server. */
export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;

export const readJson = tryJson;
export const writeJson = (value: unknown): string => JSON.stringify(value);
