import { processTableNow } from './descendants.js';
import type { ProcessTree } from './processTree.js';

const GRACE_MS = 4000;
const POLL_MS = 10;
/** Ctrl-C, Ctrl-Break, and the closing of the console. */
const SIGNALS = ['SIGINT', 'SIGBREAK', 'SIGHUP'] as const;
/** The exit code that Windows gives a process which any of those has ended. */
const CONTROL_C_EXIT = 0xc000013a;

/** The children of the whole process, so that they all have their time to save at once. */
const trees = new Set<ProcessTree>();
/** The signals for which somebody else has, or has had, a listener. */
const claimed = new Set<string | symbol>();

function endAll(): void {
  const table = processTableNow();
  for (const tree of trees) {
    tree.findIn(table);
    tree.child.stdin?.destroy();
  }
  const end = performance.now() + GRACE_MS;
  const nothing = new Int32Array(new SharedArrayBuffer(4));
  while ([...trees].filter((tree) => !tree.isGone()).length > 0 && performance.now() < end)
    Atomics.wait(nothing, 0, 0, POLL_MS);
  for (const tree of trees) tree.kill();
}

const exit = () => process.exit(CONTROL_C_EXIT);

function stepAside(event: string | symbol, listener: unknown): void {
  if (listener === exit || !SIGNALS.some((signal) => signal === event)) return;
  claimed.add(event);
  // The other listener is added after this event, and Node stops watching a signal that has none.
  process.nextTick(() => process.off(event, exit));
}

function listen(): void {
  for (const signal of SIGNALS) {
    if (process.listenerCount(signal) > 0) claimed.add(signal);
    if (!claimed.has(signal)) process.on(signal, exit);
  }
  process.on('newListener', stepAside).on('exit', endAll);
}

function stopListening(): void {
  for (const signal of SIGNALS) process.off(signal, exit);
  process.off('newListener', stepAside).off('exit', endAll);
}

/**
 * Makes this process end a tree before it exits. Windows kills a child at the moment when its parent
 * has gone, so the time to save must come first. A signal that would end this process anyway is
 * turned into an exit. The function returned calls it off.
 */
export function endBeforeExit(tree: ProcessTree): () => void {
  if (trees.size === 0) listen();
  trees.add(tree);
  return () => {
    if (trees.delete(tree) && trees.size === 0) stopListening();
  };
}
