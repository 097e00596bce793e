import { McpClientError, type Ran } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import { unquoted } from '../model/unquoted.js';
import type { Call } from './call.js';
import type { CallOrigin } from './origin.js';

const CERTAINTY: readonly Ran[] = ['no', 'maybe', 'yes'];

/** What a call's caller gets for an error: it says whether the tool has run, and shows no secret. */
export function callFailure(origin: CallOrigin, call: Call, thrown: unknown): unknown {
  const cause = call.isThroughView ? unquoted(thrown) : thrown;
  if (!(cause instanceof Error)) return cause;
  // A connection gives one error to all its calls.
  const error = cause instanceof Fault ? cause.copy() : cause;
  // An operator may have made a call of its own, which knows more.
  const { ran: said = 'no' } = cause as { ran?: Ran };
  const own = call.ran;
  Reflect.set(error, 'ran', CERTAINTY.indexOf(said) > CERTAINTY.indexOf(own) ? said : own);

  // An operator's error may quote a definition, and a server may have put a secret there.
  const secrets = origin.servers.connections.get(call.connection ?? '')?.setup.secrets;
  const message = error instanceof McpClientError && secrets?.redact(error.message);
  if (message && message !== error.message)
    Object.assign(error, { message, stack: secrets?.redact(error.stack ?? '') });
  return error;
}
