import { cline } from './cline.js';
import { codex } from './codex.js';
import { copilot } from './copilot.js';
import type { Dialect, HostFile } from './dialect.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';
import { zed } from './zed.js';

/** The form of Claude Desktop, Claude Code, Cursor, VS Code and Windsurf. */
const common: Dialect = { matches: () => true, placeholders: 'braces' };

/** The rules by which a file is read, told from its name, its folder and its keys. */
export function dialectOf(file: HostFile): Dialect {
  return (
    [codex, zed, opencode, gemini, cline, copilot].find(({ matches }) => matches(file)) ?? common
  );
}
