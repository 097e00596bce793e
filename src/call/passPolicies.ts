import { concat, defer, identity, mergeMap, Observable, of, retry, takeUntil } from 'rxjs';
import type { OperatorFunction } from 'rxjs';
import { sameData } from '../data/values.js';
import { McpClientError } from '../model/errors.js';
import { isRepeatable, type CallEvent, type McpTool } from '../model/tool.js';
import { abortOn } from '../rx/abortOn.js';
import type { Call } from './call.js';
import { relisted, type Found } from './findTool.js';
import type { CallOrigin } from './origin.js';
import { toolLeft } from './unknownTool.js';

/** How often one call passes the policies again, before its tool counts as too restless to call. */
const MAX_PASSES = 10;

/** Says that a call's policies have seen another definition than the one that would run. */
export class DefinitionChanged extends McpClientError {
  readonly #call: Call;

  constructor(call: Call, { name, connection }: McpTool) {
    const message = `Tool "${name}" was not called, because its definition keeps changing.`;
    super('unknown-tool', message, { connection: connection.name });
    this.#call = call;
  }

  /** Whether an error tells this call, rather than one that it has made, to start over. */
  static restarts(call: Call, error: unknown): boolean {
    return error instanceof DefinitionChanged && error.#call === call;
  }
}

/** Why a call must not go on with the tool that its policies saw, if there is a reason. */
function whyNot(origin: CallOrigin, call: Call, seen: McpTool, isCurrent: boolean) {
  const tool = relisted(origin.present ?? [], seen);
  if (!tool) return toolLeft(seen, origin);
  if (tool === seen || (isCurrent && sameData(tool.definition, seen.definition))) return;
  if (!call.wasSent || isRepeatable(tool)) return new DefinitionChanged(call, tool);
  const message = `Tool "${tool.name}" has changed during a call that may have run, so the call is not repeated.`;
  return new McpClientError('interrupted', message, { connection: tool.connection.name });
}

/** Errors if the tool has left or changed: when the catalog changes while the call is held, or when the call asks to go on. */
function toolChanges(origin: CallOrigin, call: Call, seen: McpTool): Observable<never> {
  return new Observable((subscriber) => {
    const seenList = origin.present;
    let isCurrent = true;
    const check = () => {
      const error = origin.present === seenList ? undefined : whyNot(origin, call, seen, isCurrent);
      if (!error) return undefined;
      call.failure = { error };
      subscriber.error(error);
      return error;
    };
    call.beginPass((current) => {
      isCurrent &&= current;
      const error = check();
      if (error) throw error;
      return current;
    });
    return origin.lists$.subscribe({
      next: () => call.isHeld && check(),
      error: () => undefined,
    });
  });
}

/**
 * Calls the catalog's tool, which is the way through all its operators. Until the call is sent, it
 * fails if that tool leaves the catalog, and starts over if its definition changes.
 */
export function passPolicies(origin: CallOrigin, call: Call): OperatorFunction<Found, CallEvent> {
  const { args, options } = call;
  return mergeMap(({ tool: found, waitedMs }) => {
    const connection = found.connection.name;
    call.found(found, origin.runtime.nextCallId(), waitedMs);
    const noted$ = call.parent ? undefined : call.journal?.found(found);
    origin.emit({ type: 'call-start', connection, callId: call.callId, tool: call.tool });
    // Merged sources do not close, so the client that has the tool counts the call from here on.
    const client = origin.servers.runtimeOf?.(connection);
    const pass$ = defer(() => {
      const tool = relisted(origin.present ?? [], found);
      if (!tool) throw toolLeft(found, origin);
      const passed$ = defer(() => call.passTo(tool, args, options));
      return passed$.pipe(takeUntil(toolChanges(origin, call, tool)));
    });
    return (noted$ ? concat(noted$, pass$) : pass$).pipe(
      retry({
        count: MAX_PASSES,
        delay: (error: unknown) => {
          if (!DefinitionChanged.restarts(call, error)) throw error;
          return of(0);
        },
      }),
      abortOn(options.signal, connection),
      client ? client.whileOpen(call.admitTo(client)) : identity,
    );
  });
}
