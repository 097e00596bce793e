import { spawnSync, type ChildProcess } from 'node:child_process';
import { descendantsIn, systemProgram, type ProcessRow, type Root } from './descendants.js';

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

/** A child, and the descendants that are known of it. */
export class ProcessTree {
  #root: Root;
  /** A negative id stands for a process group. */
  #targets: number[];

  /** @param startedAt - A time just before the child was started. */
  constructor(
    readonly child: ChildProcess,
    pid: number,
    startedAt: number,
  ) {
    this.#root = { pid, startedAt };
    this.#targets = LEADS_GROUP ? [-pid] : [];
    child.once('exit', () => (this.#root = { ...this.#root, endedAt: Date.now() }));
  }

  /** Whether this process has been told of the child's end. */
  get hasExited(): boolean {
    // Not by the event, which cross-spawn replaces with an error if cmd has not found the command.
    return this.child.exitCode !== null || this.child.signalCode !== null;
  }

  /** Whether the child runs. It asks the system, and so works while this process is exiting. */
  get isRunning(): boolean {
    return !this.hasExited && signal(this.#root.pid, 0);
  }

  /** Notes the descendants. They must be looked for while their parents live, or the links between them are lost. */
  findIn(table: readonly ProcessRow[]): void {
    this.#targets.push(...descendantsIn(table, this.#root));
  }

  /** Whether the child and its descendants have ended. Those that have are forgotten, since their ids may be used again. */
  isGone(): boolean {
    this.#targets = this.#targets.filter((target) => signal(target, 0));
    return !this.isRunning && this.#targets.length === 0;
  }

  /** Sends SIGTERM. Windows has no signal that a process could handle. */
  askToEnd(): void {
    if (LEADS_GROUP) for (const target of this.#targets) signal(target, 'SIGTERM');
  }

  kill(): void {
    if (!LEADS_GROUP && this.isRunning) {
      // It also finds what has been started since the last look.
      const args = ['/pid', String(this.#root.pid), '/t', '/f'];
      spawnSync(systemProgram('taskkill.exe'), args, { windowsHide: true });
      signal(this.#root.pid, 'SIGKILL');
    }
    for (const target of this.#targets) signal(target, 'SIGKILL');
  }
}
