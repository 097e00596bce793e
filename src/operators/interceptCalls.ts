import { concatAll, defer, from, isObservable, Observable } from 'rxjs';
import type { Subscriber, Subscription } from 'rxjs';
import { abortOn } from '../rx/abortOn.js';
import { Call } from '../call/call.js';
import type { CallEvent, InvokeOptions, McpTool, ToolCall, ToolOperator } from '../model/tool.js';
import { mapTools } from './mapTools.js';

/** Stands between a caller and a tool. `next` passes the call on, as it is or changed. */
export type CallInterceptor = (
  call: ToolCall,
  next: (call?: ToolCall) => Observable<CallEvent>,
) => Observable<CallEvent> | PromiseLike<Observable<CallEvent>>;

function intercept(
  interceptor: CallInterceptor,
  tool: McpTool,
  args: object,
  options: InvokeOptions,
  subscriber: Subscriber<CallEvent>,
): Subscription {
  const call = Call.of(options);
  const seen = call ? { tool, args, options, callId: call.callId } : { tool, args, options };
  let isPassed = false;
  const next = (passed: ToolCall = seen) =>
    defer(() => {
      isPassed = true;
      // An interceptor that builds new options must not undo the converters that have already run.
      const onward = options.meta ? { meta: options.meta, ...passed.options } : passed.options;
      // An operator also works on tools that no client has, and then there is no call.
      if (!call) return passed.tool.invoke(passed.args, onward);
      call.recheck(true);
      return call.passTo(passed.tool, passed.args, onward);
    });
  call?.hold(true);
  const answer = interceptor(seen, next);
  const events$ = isObservable(answer) ? answer : from(answer).pipe(concatAll());
  const subscription = events$
    .pipe(abortOn(options.signal, tool.connection.name))
    .subscribe(subscriber);
  if (!isPassed) call?.awaitVerdictOn(tool);
  return subscription;
}

/**
 * Runs every call through an interceptor. All call policies are built on it.
 *
 * @remarks
 * The interceptor runs at each subscription, sees the caller's original context, and may be async.
 * The call's deadline starts when `next` is subscribed. The interceptor applied last runs first.
 * One that has not yet called `next` is unsubscribed if the tool leaves the catalog, and is run
 * again if the tool's definition changes.
 *
 * @example
 * ```ts
 * interceptCalls((call, next) => next({ ...call, args: { ...call.args, tenant: 'acme' } }));
 * ```
 */
export function interceptCalls(interceptor: CallInterceptor): ToolOperator {
  return mapTools((tool) => ({
    ...tool,
    invoke: (args, options) =>
      new Observable((subscriber) =>
        intercept(interceptor, tool, args ?? {}, options ?? {}, subscriber),
      ),
  }));
}
