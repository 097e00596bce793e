/** A JSON object from a server or for one. */
export type Fields = Record<string, unknown>;
