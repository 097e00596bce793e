import { distinctUntilChanged, map, type Observable } from 'rxjs';
import { sameData } from '../data/values.js';
import type { McpErrorCode } from '../model/errors.js';
import type { ClientStatus, ConnectionStatus } from '../model/events.js';

const NO_WARNINGS: readonly string[] = Object.freeze([]);

const WHAT_IS_WRONG: Partial<Record<McpErrorCode, string>> = {
  config: 'is not set up correctly',
  denied: 'has an address that is not allowed',
  timeout: 'did not answer in time',
  unauthorized: 'needs a sign-in, or other credentials',
};

function withoutQuotes(name: string, status: ConnectionStatus): ConnectionStatus {
  const { error } = status;
  const what = (error && WHAT_IS_WRONG[error.code]) ?? 'is not available';
  const message = `Connection "${name}" ${what}. The client's status has the details.`;
  return { ...status, warnings: NO_WARNINGS, ...(error && { error: { ...error, message } }) };
}

/** A view may be one user's, and a warning or an error may quote what a server wrote about another's call. So a view gets neither text. */
export function asViewsSeeIt(status$: Observable<ClientStatus>): Observable<ClientStatus> {
  return status$.pipe(
    map((status) =>
      Object.entries(status).map(([name, each]) => [name, withoutQuotes(name, each)] as const),
    ),
    distinctUntilChanged(sameData),
    map((entries) => Object.freeze(Object.fromEntries(entries))),
  );
}
