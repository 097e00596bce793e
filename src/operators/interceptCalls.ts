import type { Observable } from 'rxjs';
import { abortOn } from '../core/abortOn.js';
import type { CallEvent, ToolCall, ToolOperator } from '../core/tool.js';
import { mapCalls } from './mapTools.js';

/** Stands between a caller and a tool. `next` passes the call on, as it is or changed. */
export type CallInterceptor = (
  call: ToolCall,
  next: (call?: ToolCall) => Observable<CallEvent>,
) => Observable<CallEvent>;

/**
 * Runs every call through an interceptor. All call policies are built on it.
 *
 * @remarks
 * The interceptor runs at each subscription and sees the caller's original context. The call's
 * deadline starts when `next` is subscribed. The interceptor applied last runs first.
 *
 * @example
 * ```ts
 * interceptCalls((call, next) => next({ ...call, args: { ...call.args, tenant: 'acme' } }));
 * ```
 */
export function interceptCalls(interceptor: CallInterceptor): ToolOperator {
  return mapCalls((tool, args, options) => {
    const call = { tool, args, options };
    // An interceptor that builds new options must not undo the converters that have already run.
    const converted = options.meta && { meta: options.meta };
    const next = (passed: ToolCall = call) =>
      passed.tool.invoke(passed.args, { ...converted, ...passed.options });
    return interceptor(call, next).pipe(abortOn(options.signal, tool.connection.name));
  });
}
