import type { CallToolResult } from '@modelcontextprotocol/client';
import { identity, tap, type MonoTypeOperatorFunction } from 'rxjs';
import { Fault } from '../model/fault.js';
import type { Session } from '../model/session.js';
import { excerpt } from '../data/text.js';
import { sameData } from '../data/values.js';
import type { SessionEvent } from './converse.js';
import type { Outgoing } from './prepare.js';

function check(outgoing: Outgoing, session: Session, schema: object, result: CallToolResult): void {
  const {
    connection,
    request: { what },
  } = outgoing;
  const { secrets, validateOutput } = connection.setup;
  const { structuredContent: value } = result;
  const { mismatch, skipped } =
    value === undefined
      ? { mismatch: 'it has no structured content', skipped: [] }
      : session.checkOutput(schema, value);
  for (const rule of skipped.slice(0, 10))
    connection.warnOnce(`A part of the output schema of ${what} is not checked: ${rule}`);
  if (mismatch === undefined) return;

  // The reason may quote the value, and cut a secret in two.
  const cause = secrets.redactData(result) as CallToolResult;
  const reason = sameData(cause.structuredContent, value)
    ? mismatch
    : (session.checkOutput(schema, cause.structuredContent).mismatch ?? 'a masked value');
  const text = `gave a result for ${what} that does not fit its output schema: ${excerpt(secrets.redact(reason), 500)}`;
  const fault = new Fault(connection.name, 'protocol', text, { cause });
  if (validateOutput !== 'warn') throw fault;
  connection.warnOnce(fault.message);
}

/** Fails a call whose result breaks the tool's output schema, or warns of it, as `validateOutput` says. */
export function checkOutput(outgoing: Outgoing): MonoTypeOperatorFunction<SessionEvent> {
  const { outputSchema } = outgoing.definition;
  if (!outputSchema || !outgoing.connection.setup.validateOutput) return identity;
  return tap((event) => {
    if (event.type === 'result' && !event.result.isError)
      check(outgoing, event.lease.session, outputSchema, event.result);
  });
}
