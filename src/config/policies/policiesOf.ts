import type { Host } from '../hostVariables.js';
import { claudeCode } from './claudeCode.js';
import { codex } from './codex.js';
import { copilotCli, cursor, vsCode } from './editors.js';
import { geminiCli } from './gemini.js';
import { opencode } from './opencode.js';
import type { Layer, Policy } from './policy.js';
import { zed } from './zed.js';

const READERS = [claudeCode, copilotCli, cursor, vsCode, geminiCli, codex, opencode, zed];

/** What each host that reads a file says about its servers. */
export function policiesOf(host: Host, own: Layer): readonly Policy[] {
  return READERS.flatMap((read) => read(host, own) ?? []);
}
