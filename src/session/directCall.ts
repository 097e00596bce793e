import { isJSONRPCErrorResponse, ProtocolError } from '@modelcontextprotocol/client';
import type { Subscriber } from 'rxjs';
import type { ToolContext } from '../core/tool.js';
import { isRecord } from '../core/values.js';
import type { Channel } from './channel.js';

/** A reply's result. Throws its error, or says that it has neither in a valid form. */
function resultOf(reply: Record<string, unknown>): Record<string, unknown> {
  const { result } = reply;
  if (isRecord(result) && (result._meta === undefined || isRecord(result._meta))) return result;
  if (!isJSONRPCErrorResponse(reply)) throw new Error('its reply is malformed');
  throw ProtocolError.fromError(reply.error.code, reply.error.message, reply.error.data);
}

/**
 * Sends a tool call past the SDK's `Client`, whose dispatch would be a third of the call's cost.
 * Unsubscribing cancels it, unless it has ended.
 *
 * @remarks
 * Only for the legacy era without tracing, where a call is one request and one reply, and the SDK
 * adds nothing to either.
 */
export function callDirectly(
  subscriber: Subscriber<never>,
  { wire, faults }: Channel,
  params: { readonly name: string },
  context: ToolContext | undefined,
  onResult: (result: Record<string, unknown>) => void,
): void {
  const fail = (error: unknown) =>
    subscriber.closed || subscriber.error(faults.translate(error, `"${params.name}"`));
  const take = (reply: Record<string, unknown>) => {
    try {
      onResult(resultOf(reply));
    } catch (error) {
      fail(error);
    }
  };
  const id = wire.request('tools/call', params, { context, fail, take, rounds: 0 });
  subscriber.add(() => wire.cancel(id));
}
