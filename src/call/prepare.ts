import type { Tool } from '@modelcontextprotocol/client';
import type { Connection } from '../connection/connection.js';
import { OpenRequest } from '../connection/openRequest.js';
import type { Setup } from '../connection/setup.js';
import { isRecord } from '../data/values.js';
import { Fault } from '../model/fault.js';
import { isProtocolKey } from '../model/meta.js';
import type { ToolRequest } from '../model/session.js';
import { UNSENT, type Checkpoint } from '../model/stage.js';
import { TOOL_CONTEXT_MCP_EXCHANGE_KEY, type InvokeOptions } from '../model/tool.js';
import { Call } from './call.js';
import { argumentProblem } from './checkArguments.js';

/** Where a call goes on from when it next gets a session. */
export interface Bookmark {
  readonly stage: Checkpoint;
  /** The sign-in under which the server has given that stage, or under which the call was approved or first tried. */
  readonly signInId?: string;
  /** The connection's config at that time, if it was in this process. */
  readonly setup?: Setup;
}

/** A call that has passed the policies, as its connection gets it. */
export interface Outgoing extends Pick<ToolRequest, 'definition' | 'args' | 'meta'> {
  readonly call: Call;
  readonly connection: Connection;
  readonly request: OpenRequest;
  readonly start: Bookmark;
}

const isReserved = (key: string) => key === TOOL_CONTEXT_MCP_EXCHANGE_KEY || isProtocolKey(key);

function sendable(meta: InvokeOptions['meta'] = {}, connection: Connection) {
  const dropped = Object.keys(meta).filter(isReserved);
  if (dropped.length === 0) return meta;
  connection.warn(`Left out of _meta, since the name is reserved: ${dropped.join(', ')}`);
  return Object.fromEntries(Object.entries(meta).filter(([key]) => !isReserved(key)));
}

/**
 * Takes a call from the policies. Throws if it cannot be sent.
 *
 * @param definition - The server's own, as it was when the policies were applied to it.
 */
export function prepare(
  connection: Connection,
  definition: Tool,
  given: object | null | undefined,
  options: InvokeOptions,
  progressToken: string | number,
): Outgoing {
  const { name } = definition;
  const call = Call.of(options);
  if (!call) {
    const text = `did not call "${name}", because an operator has dropped the call's options. Pass them on: tool.invoke(args, options).`;
    throw new Fault(connection.name, 'config', text);
  }
  const args: unknown = given ?? {};
  const problem = isRecord(args)
    ? argumentProblem(args, definition.inputSchema)
    : 'its arguments must be an object.';
  if (problem)
    throw new Fault(connection.name, 'invalid-arguments', `cannot call "${name}": ${problem}`);
  call.context = options.context;
  call.hold(true);
  return {
    call,
    connection,
    definition,
    args: args as object,
    meta: { ...sendable(options.meta, connection), progressToken },
    request: new OpenRequest(connection, `"${name}"`, options, call),
    start: call.resumePoint({ connection: connection.name, tool: name }) ?? {
      stage: UNSENT,
      signInId: call.judgedUnder(connection),
    },
  };
}
