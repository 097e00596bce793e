import { distinctUntilChanged, map, type Observable } from 'rxjs';
import { sameData } from '../data/values.js';
import type { ClientStatus, ConnectionStatus } from '../model/events.js';
import { unquotedText } from '../model/unquoted.js';

const NO_WARNINGS: readonly string[] = Object.freeze([]);

function withoutQuotes(name: string, status: ConnectionStatus): ConnectionStatus {
  const { error } = status;
  const told = error && { ...error, message: `Connection "${name}" ${unquotedText(error.code)}` };
  return { ...status, warnings: NO_WARNINGS, ...(told && { error: told }) };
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
