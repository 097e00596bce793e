import { basename, join } from 'node:path';
import { keyword } from '../codecs.js';
import { zed as dialect } from '../hosts/zed.js';
import { below, flagAt, inProject, lastOf, layersAt, settingAt } from './layers.js';
import { systemFolder, userFolder } from './layers.js';
import { stacked, type Layer, type PolicyReader, type Rule } from './policy.js';

/** The built-in profile that is in use unless another is chosen. It alone starts with every tool. */
const WRITE = 'write';
const WITHOUT_SERVERS = ['ask', 'minimal'];
const EFFECTS = { allow: 'allow', confirm: 'ask', deny: 'deny' } as const;

/** The tools that the agent's default profile turns on and off. */
function profileRules(layers: readonly Layer[], server: string): readonly Rule[] {
  const chosen = lastOf(layers, (layer) => below(layer, 'agent').root.default_profile);
  const name = typeof chosen === 'string' ? chosen : WRITE;
  const profiles = layers.map((layer) => below(layer, 'agent', 'profiles', name));
  const isDefined = profiles.some(({ root }) => Object.keys(root).length > 0);
  if (!isDefined && !WITHOUT_SERVERS.includes(name)) return [];
  const all = lastOf(profiles, (it) => flagAt(it, 'enable_all_context_servers')) ?? name === WRITE;
  const rule = (tool: string, isOn: boolean | undefined): Rule => ({
    tools: [tool],
    effect: isOn ? 'allow' : 'deny',
    place: `agent.profiles.${name}`,
  });
  const switches = profiles
    .map((profile) => below(profile, 'context_servers', server, 'tools'))
    .flatMap((tools) =>
      Object.keys(tools.root).map((tool) => [tool, flagAt(tools, tool)] as const),
    );
  const exceptions = [...new Map(switches)].filter(([, isOn]) => isOn !== all);
  return [rule('*', all), ...exceptions.map(([tool, isOn]) => rule(tool, isOn))];
}

/** `agent.tool_permissions`, which calls a tool `mcp:SERVER:TOOL`. */
function permissionRules(layers: readonly Layer[], server: string): readonly Rule[] {
  const permissions = layers.map((layer) => below(layer, 'agent', 'tool_permissions'));
  const ruleOf = (layer: Layer, tool: string): Rule[] => {
    const effect = settingAt(layer, 'default', keyword(layer.expand, EFFECTS));
    const hasPatterns = (key: string) => [layer.root[key] ?? []].flat().length > 0;
    const rule = (effect: Rule['effect'], key: string) => [
      { tools: [tool], effect, place: layer.place([key]) },
    ];
    if (effect === 'deny') return rule(effect, 'default');
    if (hasPatterns('always_deny')) return rule('inspect', 'always_deny');
    if (hasPatterns('always_confirm')) return rule('ask', 'always_confirm');
    return effect ? rule(effect, 'default') : [];
  };
  const prefix = `mcp:${server}:`;
  return [
    ...permissions.flatMap((layer) => ruleOf(layer, '*')),
    ...permissions.flatMap((layer) =>
      Object.keys(below(layer, 'tools').root)
        .filter((id) => id.startsWith(prefix))
        .flatMap((id) => ruleOf(below(layer, 'tools', id), id.slice(prefix.length))),
    ),
  ];
}

/** Zed merges the user's settings and the project's. */
export const zed: PolicyReader = (host, own) => {
  if (host.dialect !== dialect) return undefined;
  const { fileName, folder } = host.file;
  const usual = join(userFolder(host, 'XDG_CONFIG_HOME', '.config'), 'zed');
  const win32 = join(userFolder(host, 'APPDATA', 'AppData/Roaming'), 'Zed');
  const paths = [
    join(systemFolder({ linux: usual, darwin: usual, win32 }), 'settings.json'),
    ...inProject(host, '.zed/settings.json'),
  ];
  const isIts = fileName !== undefined && /^\.?zed$/i.test(basename(folder));
  const layers = layersAt(host, isIts ? paths : [], own);
  const isAiOff = layers.some((layer) => flagAt(layer, 'disable_ai'));
  return {
    isOff: (server) =>
      lastOf(layers, (it) => flagAt(below(it, 'context_servers', server), 'enabled')) === false,
    refusal: () => (isAiOff ? "Zed's disable_ai is set." : undefined),
    rules: (server) =>
      [profileRules, permissionRules].flatMap((rulesOf) =>
        stacked(layers, own, (from) => rulesOf(from, server)),
      ),
  };
};
