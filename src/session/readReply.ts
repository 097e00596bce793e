import type { Fault } from '../model/fault.js';
import { isTooDeep, MAX_DEPTH } from '../data/nesting.js';
import { excerpt } from '../data/text.js';
import { isRecord } from '../data/values.js';
import type { Fields } from './fields.js';
import { ServerError, type Faults } from './faults.js';

/** A request, as far as reading its reply needs it. */
export interface Asked {
  readonly method: string;
  readonly params: Fields | undefined;
}

/** Their items are measured one by one, so that one bad item cannot fail the rest. */
const LISTS = new Set(['tools/list', 'resources/list', 'resources/templates/list', 'prompts/list']);

/** A request as an error names it. */
export function describe({ method, params }: Asked): string {
  return method === 'tools/call' ? `"${params?.name as string}"` : method;
}

/** The fault for a JSON-RPC error. It shows the server's own words, however they are wrapped. */
export function toFault(error: unknown, what: string, faults: Faults, status?: number): Fault {
  const { secrets } = faults;
  const { code, message, data } = isRecord(error) ? error : { message: error, code: 0, data: 0 };
  const words =
    typeof message === 'string' ? message : isTooDeep(error) ? '' : JSON.stringify(error);
  const said = secrets.redact(words);
  if (!isRecord(error) || typeof code !== 'number')
    return faults.make('protocol', `answered ${what} with an error: ${excerpt(said, 2000)}`, {
      status,
    });
  const kept = data === null || isTooDeep(data) ? undefined : secrets.redactData(data);
  const text = `answered ${what} with error ${code}: ${excerpt(said, 2000)}`;
  const cause = new ServerError(code, said, kept);
  const visits = isRecord(data) && kept !== undefined ? data.elicitations : undefined;
  return faults.make('protocol', text, { cause, rpcCode: code, status, visits });
}

/**
 * Reads a reply to any request, in either era: it gives the result, or throws the fault.
 *
 * @param status - Given where the reply came in an HTTP response that failed.
 */
export function readReply(reply: Fields, asked: Asked, faults: Faults, status?: number): Fields {
  const { result, error } = reply;
  if (error !== undefined && error !== null) throw toFault(error, describe(asked), faults, status);
  if (isRecord(result)) {
    if (LISTS.has(asked.method) || !isTooDeep(result)) return result;
    const text = `answered ${describe(asked)} with data that is nested more than ${MAX_DEPTH} levels deep.`;
    throw faults.make('too-large', text, { answered: true });
  }
  // An empty result in another spelling will do, but it must not pass for a tool's success.
  const isEmpty = result === null || (Array.isArray(result) && result.length === 0);
  if (isEmpty && asked.method !== 'tools/call' && asked.method !== 'tasks/result') return {};
  throw faults.make('protocol', `answered ${describe(asked)} with a result that is no object.`);
}
