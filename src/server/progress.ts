import type { ServerContext } from '@modelcontextprotocol/server';
import { defined } from '../data/values.js';
import type { Host } from './host.js';
import type { Progress } from './questions/run.js';

/**
 * Passes on the progress of one request, if its host asked for that.
 *
 * @remarks
 * The protocol wants rising numbers, and a retry or a task starts counting anew. Such progress is
 * raised a little and not dropped, since it keeps the host from timing out.
 */
export function progressReporter(
  { outbox }: Host,
  request: ServerContext,
): (progress: Progress) => void {
  const progressToken = request.mcpReq._meta?.progressToken;
  let last: { progress: number; total?: number } = { progress: -Infinity };
  return ({ progress, total, message }) => {
    if (progressToken === undefined) return;
    const raised = last.progress + Math.max(Math.abs(last.progress), 1) * 1e-9;
    if (progress > last.progress) last = { progress, total };
    else if (Number.isFinite(raised))
      last = { progress: raised, total: last.total && Math.max(last.total, raised) };
    else return;
    const params = defined({ ...last, message, progressToken });
    outbox.offer({ method: 'notifications/progress', params }, message?.length ?? 0, request);
  };
}
