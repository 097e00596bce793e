import { defer, identity, Observable, of, retry, type OperatorFunction } from 'rxjs';
import { abortOn } from '../rx/abortOn.js';
import { McpClientError } from '../model/errors.js';
import { andThen, failWith } from '../rx/single.js';
import { isRepeatable, type CallEvent, type McpTool } from '../model/tool.js';
import { sameData } from '../data/values.js';
import { relisted } from './findTool.js';
import type { Call } from './scope.js';
import { announce } from './track.js';
import { toolLeft } from './unknownTool.js';

/** How often one call passes the policies again, before its tool counts as too restless to call. */
const MAX_PASSES = 10;

/** The errors which say that a call's policies have judged another definition than the one that would run. */
const redefinitions = new WeakMap<object, Call>();

function redefined(call: Call, { name, connection }: McpTool): McpClientError {
  const message = `Tool "${name}" was not called, because its definition keeps changing.`;
  const error = new McpClientError('unknown-tool', message, { connection: connection.name });
  redefinitions.set(error, call);
  return error;
}

/** Why a call must not go on with the tool that its policies saw, if there is a reason. */
function objection(call: Call, judged: McpTool, isCurrent: boolean) {
  const { origin, record } = call;
  const tool = relisted(origin.present ?? [], judged);
  if (!tool) return toolLeft(judged, origin);
  if (tool === judged || (isCurrent && sameData(tool.definition, judged.definition))) return;
  if (!record.wasSent || isRepeatable(tool)) return redefined(call, tool);
  const message = `Tool "${tool.name}" has changed during a call that may have run, so the call is not repeated.`;
  return new McpClientError('interrupted', message, { connection: tool.connection.name });
}

/** Errors with the first objection: when the catalog changes while the call is held, or when the call asks to go on. */
function objections(call: Call, judged: McpTool): Observable<never> {
  return new Observable((subscriber) => {
    const { origin, record } = call;
    const judgedList = origin.present;
    let isCurrent = true;
    const check = () => {
      const error = origin.present === judgedList ? undefined : objection(call, judged, isCurrent);
      if (error) subscriber.error(error);
      return error;
    };
    record.judgeWith((current) => {
      isCurrent &&= current;
      const error = check();
      if (error) throw error;
      return current;
    });
    return origin.lists$.subscribe({
      next: () => record.isHeld && check(),
      error: () => undefined,
    });
  });
}

/**
 * Calls the catalog's tool, which is the way through all its operators. Until the call is sent, it
 * fails if that tool leaves the catalog, and starts over if its definition changes.
 */
export function passPolicies(call: Call): OperatorFunction<McpTool, CallEvent> {
  const { origin, record, args, options } = call;
  return andThen<McpTool, CallEvent>((found) => {
    announce(call, found);
    return defer(() => {
      const tool = relisted(origin.present ?? [], found);
      if (!tool) throw toolLeft(found, origin);
      return record.invoke(tool, args, options).pipe(failWith(objections(call, tool)));
    }).pipe(
      retry({
        count: MAX_PASSES,
        delay: (error: unknown) => {
          if (redefinitions.get(error as object) !== call) throw error;
          record.startOver();
          return of(0);
        },
      }),
      abortOn(options.signal, found.connection.name),
      origin.tracker.ownerOf(found)?.guard(record) ?? identity,
    );
  });
}
