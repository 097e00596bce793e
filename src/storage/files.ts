import { appendFile, mkdir, open, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { defer, firstValueFrom, retry, throwError, timer } from 'rxjs';

/** Matches the storage's own files only, since the folder may hold others. */
const GIT_PATTERN = `/${'[0-9a-f]'.repeat(64)}*`;
/** A temporary file of this age is from a process that died while it wrote. */
const ABANDONED_MS = 3_600_000;
const TEMPORARY = /^[\da-f]{64}\.([\da-f-]{36}\.tmp|\d+)$/;
const BUSY = ['EPERM', 'EACCES', 'EBUSY'];
const BUSY_WAIT_MS = 10_000;

/** For `catch`: turns the system errors of these codes into `undefined`. */
export const ignoring =
  (...codes: string[]) =>
  (error: NodeJS.ErrnoException) => {
    if (!codes.includes(error.code ?? '')) throw error;
    return undefined;
  };

/** Repeats a step that Windows refuses while another process, or a virus scanner, has the file open. */
export function patiently<T>(step: () => Promise<T>): Promise<T> {
  const giveUpAt = performance.now() + BUSY_WAIT_MS;
  const isBusy = ({ code = '' }: NodeJS.ErrnoException) =>
    process.platform === 'win32' && BUSY.includes(code) && performance.now() < giveUpAt;
  const delay = (error: NodeJS.ErrnoException) =>
    isBusy(error) ? timer(10 * Math.random()) : throwError(() => error);
  return firstValueFrom(defer(step).pipe(retry({ delay })));
}

/** Writes a new file that only the user can read. It fails unless all of the text is on the disk. */
export async function writeWhole(path: string, text: string): Promise<void> {
  const file = await open(path, 'wx', 0o600);
  try {
    await file.writeFile(text);
    await file.sync();
  } finally {
    await file.close();
  }
}

async function keepOutOfGit(root: string): Promise<void> {
  const path = join(root, '.gitignore');
  const found = await readFile(path, 'utf8').catch(ignoring('ENOENT'));
  if (found?.includes(GIT_PATTERN)) return;
  const rules = `# The files of rxmcp's storage may hold tokens.\n${GIT_PATTERN}\n`;
  await appendFile(path, found === undefined ? `/.gitignore\n${rules}` : `\n${rules}`, {
    mode: 0o600,
  });
}

async function sweep(root: string): Promise<void> {
  for (const name of (await readdir(root)).filter((each) => TEMPORARY.test(each))) {
    const path = join(root, name);
    if ((await stat(path)).mtimeMs < Date.now() - ABANDONED_MS) await rm(path);
  }
}

async function prepare(root: string): Promise<void> {
  await patiently(() => keepOutOfGit(root));
  // A leftover is no reason to fail a write, and another process may be sweeping too.
  await sweep(root).catch(() => undefined);
}

/** Gives a function that makes the folder if it is missing, and prepares it the first time. */
export function folderMaker(root: string): () => Promise<void> {
  let prepared: Promise<void> | undefined;
  return async () => {
    const isNew = await mkdir(root, { recursive: true, mode: 0o700 });
    if (isNew || !prepared) prepared = prepare(root);
    await prepared.catch((error: unknown) => {
      prepared = undefined;
      throw error;
    });
  };
}
