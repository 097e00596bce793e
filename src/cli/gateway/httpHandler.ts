import { createHash, timingSafeEqual } from 'node:crypto';
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  isLegacyRequest,
} from '@modelcontextprotocol/server';
import { localhostAllowedHostnames, localhostAllowedOrigins } from '@modelcontextprotocol/server';
import { originValidationResponse, readRequestBody } from '@modelcontextprotocol/server';
import { takeUntil } from 'rxjs';
import { aborts } from '../../rx/abortOn.js';
import { announceChanges } from '../../server/changes.js';
import type { Gateway } from './gateway.js';
import { LegacySessions, refusal } from './legacySessions.js';
import { followListen, isListen } from './listens.js';
import { MAX_MESSAGE_BYTES, readJson, unmarkBody } from './wireJson.js';

const sha256 = (text: string) => createHash('sha256').update(text).digest();

/** The refusal for a request that comes from a web page, by a rebound name, or without the token. */
function guard(token: string): (request: Request) => Response | undefined {
  const expected = sha256(token);
  const withoutToken = ({ headers }: Request) => {
    const [, given = ''] = /^Bearer +(.+)$/i.exec(headers.get('authorization') ?? '') ?? [];
    if (timingSafeEqual(sha256(given), expected)) return undefined;
    const response = refusal(401, "Send the gateway's token as Authorization: Bearer TOKEN.");
    response.headers.set('www-authenticate', 'Bearer');
    return response;
  };
  return (request) =>
    hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
    originValidationResponse(request, localhostAllowedOrigins()) ??
    (new URL(request.url).pathname === '/mcp'
      ? withoutToken(request)
      : refusal(404, 'The endpoint is /mcp.'));
}

/** Answers the HTTP requests of hosts of both protocol versions. */
export function httpHandler({ offer, newServer }: Gateway, token: string) {
  const refuse = guard(token);
  const modern = createMcpHandler(newServer, { legacy: 'reject' });
  const legacy = new LegacySessions(newServer);
  const follow = announceChanges(offer, (event) => modern.bus.publish(event));

  async function route(request: Request, parsedBody: unknown): Promise<Response> {
    if (await isLegacyRequest(request, parsedBody)) return legacy.handle(request, parsedBody);
    if (isListen(parsedBody)) {
      const following$ = followListen(parsedBody, follow).pipe(takeUntil(aborts(request.signal)));
      await new Promise<unknown>((next) =>
        following$.subscribe({ next, complete: () => next(undefined) }),
      );
    }
    return modern.fetch(request, { parsedBody });
  }

  async function fetch(request: Request): Promise<Response> {
    const refused = refuse(request);
    if (refused) return refused;
    if (request.method !== 'POST') return route(request, undefined);
    const body = await readRequestBody(request, MAX_MESSAGE_BYTES);
    if (body.tooLarge)
      return refusal(413, `The request is over ${MAX_MESSAGE_BYTES / 2 ** 20} MiB.`);
    const message = readJson(body.text);
    if (message === undefined)
      return refusal(400, 'Parse error: the body is not valid JSON', -32700);
    return unmarkBody(await route(request, message));
  }

  return { fetch, close: () => Promise.all([modern.close(), legacy.close()]) };
}
