import { basename, join } from 'node:path';
import { keyword } from '../codecs.js';
import { copilot as copilotDialect } from '../hosts/copilot.js';
import type { Host } from '../hostVariables.js';
import { parseSource } from '../source.js';
import { fits } from '../wildcards.js';
import { below, flagAt, inProject, lastOf, layerOf, layersAt, listRule } from './layers.js';
import { namesIn, settingAt, systemFolder, userFolder } from './layers.js';
import type { Layer, PolicyReader, Rule } from './policy.js';
import { serverLists } from './serverLists.js';

const isIn = ({ file }: Host, ...folders: readonly string[]) =>
  file.fileName !== undefined && folders.includes(basename(file.folder));

/** Copilot CLI lists the servers that are off in its settings. It reads a project's `.mcp.json` too. */
export const copilotCli: PolicyReader = (host, own) => {
  const { fileName, folder } = host.file;
  const isIts =
    isIn(host, '.copilot', '.github') ||
    fileName === '.mcp.json' ||
    (fileName === 'mcp-config.json' && host.dialect === copilotDialect);
  if (!isIts) return undefined;
  const system = systemFolder({
    linux: '/etc/github-copilot',
    darwin: '/Library/Application Support/GitHubCopilot',
    win32: 'C:\\Program Files\\GitHubCopilot',
  });
  const homes = [userFolder(host, 'COPILOT_HOME', '.copilot')];
  if (fileName === 'mcp-config.json') homes.push(folder);
  const paths = [
    ...homes.flatMap((home) => [join(home, 'config.json'), join(home, 'settings.json')]),
    ...inProject(host, '.github/copilot/settings.json', '.github/copilot/settings.local.json'),
  ];
  const off = namesIn(layersAt(host, paths, own), 'disabledMcpServers');
  const managed = layersAt(host, [join(system, 'managed-settings.json')]);
  return { isOff: (server) => off.includes(server), refusal: serverLists(host, managed, managed) };
};

/** What `agent mcp disable` has written for this project. The file is a bare list. */
function cursorSwitches({ reading, workspace }: Host, home: string): readonly string[] {
  const slug = workspace.match(/[A-Za-z\d]+/g)?.join('-') ?? '';
  const path = join(home, 'projects', slug, 'mcp-disabled.json');
  const text = reading.exists(path) && reading.attempt(path, () => reading.read(path).trim());
  const source =
    text && parseSource(reading, `{"disabled":${text}}`, { label: path, folder: home }, 'json');
  return source ? namesIn([layerOf(reading, source)], 'disabled') : [];
}

/** Cursor's command line keeps switches for each project, and denies tools as `Mcp(server:tool)`. */
export const cursor: PolicyReader = (host) => {
  if (!isIn(host, '.cursor')) return undefined;
  const home = userFolder(host, 'CURSOR_CONFIG_DIR', '.cursor');
  const off = cursorSwitches(host, home);
  const paths = [join(home, 'cli-config.json'), ...inProject(host, '.cursor/cli.json')];
  const layers = layersAt(host, paths).map((layer) => below(layer, 'permissions'));
  const toolsOf = (server: string) => (rule: string) => {
    const [, servers, tools = '*'] = /^Mcp\(([^:]*)(?::(.*))?\)$/i.exec(rule.trim()) ?? [];
    return servers !== undefined && fits(servers.trim(), server) ? [tools.trim()] : [];
  };
  return {
    isOff: (server) => off.includes(server),
    rules: (server) => [layers.map((layer) => listRule(layer, 'deny', 'deny', toolsOf(server)))],
  };
};

function vsCodeSettings(host: Host, own: Layer): readonly Layer[] {
  const { folder, fileName } = host.file;
  const isUsers = fileName !== undefined && /[\\/]User([\\/]profiles[\\/][^\\/]+)?$/.test(folder);
  if (!isUsers && !isIn(host, '.vscode')) return [own];
  const applications = systemFolder({
    linux: userFolder(host, 'XDG_CONFIG_HOME', '.config'),
    darwin: join(userFolder(host, 'HOME'), 'Library/Application Support'),
    win32: userFolder(host, 'APPDATA', 'AppData/Roaming'),
  });
  const user = join(isUsers ? folder : join(applications, 'Code/User'), 'settings.json');
  return layersAt(host, [user, ...inProject(host, '.vscode/settings.json')], own);
}

/** VS Code's `chat.…` settings. */
export const vsCode: PolicyReader = (host, own) => {
  const layers = vsCodeSettings(host, own);
  const levels = { all: 'all', true: 'all', registry: 'registry', none: 'none', false: 'none' };
  const level = keyword(own.expand, levels, 'all, registry, none');
  const access = lastOf(
    layers,
    (layer) =>
      settingAt(layer, 'chat.mcp.access', level) ?? settingAt(layer, 'chat.mcp.enabled', level),
  );
  const keys = ['chat.mcp.allowedServers', 'chat.mcp.deniedServers'] as const;
  const listed = serverLists(host, layers, layers, keys);
  const askRules = (layer: Layer, server: string) =>
    Object.keys(layer.root)
      .filter((id) => flagAt(layer, id) === false)
      .map((id): Rule => {
        const name = id.startsWith(`${server}/`) ? id.slice(server.length + 1) : id;
        const tools = name.includes('/') ? [] : [name];
        return { tools, effect: 'ask', place: layer.place([id]) };
      });
  return {
    refusal: (server, config) =>
      (access ?? 'all') === 'all'
        ? listed?.(server, config)
        : `VS Code's chat.mcp.access is "${access}".`,
    rules: (server) =>
      layers.map((layer) => askRules(below(layer, 'chat.tools.eligibleForAutoApproval'), server)),
  };
};
