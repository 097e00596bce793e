import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';

/** A process, with when it started if the system says so. Times are in milliseconds since 1970. */
export interface ProcessRow {
  readonly parent: number;
  readonly pid: number;
  readonly startedAt?: number;
}

/** A child, and the time in which its id meant that process. */
export interface Root {
  readonly pid: number;
  readonly startedAt: number;
  readonly endedAt?: number;
}

/** The path of one of Windows' own programs. A bare name would be looked for in the working directory first. */
export const systemProgram = (path: string) =>
  join(process.env.SystemRoot ?? String.raw`C:\Windows`, 'System32', path);

const CIM = `Get-CimInstance Win32_Process -Property ParentProcessId,ProcessId,CreationDate |
  Where-Object CreationDate |
  ForEach-Object { '{0} {1} {2}' -f $_.ParentProcessId, $_.ProcessId, $_.CreationDate.ToFileTimeUtc() }`;

type Listing = readonly [command: string, args: string[]];

/** Programs that print a parent's id and a process's id on each line. */
const [LISTING, IF_SILENT]: readonly [Listing, Listing?] =
  process.platform === 'win32'
    ? [
        [
          systemProgram('WindowsPowerShell/v1.0/powershell.exe'),
          ['-NoProfile', '-NonInteractive', '-Command', CIM.replace(/\s+/g, ' ')],
        ],
        // Wine's PowerShell does nothing, and Windows 11 has no wmic.
        [systemProgram('wbem/wmic.exe'), ['process', 'get', 'ParentProcessId,ProcessId']],
      ]
    : [['ps', ['-A', '-o', 'ppid=', '-o', 'pid=']]];

const OPTIONS = { encoding: 'latin1', timeout: 10_000, windowsHide: true } as const;
/** A Windows file time counts 100 ns from 1601. */
const fromFileTime = (ticks: number) => ticks / 10_000 - 11_644_473_600_000;
/** Windows stamps a process by a clock that moves in steps of about 16 ms. */
const CLOCK_STEP_MS = 50;

/** Reads a listing, which may be in UTF-16. */
export function parseTable(text: string): ProcessRow[] {
  const rows = text.replaceAll('\0', '').matchAll(/^ *(\d+) +(\d+)(?: +(\d+))?/gm);
  return [...rows].map(([, parent, pid, ticks]) => ({
    parent: Number(parent),
    pid: Number(pid),
    startedAt: ticks ? fromFileTime(Number(ticks)) : undefined,
  }));
}

/**
 * The ids of the processes below one. On Windows an orphan keeps the id of its parent, which a new
 * process may be given, so a process counts only if it started while its parent lived.
 */
export function descendantsIn(table: readonly ProcessRow[], root: Root): number[] {
  const family = new Map<number, Partial<Root>>([[root.pid, root]]);
  // The iterator also reaches the children added on the way.
  for (const [member, { startedAt: from = 0, endedAt: to = Infinity }] of family) {
    for (const row of table) {
      const { startedAt = from } = row;
      const isInTime = startedAt >= from - CLOCK_STEP_MS && startedAt <= to;
      if (row.parent === member && isInTime && !family.has(row.pid)) family.set(row.pid, row);
    }
  }
  return [...family.keys()].slice(1);
}

/** What a listing prints; `undefined` if it fails. */
const print = ([command, args]: Listing) =>
  new Promise<string | undefined>((resolve) =>
    execFile(command, args, OPTIONS, (error, text) =>
      resolve(error ? text || undefined : text),
    ).stdin?.end(),
  ).catch(() => undefined);

let asking: Promise<ProcessRow[]> | undefined;

/** All processes; none if they cannot be listed. Servers that close together share one look. */
export function processTable(): Promise<ProcessRow[]> {
  return (asking ??= print(LISTING)
    .then((text) => (text === '' && IF_SILENT ? print(IF_SILENT) : text))
    .then((text = '') => parseTable(text))
    .finally(() => (asking = undefined)));
}

/** The same, for when this process is exiting and nothing can be awaited. */
export function processTableNow(): ProcessRow[] {
  const { status, stdout } = spawnSync(...LISTING, OPTIONS);
  const isSilent = status === 0 && stdout === '';
  return parseTable(
    (isSilent && IF_SILENT ? spawnSync(...IF_SILENT, OPTIONS).stdout : stdout) ?? '',
  );
}
