import { mergeMap, NEVER, of, type MonoTypeOperatorFunction } from 'rxjs';
import type { Lease } from '../connection/lease.js';
import { findByName } from '../data/byName.js';
import { sameData } from '../data/values.js';
import { Fault } from '../model/fault.js';
import type { Bookmark, Outgoing } from './prepare.js';
import { unlisted } from './unknownTool.js';

/**
 * Whether the call may be sent at this moment: not while the catalog has yet to show what the server
 * now lists. Throws if it may not be sent at all.
 */
export function isCleared({ call, connection, definition }: Outgoing): boolean {
  const listed = findByName(connection.snapshot.tools, definition.name);
  const isCleared = call.recheck(listed === undefined || sameData(listed, definition));
  if (!listed) throw unlisted(definition.name, connection.name);
  return isCleared;
}

/** What a server has said to one account, or at one address, is never taken to another. */
function checkAccount({ connection, request }: Outgoing, bookmark: Bookmark, lease: Lease): void {
  const { setup = connection.setup, signInId } = bookmark;
  const during = `during ${request.what}, so the call does not go on.`;
  if (signInId !== lease.session.signInId)
    throw new Fault(connection.name, 'unauthorized', `got another sign-in ${during}`, {
      otherAccount: true,
    });
  if (setup !== connection.setup)
    throw new Fault(connection.name, 'interrupted', `was configured anew ${during}`);
}

/**
 * Lets a call into a session only if its tool is listed at this moment, as the policies saw it. If
 * an operator has yet to pass the server's new list on, the call waits; that list then starts it
 * over. A call that is under way in this process may finish, but only with the account that began it.
 */
export function stillListed(
  outgoing: Outgoing,
  bookmark: Bookmark,
): MonoTypeOperatorFunction<Lease> {
  const { connection, request } = outgoing;
  return mergeMap((lease) => {
    lease.refreshIfStale('called');
    if (bookmark.stage.type !== 'unsent' || bookmark.signInId)
      checkAccount(outgoing, bookmark, lease);
    if (bookmark.setup || isCleared(outgoing)) return of(lease);
    const text = `has changed ${request.what}, which was not called, because an operator keeps the old tool listed.`;
    return NEVER.pipe(request.onTimeoutFailWith(new Fault(connection.name, 'timeout', text)));
  });
}
