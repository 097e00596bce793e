import { homedir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import type { ConfigOptions } from './options.js';
import type { Origin } from './source.js';

/** The folders of a project in which hosts keep their settings. */
const HOST_FOLDERS = [
  ...['.vscode', '.cursor', '.gemini', '.codex', '.zed'],
  ...['.opencode', '.github', '.claude-plugin', '.roo', '.kiro'],
];
const PROJECT_FILES = ['.mcp.json', 'opencode.json', 'opencode.jsonc'];

/** Kiro has its file one folder further down. */
const hostFolderOf = (folder: string) => folder.replace(/(?<=[\\/]\.kiro)[\\/]settings$/, '');

/** Whether a file's name or folder says that it was written for another host. */
export function isHostsFile({ folder, fileName }: Origin): boolean {
  if (fileName === undefined) return false;
  return (
    [...HOST_FOLDERS, '.copilot', 'zed'].includes(basename(hostFolderOf(folder))) ||
    [...PROJECT_FILES, '.claude.json', 'gemini-extension.json'].includes(fileName)
  );
}

/** Whether a file is the user's own, and so serves whichever project is open. */
function isPersonal({ fileName = '', ...origin }: Origin): boolean {
  const folder = hostFolderOf(origin.folder);
  if (/[\\/]\.config[\\/](zed|opencode)$/.test(folder)) return fileName !== '';
  return (
    [folder, dirname(folder)].includes(homedir()) &&
    [fileName, basename(folder)].some((name) => name.startsWith('.'))
  );
}

/** The project that a file belongs to, where an option, its name or its folder says so. */
export function projectOf({ workspaceFolder }: ConfigOptions, origin: Origin): string | undefined {
  const { fileName } = origin;
  const folder = hostFolderOf(origin.folder);
  if (workspaceFolder !== undefined) return resolve(workspaceFolder);
  if (fileName === undefined) return undefined;
  const isAtTop = PROJECT_FILES.includes(fileName) && (fileName[0] === '.' || !isPersonal(origin));
  const project = HOST_FOLDERS.includes(basename(folder))
    ? dirname(folder)
    : isAtTop
      ? folder
      : undefined;
  return project === homedir() ? undefined : project;
}

/** The value of `${workspaceFolder}`, and the base of relative paths. */
export function workspaceOf(options: ConfigOptions, origin: Origin): string {
  return projectOf(options, origin) ?? (isPersonal(origin) ? process.cwd() : origin.folder);
}
