import { defer, type Observable } from 'rxjs';
import { captureContext } from '../connection/asyncContext.js';
import { resendIfNotRun } from '../connection/resendIfNotRun.js';
import { send } from '../connection/send.js';
import { wake } from '../connection/wake.js';
import { withinDeadline } from '../connection/withinDeadline.js';
import { CallRecord } from '../model/callRecord.js';
import type { CallEvent, CallOptions } from '../model/tool.js';
import { awaitFreshTools } from './awaitFreshTools.js';
import { checkOutput } from './checkOutput.js';
import { findTool, type Wanted } from './findTool.js';
import { passPolicies } from './passPolicies.js';
import type { CallOrigin } from './scope.js';
import type { ServerCall } from './serverCall.js';
import { stillListed } from './stillListed.js';
import { track } from './track.js';

// The path of a call, in two halves. The user's operators stand between them: `passPolicies` calls
// the catalog's tool, and the innermost tool calls `callServer`.

/** From the caller to the policies. */
export function callTool(
  origin: CallOrigin,
  wanted: Wanted,
  args: object | undefined,
  options: CallOptions = {},
): Observable<CallEvent> {
  return defer(() => {
    const record = new CallRecord(wanted.name, options, captureContext());
    const call = { origin, record, args, options };
    return findTool(call, wanted).pipe(passPolicies(call), track(call));
  });
}

/** From the policies to the server, and back. */
export function callServer(call: ServerCall): Observable<CallEvent> {
  return wake(call.connection).pipe(
    stillListed(call),
    send(call, (session) => session.call(call.toWire())),
    resendIfNotRun(call),
    withinDeadline(call),
    checkOutput(call),
    awaitFreshTools(call),
  );
}
