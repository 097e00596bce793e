import { isRecord } from '../data/values.js';
import { hasCode } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import { RPC } from '../model/rpcCodes.js';

/** The error codes of the events extension. */
const EVENTS = { notFound: -32023, forbidden: -32024, exhausted: -32025, unsupported: -32026 };

const REFUSALS: readonly unknown[] = [
  RPC.methodNotFound,
  RPC.invalidParams,
  RPC.headerMismatch,
  ...Object.values(EVENTS),
];

/** Whether the same request would fail again. */
export function isFinal(error: unknown): boolean {
  const { permanent = false, rpcCode } = Fault.traitsOf(error);
  const isOurs = (['unauthorized', 'too-large', 'invalid-arguments'] as const).some((code) =>
    hasCode(error, code),
  );
  return permanent || isOurs || REFUSALS.includes(rpcCode);
}

/** Whether the server has replaced the event type with one of another schema. */
export function isSchemaChange(error: unknown): boolean {
  if (Fault.traitsOf(error).rpcCode !== EVENTS.unsupported) return false;
  const { data } = Object((error as Fault).cause) as { data?: unknown };
  return isRecord(data) && data.reason === 'schema_changed';
}

/** Whether a refusal may only mean that the event type has changed since it was listed. */
export function mayBeOutdated(error: unknown): boolean {
  const { rpcCode } = Fault.traitsOf(error);
  return rpcCode === EVENTS.notFound || rpcCode === RPC.headerMismatch || isSchemaChange(error);
}
