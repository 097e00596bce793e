import type { DurableCall } from '../durable/types.js';
import { McpClientError, type McpErrorCode } from '../model/errors.js';
import type { Failure } from './wire.js';

/**
 * What a page is told in place of an error's own message, which for these codes may quote a server's
 * stderr, an address or the storage. The other codes are about the user's own call.
 */
const PLAIN_WORDS: Partial<Record<McpErrorCode, string>> = {
  config: 'The backend is not set up correctly.',
  connect: 'The server is not available.',
  unauthorized: 'The server needs a sign-in, or other credentials.',
  timeout: 'The server did not answer in time.',
  interrupted: 'The call was interrupted. The tool may have run.',
  closed: 'The backend is shutting down.',
  overloaded: 'The backend is too busy.',
  storage: "The backend's storage has failed.",
  'unknown-tool': 'No tool of this name is available.',
  'duplicate-tool': 'Several tools have this name.',
};

const STATUSES: Partial<Record<McpErrorCode, number>> = {
  'invalid-arguments': 400,
  'unknown-call': 404,
  'too-large': 413,
  closed: 503,
  overloaded: 503,
  storage: 503,
};

/** A call as a page may see it. */
export function callForPage(call: DurableCall): DurableCall {
  const { error } = call;
  const message = error && PLAIN_WORDS[error.code];
  return message ? { ...call, error: { ...error, message } } : call;
}

/** A response that the store turns into an error with this code and message. */
export function refuse(status: number, code: McpErrorCode, message: string): Response {
  const body: Failure = { error: { code, message } };
  const headers = {
    'cache-control': 'no-store',
    ...(status === 405 && { allow: 'GET, POST' }),
    // The rest of the body is not read, so the socket can carry no further request.
    ...(status === 413 && { connection: 'close' }),
  };
  return Response.json(body, { status, headers });
}

/** The response for whatever was thrown. */
export function responseFor(error: unknown): Response {
  const status = error instanceof McpClientError && STATUSES[error.code];
  if (status) return refuse(status, error.code, PLAIN_WORDS[error.code] ?? error.message);
  return refuse(500, 'config', "The backend has failed. The handler's onError has the details.");
}
