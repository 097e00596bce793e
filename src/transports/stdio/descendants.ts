import { execFile, spawnSync } from 'node:child_process';

const PS = ['-A', '-o', 'ppid=,pid='];

function below(table: string, root: number): number[] {
  const pairs = [...table.matchAll(/(\d+)\s+(\d+)/g)].map(
    (row) => [Number(row[1]), Number(row[2])] as const,
  );
  const family = new Set([root]);
  // The iterator also reaches the children added on the way.
  for (const member of family)
    for (const [parent, pid] of pairs) if (parent === member) family.add(pid);
  return [...family].slice(1);
}

let asking: Promise<string> | undefined;
let tableAtExit: string | undefined;

/** The processes below one; none where there is no `ps`. Servers that close together share one look. */
export async function descendants(pid: number): Promise<number[]> {
  asking ??= new Promise<string>((resolve) =>
    execFile('ps', PS, (_, stdout) => resolve(stdout)),
  ).catch(() => '');
  return below(await asking.finally(() => (asking = undefined)), pid);
}

/** The same, for when this process is exiting and nothing can be awaited. */
export function descendantsAtExit(pid: number): number[] {
  return below((tableAtExit ??= spawnSync('ps', PS, { encoding: 'utf8' }).stdout ?? ''), pid);
}
