import type { ServerContext } from '@modelcontextprotocol/server';
import { stringifyExact } from '../../data/json.js';
import { sortKeys } from '../../data/sortKeys.js';
import type { ToolContext } from '../../index.js';

/** Text that is equal for equal data. What JSON cannot hold, such as a live object with a cycle, counts as nothing. */
export function canonical(value: unknown): string {
  try {
    return stringifyExact(value, sortKeys) ?? '';
  } catch {
    return '';
  }
}

/** Who has made a request, as far as the gateway can tell: the credential, and the context that it was given. */
export function callerOf({ http }: ServerContext, context: ToolContext | undefined): string {
  const { token, clientId, extra } = http?.authInfo ?? {};
  // A subject stays the same when a token is refreshed.
  const subject = extra?.sub === undefined ? undefined : canonical([clientId, extra.sub]);
  const credential = subject ?? token ?? http?.req?.headers.get('authorization') ?? '';
  return context
    ? [credential, ...Object.entries(context).map(canonical).sort()].join('\n')
    : credential;
}
