import type { Tool } from '@modelcontextprotocol/client';
import { catchError, defer, identity, type Observable } from 'rxjs';
import { captureContext } from '../connection/asyncContext.js';
import type { Connection } from '../connection/connection.js';
import type { OwnCallOptions } from '../model/ownCalls.js';
import type { CallEvent, InvokeOptions } from '../model/tool.js';
import { unquoted } from '../model/unquoted.js';
import { awaitFreshTools } from './awaitFreshTools.js';
import { Call } from './call.js';
import { checkOutput } from './checkOutput.js';
import { converse } from './converse.js';
import { findTool } from './findTool.js';
import type { CallOrigin, Wanted } from './origin.js';
import { passPolicies } from './passPolicies.js';
import { prepare, type Bookmark } from './prepare.js';
import { resendIfNotRun } from './resendIfNotRun.js';
import { send } from './send.js';
import { stillListed } from './stillListed.js';
import { track } from './track.js';
import { wake } from './wake.js';
import { withinDeadline } from './withinDeadline.js';

const withoutQuotes = catchError<CallEvent, never>((error: unknown) => {
  throw unquoted(error);
});

// The path of a call, in two halves. The user's operators stand between them: `passPolicies` calls
// the catalog's tool, and the innermost tool calls `callServer`.

/** From the caller to the policies. */
export function callTool(
  origin: CallOrigin,
  wanted: Wanted,
  args: object | undefined,
  options: OwnCallOptions = {},
): Observable<CallEvent> {
  return defer(() => {
    const call = new Call(wanted.name, args, options, captureContext());
    call.isThroughView ||= origin.isView;
    return findTool(origin, wanted, options).pipe(passPolicies(origin, call), track(origin, call));
  });
}

/** From the policies to the server, and back. */
export function callServer(
  connection: Connection,
  definition: Tool,
  args: object | undefined,
  options: InvokeOptions,
  progressToken: string | number,
): Observable<CallEvent> {
  const outgoing = prepare(connection, definition, args, options, progressToken);
  const { request } = outgoing;
  const sendFrom = (bookmark: Bookmark, refusals: readonly string[]) =>
    wake(connection).pipe(
      stillListed(outgoing, bookmark),
      send(connection, request, (lease) => converse(outgoing, lease, bookmark, refusals)),
    );
  return sendFrom(outgoing.start, []).pipe(
    resendIfNotRun(connection, sendFrom),
    withinDeadline(connection, request),
    checkOutput(outgoing),
    awaitFreshTools(),
    // Here already, since an operator may put an error's words into a result.
    outgoing.call.isThroughView ? withoutQuotes : identity,
  );
}
