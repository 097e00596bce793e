import { basename, dirname, join } from 'node:path';
import type { Host } from '../hostVariables.js';
import { toolsAfter } from '../wildcards.js';
import { below, filesIn, flagAt, lastOf, layersAt, listRule, namesIn } from './layers.js';
import { projectFolders, systemFolder, userFolder } from './layers.js';
import type { Layer, PolicyReader, Rule } from './policy.js';
import { serverLists } from './serverLists.js';

const SYSTEM = systemFolder({
  linux: '/etc/claude-code',
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
});

/** The name of the plugin that a file belongs to. */
function pluginOf(host: Host): string | undefined {
  const { folder } = host.file;
  const top = basename(folder) === '.claude-plugin' ? dirname(folder) : folder;
  const name = layersAt(host, [join(top, '.claude-plugin/plugin.json')])[0]?.root.name;
  return typeof name === 'string' ? name : undefined;
}

function permissionRules(settings: readonly Layer[], server: string): (readonly Rule[])[] {
  const whole = `mcp__${server.replace(/[^\w-]/g, '_')}`;
  const toolsOf = (rule: string) => {
    const [name = ''] = rule.split('(');
    return [whole, `mcp__${server}`].includes(name) ? ['*'] : toolsAfter(`${whole}__`, name);
  };
  const layers = settings.map((layer) => below(layer, 'permissions'));
  const rules = (effect: Rule['effect']) =>
    layers.map((layer) => listRule(layer, effect, effect, toolsOf));
  // This mode refuses every tool that no rule allows.
  const mode = layers.findLast(({ root }) => root.defaultMode !== undefined);
  const isStrict = mode?.root.defaultMode === 'dontAsk';
  const unlisted: readonly Rule[] = isStrict
    ? [{ tools: ['*'], effect: 'deny', place: mode.place(['defaultMode']) }, ...rules('allow')]
    : [];
  return [unlisted, rules('ask'), rules('deny')];
}

/** Claude Code keeps its switches in `~/.claude.json`, and its rules in settings files. */
export const claudeCode: PolicyReader = (host, own) => {
  const { fileName = '', folder } = host.file;
  const isUsers = fileName === '.claude.json';
  const isIts =
    isUsers ||
    ['.mcp.json', 'managed-mcp.json'].includes(fileName) ||
    (fileName !== '' && ['.claude', '.claude-plugin'].includes(basename(folder)));
  const read = (...paths: readonly string[]) => (isIts ? layersAt(host, paths) : []);
  const plugin = isIts && !isUsers ? pluginOf(host) : undefined;
  const projects = [
    ...projectFolders(host.workspace),
    // A plugin serves whichever project is open.
    ...(plugin === undefined ? [] : projectFolders(process.cwd())),
  ];

  const state = isUsers ? [] : read(join(userFolder(host, 'CLAUDE_CONFIG_DIR'), '.claude.json'));
  const perProject = [own, ...state].flatMap((layer) =>
    projects
      .flatMap((path) => [path, path.replaceAll('\\', '/')])
      .map((path) => below(layer, 'projects', path)),
  );
  const managed = read(
    join(SYSTEM, 'managed-settings.json'),
    ...(isIts ? filesIn(host.reading, join(SYSTEM, 'managed-settings.d'), '.json') : []),
  );
  const chosen = read(
    join(userFolder(host, 'CLAUDE_CONFIG_DIR', '.claude'), 'settings.json'),
    ...projects.flatMap((path) =>
      ['settings.json', 'settings.local.json'].map((name) => join(path, '.claude', name)),
    ),
  );
  const settings = [own, ...chosen, ...managed];

  const off = [
    ...namesIn([...perProject, ...settings], 'disabledMcpServers'),
    ...(isUsers ? [] : namesIn([...perProject, ...settings], 'disabledMcpjsonServers')),
  ];
  const isPluginOn = lastOf(settings, (layer) => {
    const plugins = below(layer, 'enabledPlugins');
    const ids = Object.keys(plugins.root).filter((id) => id.split('@')[0] === plugin);
    return ids.length > 0 ? ids.some((id) => flagAt(plugins, id)) : undefined;
  });
  const namesOf = (server: string) =>
    plugin === undefined ? [server] : [server, `plugin:${plugin}:${server}`];

  const onlyManaged = lastOf(managed, (layer) => flagAt(layer, 'allowManagedMcpServersOnly'));
  const listed = serverLists(host, onlyManaged ? managed : settings, settings);
  const fixedSet = join(SYSTEM, 'managed-mcp.json');
  const isReplaced = isIts && folder !== SYSTEM && host.reading.exists(fixedSet);
  return {
    isOff: (server) => isPluginOn === false || namesOf(server).some((name) => off.includes(name)),
    refusal: (server, config) =>
      isReplaced ? `only the servers of ${fixedSet} may be used.` : listed?.(server, config),
    rules: (server) => namesOf(server).flatMap((name) => permissionRules(settings, name)),
  };
};
