import type { ServerCapabilities } from '@modelcontextprotocol/client';
import { Fault } from '../model/fault.js';
import type { Session } from '../model/session.js';

/** The session, if its server has the capability. Throws `protocol` if it has not. */
export function withCapability(
  connection: string,
  session: Session,
  capability: keyof ServerCapabilities,
  flag?: string,
): Session {
  const { capabilities, protocolVersion } = session.initializeResult;
  const declared: Record<string, unknown> | undefined = capabilities[capability];
  if (declared && (flag === undefined || declared[flag])) return session;
  // Completion is older than its capability.
  if (capability === 'completions' && protocolVersion < '2025-03-26') return session;
  const missing = flag ? `${capability}.${flag}` : capability;
  const text = `cannot do that: its server lacks the capability "${missing}".`;
  throw new Fault(connection, 'protocol', text);
}
