import { firstValueFrom } from 'rxjs';
import { shortestDrain } from '../rx/shortestDrain.js';
import { check } from './checkOptions.js';
import type { EventBus } from './eventBus.js';
import { closeOptions } from './optionCodecs.js';
import type { CloseOptions } from './options.js';
import type { Registry } from './registry.js';
import type { Runtime } from './runtime.js';

/** The `drainMs` of what `close` was given. That may be anything, since `close` also serves as a listener. */
export function drainMsOf(options: unknown): number {
  const isPlain = Object.getPrototypeOf(options ?? 0) === Object.prototype;
  return (isPlain ? check(closeOptions, options, 'close').drainMs : undefined) ?? 0;
}

/** Makes a client's `close`. Every call gives the same promise, and the shortest drain counts. */
export function closer(runtime: Runtime, registry: Registry, bus: EventBus) {
  let closing: { readonly drain: (ms: number) => void; readonly done: Promise<void> } | undefined;
  const begin = () => {
    runtime.beginClosing();
    registry.changes$.subscribe({ complete: () => bus.close() });
    const drain = shortestDrain(runtime.idle$, () => {
      runtime.close();
      registry.close();
    });
    return { drain, done: firstValueFrom(runtime.closed$).then(() => runtime.pending.settled()) };
  };
  return (options?: CloseOptions): Promise<void> => {
    const drainMs = drainMsOf(options);
    closing ??= begin();
    closing.drain(drainMs);
    return closing.done;
  };
}
