import { basename, join } from 'node:path';
import { fieldsAt, isFields, own as ownValue, type Fields } from '../data.js';
import { opencode as dialect } from '../hosts/opencode.js';
import type { Host } from '../hostVariables.js';
import { parseSource } from '../source.js';
import { toolsAfter } from '../wildcards.js';
import { below, flagAt, inProject, lastOf, layerOf, layersAt } from './layers.js';
import { systemFolder, userFolder } from './layers.js';
import { stacked, type Layer, type PolicyReader, type Rule } from './policy.js';

const FILES = ['opencode.json', 'opencode.jsonc'];
const EFFECTS = { true: 'allow', allow: 'allow', ask: 'ask' } as const;

/** The rules of `tools`, `permission` and `permissions`. opencode calls a tool `SERVER_TOOL`. */
function rulesOf({ root, place }: Layer, server: string): readonly Rule[] {
  const { permission, permissions } = root;
  const byPattern = (key: string, map: Fields) =>
    Object.entries(map).map(([pattern, effect]) => ({
      pattern,
      effect: isFields(effect) ? effect['*'] : effect,
      path: [key, pattern],
    }));
  const listed = (Array.isArray(permissions) ? permissions : []).flatMap((rule: unknown, index) =>
    isFields(rule) && typeof rule.action === 'string' && (rule.resource ?? '*') === '*'
      ? [{ pattern: rule.action, effect: rule.effect, path: ['permissions', String(index)] }]
      : [],
  );
  const prefix = `${server.replace(/[^\w-]/g, '_')}_`;
  return [
    ...byPattern('tools', fieldsAt(root, 'tools')),
    ...byPattern('permission', isFields(permission) ? permission : { '*': permission }),
    ...listed,
  ]
    .filter(({ effect }) => effect != null)
    .map(({ pattern, effect, path }) => ({
      tools: pattern === server ? ['*'] : toolsAfter(prefix, pattern),
      effect: ownValue<Rule['effect']>(EFFECTS, String(effect)) ?? 'deny',
      place: place(path),
    }));
}

function settingsOf(host: Host, own: Layer): readonly Layer[] {
  const { reading, file } = host;
  if (!FILES.includes(file.fileName ?? '') && basename(file.folder) !== 'opencode') return [own];
  const filesIn = (folder: string) => FILES.map((name) => join(folder, name));
  const paths = [
    ...filesIn(join(userFolder(host, 'XDG_CONFIG_HOME', '.config'), 'opencode')),
    ...[ownValue(reading.env, 'OPENCODE_CONFIG') || []].flat(),
    ...inProject(host, ...FILES, ...filesIn('.opencode')),
  ];
  const fromVariable = (label: string, wrap = (json: string) => json) => {
    const json = ownValue(reading.env, label);
    const source = json && parseSource(reading, wrap(json), { label, folder: '' }, 'json');
    return source ? [layerOf(reading, source)] : [];
  };
  const system = systemFolder({
    linux: '/etc/opencode',
    darwin: '/Library/Application Support/opencode',
    win32: 'C:\\ProgramData\\opencode',
  });
  return [
    ...layersAt(host, paths, own),
    ...fromVariable('OPENCODE_CONFIG_CONTENT'),
    ...layersAt(host, filesIn(system)),
    ...fromVariable('OPENCODE_PERMISSION', (json) => `{"permission":${json}}`),
  ];
}

/** opencode merges the user's and the project's files. Its default agent may have further rules. */
export const opencode: PolicyReader = (host, own) => {
  if (host.dialect !== dialect) return undefined;
  const layers = settingsOf(host, own);
  const chosen = lastOf(layers, ({ root }) => root.default_agent);
  const agent = typeof chosen === 'string' ? chosen : 'build';
  const agents = ['mode', 'agent', 'agents'].flatMap((key) =>
    layers.map((layer) => below(layer, key, agent)),
  );
  const isOffIn = (layer: Layer, server: string) => {
    const entry = below(layer, ...(dialect.path?.(layer.root) ?? []), server);
    const enabled = flagAt(entry, 'enabled');
    return enabled === undefined ? flagAt(entry, 'disabled') : !enabled;
  };
  return {
    // The loaded entry's own switch may be a placeholder, and is read with the entry.
    isOff: (server) => {
      const { enabled, disabled } = below(own, ...(dialect.path?.(own.root) ?? []), server).root;
      const from = (enabled ?? disabled) === undefined ? 0 : layers.indexOf(own);
      const others = layers.slice(from).filter((layer) => layer !== own);
      return lastOf(others, (layer) => isOffIn(layer, server)) === true;
    },
    rules: (server) => {
      const rulesIn = (from: readonly Layer[]) => from.flatMap((layer) => rulesOf(layer, server));
      return [...stacked(layers, own, rulesIn), rulesIn(agents)];
    },
  };
};
