import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';

/**
 * Waits for the end of its input, which comes when this process ends in any way. It has the child's
 * pipes as 3 to 5. The child's input therefore ends only once its descendants have been listed, and
 * a child that logs while it saves does not die of a broken pipe.
 */
const SCRIPT = `
read -r _
targets="-$1 $(ps -A -o ppid= -o pid= | awk -v root="$1" '
  function below(parent, pid) { for (pid in up) if (up[pid] == parent) { print pid; below(pid) } }
  $1 != $2 { up[$2] = $1 }
  END { below(root) }')"
exec 3>&-
for signal in TERM KILL; do
  for _ in 1 2 3 4 5 6 7 8; do
    sleep 0.25 || sleep 1
    left=
    for target in $targets; do kill -0 "$target" && left="$left $target"; done
    targets=$left
    [ -n "$targets" ] || exit 0
  done
  kill "-$signal" $targets
done`;

/** Bun cannot hand a child's pipes on, and Deno cannot use them afterwards. */
const CAN_SHARE_PIPES = !process.versions.bun && !process.versions.deno;

type NodePipe = Socket & { readonly _handle?: { setBlocking(isBlocking: boolean): unknown } };

/**
 * Has a shell end a child's process group and descendants after this process has ended: end of
 * input, SIGTERM 2 s later, and SIGKILL after 2 s more. This needs no listener, so the application's
 * signals stay its own, and it works after SIGKILL too. The function returned calls it off.
 */
export function startWatchdog(child: ChildProcess, pid: number): () => Promise<unknown> {
  const pipes = CAN_SHARE_PIPES ? [child.stdin, child.stdout, child.stderr] : [];
  try {
    const watchdog = spawn('/bin/sh', ['-c', SCRIPT, 'rxmcp-watchdog', String(pid)], {
      cwd: '/',
      env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
      // So that a Ctrl-C in the terminal does not reach it.
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore', ...pipes],
    });
    const ended = once(watchdog, 'close').catch(() => undefined);
    // It is no reason for this process to go on, except while its end is waited for.
    watchdog.unref();
    return () => (watchdog.ref(), watchdog.kill('SIGKILL'), ended);
  } catch {
    // Without a shell, the child still gets the end of its input.
    return () => Promise.resolve();
  } finally {
    // Node stops reading a pipe that it has handed on, and on macOS makes it blocking.
    for (const pipe of pipes as NodePipe[]) pipe._handle?.setBlocking(false);
    for (const pipe of pipes.slice(1) as NodePipe[]) pipe.resume();
  }
}
