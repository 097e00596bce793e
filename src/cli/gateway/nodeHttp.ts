import type { IncomingMessage, ServerResponse } from 'node:http';
import { MAX_MESSAGE_BYTES, unmarkBytes } from './wireJson.js';

// Between Node's HTTP and the SDK's `Request` and `Response`. The stock adapters would need two more
// web streams to keep the digits of large integers, and those cost as much as all the rest of a call.

/** A request's body, or `undefined` if it is too large or broke off. */
export function readBody(incoming: IncomingMessage): Promise<string | undefined> {
  return new Promise((resolve) => {
    let chunks: Buffer[] = [];
    let bytes = 0;
    incoming.on('data', (chunk: Buffer) => {
      if ((bytes += chunk.length) <= MAX_MESSAGE_BYTES) return void chunks.push(chunk);
      chunks = [];
      resolve(undefined);
    });
    incoming.on('end', () => resolve(Buffer.concat(chunks).toString()));
    incoming.on('close', () => resolve(undefined));
  });
}

/** A request without its body. Its signal aborts if the host hangs up before the response has ended. */
export function requestOf(incoming: IncomingMessage, outgoing: ServerResponse): Request {
  const hangUp = new AbortController();
  outgoing.on('close', () => outgoing.writableEnded || hangUp.abort());
  const { method, headers } = incoming as { method: string; headers: Record<string, string> };
  const request = new Request(`http://${headers.host}/mcp`, { method, headers });
  // As an option, the signal would be copied, which is slow.
  return Object.defineProperty(request, 'signal', { value: hangUp.signal });
}

/** Writes a response as fast as the host reads it. */
export async function respond(
  { status, headers, body }: Response,
  outgoing: ServerResponse,
): Promise<void> {
  outgoing.writeHead(status, Object.fromEntries(headers));
  // A stream that only carries changes may stay silent for long.
  if (outgoing.req.method === 'GET') outgoing.flushHeaders();
  const reader = body?.getReader();
  let proceed = () => {};
  const stop = () => {
    if (!outgoing.writableEnded) reader?.cancel().catch(() => undefined);
    proceed();
  };
  if (outgoing.destroyed) return stop();
  outgoing.on('close', stop).on('drain', () => proceed());
  for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
    if (!outgoing.write(unmarkBytes(part.value)) && !outgoing.destroyed)
      await new Promise<void>((resolve) => (proceed = resolve));
  }
  outgoing.end();
}
