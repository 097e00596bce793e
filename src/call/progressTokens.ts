import { finalize, map, type Observable } from 'rxjs';
import { isProgressToken } from '../model/meta.js';
import type { CallEvent } from '../model/tool.js';

const OURS = 'rxmcp-';

/** Keeps the progress tokens of one connection's calls apart. */
export class ProgressTokens {
  #callers: Set<string | number> | undefined;
  #count = 0;

  /** Makes a call with its caller's token if that is free, or else with a new one. Its events have the caller's either way. */
  withToken(
    asked: unknown,
    call: (token: string | number) => Observable<CallEvent>,
  ): Observable<CallEvent> {
    if (!isProgressToken(asked)) return call(OURS + ++this.#count);
    const inUse = (this.#callers ??= new Set());
    if (inUse.has(asked) || String(asked).startsWith(OURS)) {
      return call(OURS + ++this.#count).pipe(
        map((event) => (event.type === 'progress' ? { ...event, progressToken: asked } : event)),
      );
    }
    const call$ = call(asked);
    inUse.add(asked);
    return call$.pipe(finalize(() => inUse.delete(asked)));
  }
}
