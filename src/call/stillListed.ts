import { NEVER, type MonoTypeOperatorFunction } from 'rxjs';
import type { Lease } from '../connection/lease.js';
import { Fault } from '../model/fault.js';
import { andThen } from '../rx/single.js';
import type { ServerCall } from './serverCall.js';

/**
 * Lets a call into a session only if its tool is listed at this moment, as the policies saw it. If
 * an operator has yet to pass the server's new list on, the call waits; that list then starts it over.
 */
export function stillListed(call: ServerCall): MonoTypeOperatorFunction<Lease> {
  return andThen<Lease, Lease>((lease) => {
    lease.noteUse('tools');
    if (call.isCleared()) return lease;
    const text = `has changed ${call.what}, which was not called, because an operator keeps the old tool listed.`;
    call.obstacle = new Fault(call.connection.name, 'timeout', text);
    return NEVER;
  });
}
