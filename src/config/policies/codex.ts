import { basename, join } from 'node:path';
import type { ConnectionConfig } from '../../index.js';
import { keyword } from '../codecs.js';
import { isFields } from '../data.js';
import { codex as dialect } from '../hosts/codex.js';
import { below, flagAt, inProject, lastOf, layersAt, listRule, namesAt } from './layers.js';
import { settingAt, systemFolder, userFolder } from './layers.js';
import { only, stacked, type Layer, type PolicyReader, type Rule } from './policy.js';

const SYSTEM = systemFolder({
  linux: '/etc/codex',
  darwin: '/etc/codex',
  win32: 'C:\\ProgramData\\OpenAI\\Codex',
});

// `writes` asks unless a tool says that it only reads, which is not known before the server runs.
const MODES = { auto: 'allow', approve: 'allow', prompt: 'ask', writes: 'ask' } as const;

function approvalRules(entries: readonly Layer[]): readonly Rule[] {
  const ruleAt = (layer: Layer, key: string, tool: string): Rule[] => {
    const effect = settingAt(layer, key, keyword(layer.expand, MODES));
    return effect ? [{ tools: [tool], effect, place: layer.place([key]) }] : [];
  };
  return [
    ...entries.flatMap((entry) => ruleAt(entry, 'default_tools_approval_mode', '*')),
    ...entries.flatMap((entry) =>
      Object.keys(below(entry, 'tools').root).flatMap((tool) =>
        ruleAt(below(entry, 'tools', tool), 'approval_mode', tool),
      ),
    ),
  ];
}

/** Whether a value meets a requirement: plain text, or an `exact` or `prefix` match. No other kind is met. */
function meets(wanted: unknown, value: string): boolean {
  if (!isFields(wanted)) return wanted === value;
  if (wanted.match === 'prefix') return value.startsWith(String(wanted.value));
  return wanted.match === 'exact' && wanted.value === value;
}

function hasIdentity({ root: { command, url } }: Layer, config: ConnectionConfig): boolean {
  if (!('command' in config)) return 'url' in config && meets(url, String(config.url));
  if (!isFields(command)) return command === config.command;
  const wanted = [command.executable, command.args ?? []].flat();
  const given = [config.command, ...(config.args ?? [])];
  return wanted.length === given.length && given.every((word, at) => meets(wanted[at], word));
}

/** Codex merges a server's tables from the user's and the project's files. */
export const codex: PolicyReader = (host, own) => {
  if (host.dialect !== dialect) return undefined;
  const { fileName, folder } = host.file;
  const home = userFolder(host, 'CODEX_HOME', '.codex');
  const isIts = fileName !== undefined && (folder === home || basename(folder) === '.codex');
  const paths = [
    ...[SYSTEM, home].map((it) => join(it, 'config.toml')),
    ...inProject(host, '.codex/config.toml'),
    join(SYSTEM, 'managed_config.toml'),
  ];
  const layers = layersAt(host, isIts ? paths : [], own);
  const [required] = layersAt(host, isIts ? [join(SYSTEM, 'requirements.toml')] : []);
  const entries = (from: readonly Layer[], server: string) =>
    from.map((layer) => below(layer, 'mcp_servers', server));
  const others = layers.filter((layer) => layer !== own);
  return {
    isOff: (server) => lastOf(entries(layers, server), (it) => flagAt(it, 'enabled')) === false,
    refusal: (server, config) =>
      required?.root.mcp_servers &&
      !hasIdentity(below(required, 'mcp_servers', server, 'identity'), config)
        ? `${required.place(['mcp_servers'])} does not have it.`
        : undefined,
    rules: (server) => [
      ...stacked(layers, own, (from) => approvalRules(entries(from, server))),
      ...entries(others, server).map((entry) => [
        ...only(namesAt(entry, 'enabled_tools'), entry.place(['enabled_tools'])),
        listRule(entry, 'disabled_tools', 'deny'),
      ]),
    ],
  };
};
