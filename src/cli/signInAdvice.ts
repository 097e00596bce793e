import { catchError, first, map, throwError } from 'rxjs';
import { hasCode, McpClientError } from '../model/errors.js';
import type { ToolSource } from '../index.js';

/** What to do about a server that waits for a sign-in. */
export function signInAdvice(name: string): string {
  const word = /^[\p{L}\d_][\p{L}\d_.-]*$/u.test(name) ? name : 'NAME';
  return `A sign-in is needed. Run "rxmcp login ${word}" with the same --config or URL.`;
}

/** A source whose calls advise `rxmcp login`, where the library would advise a programmer. */
export function withSignInAdvice<S extends ToolSource>(source: S): S {
  const advise = (error: unknown) => {
    const connection = hasCode(error, 'unauthorized') && error.connection;
    if (!connection) return throwError(() => error);
    return source.status$.pipe(
      first(),
      map((status) => {
        if (!status[connection]?.authorizationUrl) throw error;
        throw new McpClientError('unauthorized', signInAdvice(connection), { connection });
      }),
    );
  };
  const streamTool: ToolSource['streamTool'] = (name, args, options) =>
    source.streamTool(name, args, options).pipe(catchError(advise));
  const view: ToolSource['view'] = (...operators) => withSignInAdvice(source.view(...operators));
  return Object.create(source, { streamTool: { value: streamTool }, view: { value: view } }) as S;
}
