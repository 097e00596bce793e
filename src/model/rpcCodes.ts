/** The codes of the JSON-RPC errors that rxmcp acts on or sends. Importing them from the SDK would load all of it. */
export const RPC = {
  methodNotFound: -32601,
  invalidParams: -32602,
  internalError: -32603,
  headerMismatch: -32020,
  unsupportedVersion: -32022,
  visitRequired: -32042,
} as const;
