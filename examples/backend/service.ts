// One MCP client for the whole process, and a view of it for each user.
import express, { type NextFunction, type Request, type Response } from 'express';
import { firstValueFrom, fromEvent, takeUntil } from 'rxjs';
import { createAsyncClient, filterTools, interceptCalls, McpClientError } from 'rxmcp';
import type { McpErrorCode, ToolContext, ToolSource } from 'rxmcp';
import { listen } from './listen.js';
import { users, type User } from './users.js';

/** The handshake and the tool list belong to no user, so they go out as the service. */
function headers(context?: ToolContext) {
  const user = context?.exchange as User | undefined;
  return { Authorization: `Bearer ${user?.workspaceToken ?? 'service-token'}` };
}

/** This user's tools. Each call carries the user in `exchange`, which never goes into `_meta`. */
function viewFor(mcp: ToolSource, user: User): ToolSource {
  return mcp.view(
    filterTools((_connection, tool) => user.canWrite || tool.annotations?.readOnlyHint === true),
    interceptCalls((call, next) => {
      const context = { ...call.options.context, user: user.name, exchange: user };
      return next({ ...call, options: { ...call.options, context } });
    }),
  );
}

const STATUSES: Partial<Record<McpErrorCode, number>> = { 'unknown-tool': 404, timeout: 504 };

/** Ends a response with an error. Once progress has been sent, it can only be the last line. */
function fail(response: Response, status: number, code: string, message: string) {
  if (!response.headersSent) response.status(status).type('json');
  response.end(`${JSON.stringify({ type: 'error', code, message })}\n`);
}

type UserResponse = Response<unknown, { view: ToolSource }>;

async function listTools(_request: Request, response: UserResponse) {
  const tools = await firstValueFrom(response.locals.view.tools$);
  response.json(tools.map(({ name, definition }) => ({ ...definition, name })));
}

/** Answers with one line of JSON for each progress event, then one for the result. */
function callTool(request: Request<{ name: string }>, response: UserResponse, next: NextFunction) {
  if (Array.isArray(request.body)) {
    return fail(response, 400, 'bad-request', 'The arguments must be a JSON object.');
  }
  // The caller may have left while its body was being read, and `close` does not come twice.
  if (response.closed) return;
  response.type('application/x-ndjson');
  response.locals.view
    .streamTool(request.params.name, request.body)
    // When the caller goes away this unsubscribes, which cancels the call at the MCP server.
    .pipe(takeUntil(fromEvent(response, 'close')))
    .subscribe({
      next: (event) => response.write(`${JSON.stringify(event)}\n`),
      complete: () => response.end(),
      error: next,
    });
}

function onError(
  error: Error & { status?: number },
  _request: Request,
  response: Response,
  _next: NextFunction,
) {
  if (error instanceof McpClientError) {
    fail(response, STATUSES[error.code] ?? 502, error.code, error.message);
  } else if (error.status && error.status < 500) {
    fail(response, error.status, 'bad-request', error.message);
  } else {
    console.error(error);
    fail(response, 500, 'internal', 'The service failed.');
  }
}

export async function startService(workspaceUrl: string, port = 0) {
  const mcp = createAsyncClient({ connections: { workspace: { url: workspaceUrl, headers } } });
  await mcp.ready();

  const app = express()
    .use((request, response, next) => {
      const user = users.get(request.headers.authorization);
      if (!user) return fail(response, 401, 'unauthorized', 'Send Authorization: Bearer <key>.');
      // A view opens no connection and needs no closing, so each request can have its own.
      response.locals.view = viewFor(mcp, user);
      next();
    })
    .get('/tools', listTools)
    // Any content type is read as JSON, so that `curl -d` cannot lose its arguments.
    .post('/tools/:name', express.json({ limit: '100kb', type: () => true }), callTool)
    .use(onError);

  const http = await listen(app, port);
  return {
    url: http.url,
    async close() {
      await mcp.close();
      await http.close();
    },
  };
}
