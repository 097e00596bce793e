import { concatMap, defer, identity, of, tap, type MonoTypeOperatorFunction } from 'rxjs';
import type { CallEvent, ToolIdentity } from '../model/tool.js';
import type { Call } from './call.js';

/** Does for a local tool what a connection does for a server's: it claims the run, and notes how far the call has come. */
export function runLocally(
  call: Call | undefined,
  tool: ToolIdentity,
): MonoTypeOperatorFunction<CallEvent> {
  if (!call) return identity;
  const sent = { ...tool, stage: { type: 'sent' } } as const;
  return (run$) =>
    defer(() => call.journal?.claim(sent) ?? of(undefined)).pipe(
      concatMap(() => {
        call.countSend(1);
        call.moveTo(sent);
        return run$;
      }),
      tap(({ type }) => type === 'result' && call.moveTo({ ...tool, stage: { type: 'answered' } })),
    );
}
