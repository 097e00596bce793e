import type { ChildProcess } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { processTable } from './descendants.js';
import { LEADS_GROUP, ProcessTree } from './processTree.js';
import { startWatchdog } from './watchdog.js';
import { endBeforeExit } from './windowsExit.js';

const GRACE_MS = 1000;
const POLL_MS = 10;

async function until(done: () => boolean): Promise<void> {
  const end = performance.now() + GRACE_MS;
  while (!done() && performance.now() < end) await delay(POLL_MS);
}

/**
 * Takes charge of a child and its descendants, so that they end when this process does. The function
 * returned ends them now, and politely: end of input, then SIGTERM, then SIGKILL.
 */
export function ownChild(child: ChildProcess, pid: number, startedAt: number): () => Promise<void> {
  const tree = new ProcessTree(child, pid, startedAt);
  const release: () => unknown = LEADS_GROUP ? startWatchdog(child, pid) : endBeforeExit(tree);
  const isGone = () => tree.isGone() && tree.hasExited;

  return async () => {
    // On POSIX an orphan has a new parent, and cannot be found.
    if (!LEADS_GROUP || !tree.hasExited) tree.findIn(await processTable());
    child.stdin?.end();
    await until(() => tree.hasExited);
    tree.askToEnd();
    await until(isGone);
    tree.kill();
    await until(isGone);
    await release();
  };
}
