import { randomUUID } from 'node:crypto';
import { WebStandardStreamableHTTPServerTransport as HttpTransport } from '@modelcontextprotocol/server';
import { isInitializeRequest, type Server } from '@modelcontextprotocol/server';

/** Many hosts never end their session, so past this number the one that was used longest ago is ended. */
const MAX_SESSIONS = 1000;

/** An HTTP error in the form that the SDK's clients show. */
export function refusal(status: number, message: string, code = -32000): Response {
  return Response.json({ jsonrpc: '2.0', error: { code, message }, id: null }, { status });
}

/** The sessions of legacy hosts on HTTP. Without one, such a host would hear of no change, and could cancel no call. */
export class LegacySessions {
  readonly #byId = new Map<string, HttpTransport>();

  constructor(private readonly newServer: () => Server) {}

  async handle(request: Request, parsedBody: unknown): Promise<Response> {
    const id = request.headers.get('mcp-session-id');
    if (id === null && !isInitializeRequest(parsedBody))
      return refusal(400, 'The Mcp-Session-Id header is missing. Send initialize first.');
    const transport = id === null ? await this.#open() : this.#byId.get(id);
    if (!transport) return refusal(404, 'Session not found', -32001);
    if (id !== null && this.#byId.delete(id)) this.#byId.set(id, transport);
    const response = await transport.handleRequest(request, { parsedBody });
    if (transport.sessionId === undefined) await transport.close();
    return response;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#byId.values()].map((transport) => transport.close()));
  }

  async #open(): Promise<HttpTransport> {
    const transport = new HttpTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => {
        const [oldest] = this.#byId.values();
        if (this.#byId.size >= MAX_SESSIONS) void oldest?.close();
        this.#byId.set(id, transport);
      },
    });
    transport.onclose = () => void this.#byId.delete(transport.sessionId ?? '');
    await this.newServer().connect(transport);
    return transport;
  }
}
