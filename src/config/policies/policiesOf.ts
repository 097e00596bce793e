import type { Host } from '../hostVariables.js';
import { refuseNearMisses } from '../misspelt.js';
import { besideServers } from './besideServers.js';
import { claudeCode } from './claudeCode.js';
import { codex } from './codex.js';
import { copilotCli, cursor, vsCode } from './editors.js';
import { geminiCli } from './gemini.js';
import { below } from './layers.js';
import { opencode } from './opencode.js';
import type { Layer, Policy } from './policy.js';
import { zed } from './zed.js';

const READERS = [
  besideServers,
  claudeCode,
  copilotCli,
  cursor,
  vsCode,
  geminiCli,
  codex,
  opencode,
  zed,
];

/** The restrictions that stand outside the servers' entries, by the map that they are in. */
const OUTSIDE_ENTRIES = [
  [[], ['permission', 'permissions']],
  [['mcp'], ['allowed', 'excluded']],
  [['tools'], ['exclude']],
] as const;

/** What each host that reads a file says about its servers. */
export function policiesOf(host: Host, own: Layer): readonly Policy[] {
  for (const [path, known] of OUTSIDE_ENTRIES) {
    const map = below(own, ...path);
    refuseNearMisses(map, map.root, known);
  }
  return READERS.flatMap((read) => read(host, own) ?? []);
}
