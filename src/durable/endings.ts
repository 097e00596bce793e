import { stringifyExact } from '../data/json.js';
import { isUp } from '../connection/snapshot.js';
import type { CallToolResult, McpErrorCode, Ran } from '../index.js';
import { hasCode, McpClientError, messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Position } from '../model/ownCalls.js';
import type { Home } from './home.js';
import type { Ending, StoredCall } from './storedCall.js';

/** How many characters of JSON a call's arguments, and its result, may each have. */
export const MAX_STORED_LENGTH = 8 * 2 ** 20;

const INTERRUPTED =
  'The process that was making this call has ended. The tool may have run, so the call is not sent again.';

/** The codes of the failures that a later try may not meet. */
const PASSING: readonly McpErrorCode[] = ['connect', 'timeout', 'unauthorized', 'overloaded'];

function ranAt(position: Position | undefined): Ran {
  const { type = 'unsent' } = position?.stage ?? {};
  if (type === 'unsent') return 'no';
  return type === 'answered' ? 'yes' : 'maybe';
}

/** The ending of a call whose tool has given a result. */
export function withResult(result: CallToolResult): Ending {
  const { length } = stringifyExact(result);
  if (length <= MAX_STORED_LENGTH) return { state: 'done', result };
  const message = `The tool has run, but its result has ${length} characters, and a durable call stores at most ${MAX_STORED_LENGTH}.`;
  return { state: 'failed', error: { code: 'too-large', message, ran: 'yes' } };
}

/** The ending of a call that was cancelled at this position. */
export function cancelledAt(position: Position | undefined): Ending {
  const error = {
    code: 'aborted',
    message: 'The call was cancelled.',
    ran: ranAt(position),
  } as const;
  return { state: 'cancelled', error };
}

/** The ending of a call whose request was with its server when its process went. */
export function interrupted(lostRunner?: string): Ending {
  const error = { code: 'interrupted', message: INTERRUPTED, ran: 'maybe' } as const;
  return { state: 'failed', error, lostRunner };
}

/** The ending of a call that has failed. An error that is not rxmcp's was thrown by a policy. */
export function withError(error: unknown): Ending {
  const { ran = 'maybe' } = Object(error) as { ran?: Ran };
  if (hasCode(error, 'closed') && ran === 'maybe') return interrupted();
  const code = error instanceof McpClientError ? error.code : 'denied';
  return { state: 'failed', error: { code, message: messageOf(error), ran } };
}

/**
 * Whether a call that could go on from where it is should outlast this failure. Any call outlasts its
 * process and a storage that is down. One that a person has answered, or that its server has begun,
 * also outlasts a server that is down.
 */
export function isPassing(
  error: unknown,
  { position, meant, asked }: Pick<StoredCall, 'position' | 'meant' | 'asked'>,
  { servers }: Home,
): boolean {
  if (!(error instanceof McpClientError) || Fault.traitsOf(error).otherAccount) return false;
  if (error.code === 'closed' || error.code === 'storage') return true;
  if (asked === 0 && ranAt(position) === 'no') return false;
  const connection = servers.connections.get(meant?.connection ?? '');
  const isDown = connection !== undefined && !isUp(connection.snapshot);
  return PASSING.includes(error.code) || (error.code === 'unknown-tool' && isDown);
}
