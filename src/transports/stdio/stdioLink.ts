import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import spawn from 'cross-spawn';
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Fault } from '../../core/fault.js';
import { serialize, settleWithin, type Link, type LinkHost } from '../link.js';
import type { Command } from '../platform.js';
import { drainStderr, readMessages } from './output.js';
import { LEADS_GROUP, ownTree } from './processTree.js';

/** How long the pipes of a child that has exited are still read. A grandchild may hold them open for good. */
const LAST_WORDS_MS = 100;
const MUTE_MS = 500;

/** Failures to start that pass when the machine has room again. */
const SHORTAGES = new Set(['EAGAIN', 'EMFILE', 'ENFILE', 'ENOMEM']);

function startFault({ command, cwd }: Command, cause: unknown, host: LinkHost): Fault {
  const { code = 'unknown' } = cause as NodeJS.ErrnoException;
  const advice =
    cwd !== undefined && !existsSync(cwd)
      ? `Its cwd, "${cwd}", does not exist.`
      : 'Check that it is installed and on PATH, and that its arguments are in "args".';
  return host.fault('connect', `cannot start "${command}" (${code}). ${advice}`, {
    cause,
    permanent: !SHORTAGES.has(code),
  });
}

/** A server as a child process, with one message on each line. */
export function stdioLink(command: Command, host: LinkHost): Link {
  let child: ChildProcessWithoutNullStreams | undefined;
  let endTree: (() => Promise<void>) | undefined;
  let unsent = '';
  let flushed: Promise<void> | undefined;

  function watch(started: ChildProcessWithoutNullStreams): void {
    readMessages(started.stdout, host);
    const stderrTail = drainStderr(started.stderr, host);
    const report = (what: string) => {
      const tail = stderrTail();
      host.broken(host.fault('connect', `${what}.${tail && ` Its stderr ends:\n${tail}`}`));
    };
    // The child's end is reported below; a write that it breaks fails by itself.
    started.stdin.on('error', () => undefined);
    const closed = new Promise((resolve) => started.on('close', resolve));
    started.on('exit', (code, signal) => {
      const what = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      void settleWithin(LAST_WORDS_MS, closed).then(() => report(what));
    });
    // A server may die under a wrapper that lives on. If the child exits too, its code is reported first.
    started.stdout.on('end', () => {
      void settleWithin(MUTE_MS, closed).then(() => setImmediate(report, 'has closed its output'));
    });
    // On Windows, a missing executable shows only after the start.
    started.on('error', (error) => host.broken(startFault(command, error, host)));
  }

  /** All messages of one tick go in one write. */
  const flushSoon = (stdin: NodeJS.WritableStream) =>
    new Promise<void>((resolve) => {
      process.nextTick(() => {
        if (stdin.writable) stdin.write(unsent);
        [unsent, flushed] = ['', undefined];
        resolve();
      });
    });

  return {
    async start() {
      try {
        child = spawn(command.command, command.args ?? [], {
          cwd: command.cwd,
          env: { ...getDefaultEnvironment(), ...command.env },
          detached: LEADS_GROUP,
          windowsHide: true,
        }) as ChildProcessWithoutNullStreams;
        if (child.pid !== undefined) endTree = ownTree(child, child.pid);
        await once(child, 'spawn');
      } catch (cause) {
        throw startFault(command, cause, host);
      }
      watch(child);
    },

    async send(message) {
      if (!child?.stdin.writable) {
        throw host.fault('connect', 'has stopped reading its input.', { notRun: true });
      }
      unsent += `${serialize(message, host)}\n`;
      await (flushed ??= flushSoon(child.stdin));
    },

    async close() {
      await flushed;
      await endTree?.();
      for (const pipe of child?.stdio ?? []) pipe?.destroy();
    },
  };
}
