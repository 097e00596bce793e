import spawn from 'cross-spawn';
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Fault } from '../../model/fault.js';
import type { Command } from '../address.js';
import { notReading, serialize } from '../framing.js';
import { settleWithin } from '../goodbye.js';
import { requestId, type Link, type LinkHost } from '../link.js';
import { childEnvironment } from './environment.js';
import { Input } from './input.js';
import { drainStderr, readMessages } from './output.js';
import { ownChild } from './ownChild.js';
import { LEADS_GROUP } from './processTree.js';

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
  let input: Input | undefined;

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

  return {
    async start() {
      const startedAt = Date.now();
      try {
        child = spawn(command.command, command.args ?? [], {
          cwd: command.cwd,
          env: childEnvironment(command.env, host.secrets),
          detached: LEADS_GROUP,
          windowsHide: true,
        }) as ChildProcessWithoutNullStreams;
        if (child.pid !== undefined) endTree = ownChild(child, child.pid, startedAt);
        await once(child, 'spawn');
      } catch (cause) {
        throw startFault(command, cause, host);
      }
      input = new Input(child.stdin);
      watch(child);
    },

    // eslint-disable-next-line @typescript-eslint/require-await -- So that what it throws is a rejection.
    async send(message) {
      if (!input || !child?.stdin.writable) {
        throw host.fault('connect', 'has stopped reading its input.', { notRun: true });
      }
      const id = requestId(message);
      if (input.add(id ?? message, `${serialize(message, host)}\n`)) return;
      // A request can be refused. To drop an answer or a cancellation would leave the two sides at odds.
      if (id === undefined) host.broken(notReading(host));
      throw notReading(host);
    },

    abandon: (id) => input?.remove(id),

    async close() {
      input?.flush();
      await endTree?.();
      for (const pipe of child?.stdio ?? []) pipe?.destroy();
    },
  };
}
