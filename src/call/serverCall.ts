import type { Tool } from '@modelcontextprotocol/client';
import type { Connection } from '../connection/connection.js';
import { Flight } from '../connection/flight.js';
import { CallRecord } from '../model/callRecord.js';
import { Fault } from '../model/fault.js';
import { isProtocolKey } from '../model/meta.js';
import type { WireCall } from '../model/session.js';
import { TOOL_CONTEXT_MCP_EXCHANGE_KEY, type CallOptions } from '../model/tool.js';
import { findByName, isRecord, sameData } from '../data/values.js';
import { unlisted } from './unknownTool.js';

const isReserved = (key: string) => key === TOOL_CONTEXT_MCP_EXCHANGE_KEY || isProtocolKey(key);

function sendable(meta: CallOptions['meta'] = {}, connection: Connection) {
  const dropped = Object.keys(meta).filter(isReserved);
  if (dropped.length === 0) return meta;
  connection.warn(`Left out of _meta, since the name is reserved: ${dropped.join(', ')}`);
  return Object.fromEntries(Object.entries(meta).filter(([key]) => !isReserved(key)));
}

/** A tool call that has passed the policies, and is now its connection's. */
export class ServerCall extends Flight {
  readonly #args: object;
  readonly #meta: WireCall['meta'];

  /** @param definition - The server's own, as it was when the policies were applied to it. */
  constructor(
    connection: Connection,
    readonly definition: Tool,
    args: object | null | undefined,
    options: CallOptions,
    progressToken: string | number,
  ) {
    const given: unknown = args ?? {};
    if (!isRecord(given)) {
      const text = `cannot call "${definition.name}": its arguments must be an object.`;
      throw new Fault(connection.name, 'invalid-arguments', text);
    }
    super(connection, `"${definition.name}"`, options, CallRecord.of(options));
    this.#args = given;
    this.#meta = { ...sendable(options.meta, connection), progressToken };
    this.markSent(false);
  }

  /**
   * Whether the call may be sent at this moment: not while the catalog has yet to show what the
   * server now lists. Throws if it may not be sent at all.
   */
  isCleared(): boolean {
    const { connection, definition, record } = this;
    const listed = findByName(connection.snapshot.tools, definition.name);
    const isCurrent = listed === undefined || sameData(listed, definition);
    const isCleared = record ? record.confirm(isCurrent) : isCurrent;
    if (!listed || (!record && !isCurrent)) throw unlisted(definition.name, connection.name);
    return isCleared;
  }

  toWire(): WireCall {
    if (!this.record) CallRecord.noteUnrecordedSend();
    return {
      tool: this.definition,
      args: this.#args,
      meta: this.#meta,
      caller: this,
      confirm: () => this.#confirmAfterWait(),
      hasVisited: this.wasResentFor('visit'),
    };
  }

  #confirmAfterWait(): void {
    const { connection, lease } = this;
    // A session that has been replaced no longer says what is listed, so the call waits for the next.
    const isOutdated =
      lease !== connection.snapshot.lease && connection.snapshot.state !== 'closed';
    this.markSent(false);
    const isCleared = !isOutdated && this.isCleared();
    this.markSent(true);
    if (!isCleared)
      throw new Fault(connection.name, 'connect', 'changed while a call waited.', { notRun: true });
  }
}
