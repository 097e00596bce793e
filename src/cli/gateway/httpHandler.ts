import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createMcpHandler, isLegacyRequest } from '@modelcontextprotocol/server';
import { localhostAllowedHostnames, localhostAllowedOrigins } from '@modelcontextprotocol/server';
import { validateHostHeader, validateOriginHeader } from '@modelcontextprotocol/server';
import { fromEvent, takeUntil } from 'rxjs';
import { messageOf } from '../../model/errors.js';
import { announceChanges } from '../../server/changes.js';
import { FIRST_MODERN_VERSION } from '../../server/host.js';
import type { Gateway } from './gateway.js';
import { LegacySessions, refusal } from './legacySessions.js';
import { followListen, isListen } from './listens.js';
import { readBody, requestOf, respond } from './nodeHttp.js';
import { MAX_MESSAGE_BYTES, readJson } from './wireJson.js';

const sha256 = (text: string) => createHash('sha256').update(text).digest();

/** The refusal for a request that comes from a web page, by a rebound name, or without the token. */
function guard(token: string): (incoming: IncomingMessage) => Response | undefined {
  const expected = sha256(token);
  return ({ headers: { host, origin, authorization = '' }, url = '', method = '' }) => {
    if (!validateHostHeader(host, localhostAllowedHostnames()).ok)
      return refusal(403, 'The Host header must name this machine.');
    if (!validateOriginHeader(origin, localhostAllowedOrigins()).ok)
      return refusal(403, 'A page of another origin may not use the gateway.');
    if (!/^\/mcp\/?(\?|$)/.test(url)) return refusal(404, 'The endpoint is /mcp.');
    if (!['GET', 'POST', 'DELETE'].includes(method)) return refusal(405, 'Method not allowed.');
    const [, given = ''] = /^Bearer +(.+)$/i.exec(authorization) ?? [];
    if (timingSafeEqual(sha256(given), expected)) return undefined;
    const response = refusal(401, "Send the gateway's token as Authorization: Bearer TOKEN.");
    response.headers.set('www-authenticate', 'Bearer');
    return response;
  };
}

/** Answers the HTTP requests of hosts of both protocol versions. */
export function httpHandler({ offer, newServer, warn }: Gateway, token: string) {
  const refuse = guard(token);
  // The SDK makes a server for each request, and that of a call needs no handlers for content.
  const toolsOnly = { ...offer, content: undefined };
  const modern = createMcpHandler(
    ({ requestInfo }) =>
      newServer(requestInfo?.headers.get('mcp-method') === 'tools/call' ? toolsOnly : offer),
    { legacy: 'reject' },
  );
  const legacy = new LegacySessions(() => newServer(offer));
  const follow = announceChanges(offer, (event) => modern.bus.publish(event));

  async function route(
    request: Request,
    outgoing: ServerResponse,
    parsedBody?: unknown,
  ): Promise<Response> {
    const { headers } = request;
    // Asking the SDK takes a second look at the whole message, so the plain cases are told by their headers.
    const isLegacy =
      (headers.get('mcp-protocol-version') ?? '') < FIRST_MODERN_VERSION &&
      (headers.has('mcp-session-id') || (await isLegacyRequest(request, parsedBody)));
    if (isLegacy) return legacy.handle(request, parsedBody);
    if (isListen(parsedBody) && !outgoing.destroyed) {
      const following$ = followListen(parsedBody, follow).pipe(
        takeUntil(fromEvent(outgoing, 'close')),
      );
      await new Promise<unknown>((next) =>
        following$.subscribe({ next, complete: () => next(undefined) }),
      );
    }
    return modern.fetch(request, { parsedBody });
  }

  async function answer(incoming: IncomingMessage, outgoing: ServerResponse): Promise<Response> {
    const request = requestOf(incoming, outgoing);
    if (request.method !== 'POST') return route(request, outgoing);
    const body = await readBody(incoming);
    if (body === undefined)
      return refusal(413, `The request is over ${MAX_MESSAGE_BYTES / 2 ** 20} MiB.`);
    const message = readJson(body);
    if (message === undefined)
      return refusal(400, 'Parse error: the body is not valid JSON', -32700);
    return route(request, outgoing, message);
  }

  async function handle(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    try {
      await respond(refuse(incoming) ?? (await answer(incoming, outgoing)), outgoing);
    } catch (error) {
      warn(`A request could not be answered: ${messageOf(error)}`);
      outgoing.destroy();
    }
  }

  return { handle, close: () => Promise.all([modern.close(), legacy.close()]) };
}
