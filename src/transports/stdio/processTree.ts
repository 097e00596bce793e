import { spawnSync, type ChildProcess } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { onExit } from 'signal-exit';
import { descendants, descendantsAtExit } from './descendants.js';

const EOF_GRACE_MS = 1000;
const TERM_GRACE_MS = 1000;
const POLL_MS = 10;

/** On POSIX a child leads a process group, so one signal reaches all that it started. */
export const LEADS_GROUP = process.platform !== 'win32';

/** Signal 0 only asks whether the target exists. */
function signal(target: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, name);
  } catch {
    return false;
  }
}

async function until(done: () => boolean, limitMs: number): Promise<void> {
  const end = performance.now() + limitMs;
  while (!done() && performance.now() < end) await delay(POLL_MS);
}

/**
 * Takes charge of a child and its descendants. They are killed if this process exits or dies of a
 * signal. The function returned ends them politely: end of input, then SIGTERM, then SIGKILL.
 */
export function ownTree(child: ChildProcess, pid: number): () => Promise<void> {
  const exited = () => child.exitCode !== null || child.signalCode !== null;
  let targets = LEADS_GROUP ? [-pid] : [];
  const kill = () => {
    if (!LEADS_GROUP && !exited()) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
    targets.forEach((target) => signal(target, 'SIGKILL'));
  };
  // A descendant that has left the group can be found only while its parent lives.
  const canSearch = () => LEADS_GROUP && !exited();
  const release = onExit(() => {
    if (canSearch()) targets.push(...descendantsAtExit(pid));
    kill();
  });

  return async () => {
    if (canSearch()) targets.push(...(await descendants(pid)));
    child.stdin?.end();
    await until(exited, EOF_GRACE_MS);
    targets.forEach((target) => signal(target, 'SIGTERM'));
    const gone = () => {
      targets = targets.filter((target) => signal(target, 0));
      return exited() && targets.length === 0;
    };
    await until(gone, TERM_GRACE_MS);
    kill();
    await until(gone, TERM_GRACE_MS);
    release();
  };
}
