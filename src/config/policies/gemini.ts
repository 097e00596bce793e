import { basename, dirname, join } from 'node:path';
import { keyword, list } from '../codecs.js';
import { isFields, own as ownValue } from '../data.js';
import { gemini as dialect, withoutArguments } from '../hosts/gemini.js';
import type { Host } from '../hostVariables.js';
import { pathFrom } from '../reading.js';
import { fits, toolsAfter } from '../wildcards.js';
import { below, filesIn, flagAt, inProject, layersAt, listRule, namesAt } from './layers.js';
import { namesIn, settingAt, systemFolder, userFolder } from './layers.js';
import { only, type Layer, type PolicyReader, type Rule } from './policy.js';

const SYSTEM = systemFolder({
  linux: '/etc/gemini-cli',
  darwin: '/Library/Application Support/GeminiCli',
  win32: 'C:\\ProgramData\\gemini-cli',
});

const idOf = (server: string) => server.trim().toLowerCase();

/** The tools of a server that a name in `tools.exclude` or a list like it means. */
const toolsNamed = (server: string) => (name: string) => {
  if (name.startsWith(`${server}__`)) return [name.slice(server.length + 2)];
  if (name.startsWith('mcp_')) return toolsAfter(`mcp_${server.replace(/[^\w.:-]/g, '_')}_`, name);
  // These are another server's tools, and Gemini CLI's own shell.
  return /__|\(|^(run_shell_command|ShellTool)$/.test(name) ? [] : [name];
};

function settingsRules(layer: Layer, server: string, isLoaded: boolean): (readonly Rule[])[] {
  const tools = below(layer, 'tools');
  const entry = below(layer, 'mcpServers', server);
  const included = isLoaded ? undefined : namesAt(entry, 'includeTools')?.map(withoutArguments);
  return [
    [listRule(tools, 'confirmationRequired', 'ask', toolsNamed(server))],
    [
      ...only(included, entry.place(['includeTools'])),
      ...(isLoaded ? [] : [listRule(entry, 'excludeTools', 'deny')]),
      listRule(layer, 'excludeTools', 'deny', toolsNamed(server)),
      listRule(tools, 'exclude', 'deny', toolsNamed(server)),
    ],
  ];
}

/** One `[[rule]]` of a policy file, if it holds in the default mode for the main agent. */
function policyRule(rule: Layer, server: string): readonly Rule[] {
  const { mcpName, subagent, argsPattern, toolAnnotations, interactive } = rule.root;
  const modes = namesAt(rule, 'modes') ?? [];
  const isShell = (rule.root.commandPrefix ?? rule.root.commandRegex) !== undefined;
  if (subagent || isShell || (modes.length > 0 && !modes.includes('default'))) return [];
  const names = settingAt(rule, 'toolName', list(rule.expand, true)) ?? ['*'];
  const tools =
    typeof mcpName === 'string'
      ? names.filter(() => fits(mcpName, server))
      : names.filter((name) => /^(\*$|mcp_)|__/.test(name)).flatMap(toolsNamed(server));
  const decisions = keyword(rule.expand, { allow: 'allow', deny: 'deny', ask_user: 'ask' });
  const decision = settingAt(rule, 'decision', decisions) ?? 'deny';
  const isConditional = (argsPattern ?? toolAnnotations ?? interactive) !== undefined;
  if (isConditional && decision === 'allow') return [];
  const effect = isConditional && decision === 'deny' ? 'inspect' : decision;
  return [{ tools, effect, place: rule.place([]) }];
}

/** The rules of one tier's policy files, the highest priority last. Of equals, a refusal is last. */
function policyTier(host: Host, paths: readonly string[]): readonly Layer[] {
  const files = paths.flatMap((path) => filesIn(host.reading, path, '.toml'));
  const rank = ({ root }: Layer) =>
    3 * (Number(root.priority) || 0) + ['ask_user', 'deny'].indexOf(String(root.decision));
  return layersAt(host, files)
    .flatMap((layer) =>
      [layer.root.rule]
        .flat()
        .filter(isFields)
        .map((root, index) => ({ ...below(layer, 'rule', String(index)), root })),
    )
    .sort((a, b) => rank(a) - rank(b));
}

/** Whether the user has switched an extension off for the working directory. The last override that fits counts. */
function isExtensionOff(host: Host, folders: readonly string[], name: string): boolean {
  const files = folders.map((folder) => join(folder, 'extension-enablement.json'));
  const entries = layersAt(host, files).map((layer) => below(layer, name));
  const here = `/${host.project ?? process.cwd()}/`.replace(/[\\/]+/g, '/');
  const override = namesIn(entries, 'overrides').findLast((it) => fits(it.replace(/^!/, ''), here));
  return override?.startsWith('!') ?? false;
}

/** Gemini CLI's settings, its switches and its policy files. Its keys count in any file that has them. */
export const geminiCli: PolicyReader = (host, own) => {
  const { fileName, folder } = host.file;
  const isIts = fileName !== undefined && host.dialect === dialect;
  const home = join(userFolder(host, 'GEMINI_CLI_HOME'), '.gemini');
  const paths = [
    join(SYSTEM, 'system-defaults.json'),
    join(home, 'settings.json'),
    ...inProject(host, '.gemini/settings.json'),
    ownValue(host.reading.env, 'GEMINI_CLI_SYSTEM_SETTINGS_PATH') || join(SYSTEM, 'settings.json'),
  ];
  const ifIts = (...paths: readonly string[]) => (isIts ? paths : []);
  const layers = layersAt(host, ifIts(...paths), own);
  const at = (...keys: readonly string[]) => layers.map((layer) => below(layer, ...keys));

  const excluded = [...namesIn(at('mcp'), 'excluded'), ...namesIn(layers, 'excludeMCPServers')];
  const allowLists = layers
    .flatMap((it) => [namesAt(below(it, 'mcp'), 'allowed'), namesAt(it, 'allowMCPServers')])
    // To Gemini CLI, an empty list is no limit.
    .flatMap((names) => (names?.length ? [names] : []));
  const switchFiles = ifIts(home, folder).map((it) => join(it, 'mcp-server-enablement.json'));
  const switches = layersAt(host, switchFiles);
  const isAnyOff = (maps: readonly Layer[]) => maps.some((it) => flagAt(it, 'enabled') === false);
  const extension = fileName === 'gemini-extension.json' && String(own.root.name);
  const isAllOff =
    isAnyOff(at('admin', 'mcp')) ||
    (extension !== false &&
      (isAnyOff(at('admin', 'extensions')) ||
        namesIn(at('extensions'), 'disabled').includes(extension) ||
        isExtensionOff(host, [join(home, 'extensions'), dirname(folder)], extension)));

  const named = (key: string) => namesIn(layers, key).map((it) => pathFrom(host.workspace, it));
  const ownPolicies = extension || basename(folder) === '.gemini' ? [join(folder, 'policies')] : [];
  const policies = [
    ifIts(...ownPolicies),
    ifIts(join(home, 'policies'), ...named('policyPaths')),
    ifIts(join(SYSTEM, 'policies'), ...named('adminPolicyPaths')),
  ].flatMap((tier) => policyTier(host, tier));

  return {
    isOff: (server) => {
      const has = (names: readonly string[]) =>
        names.some((name) => name === '*' || idOf(name) === idOf(server));
      const ownSwitches = switches.map((layer) => below(layer, idOf(server)));
      return isAllOff || has(excluded) || !allowLists.every(has) || isAnyOff(ownSwitches);
    },
    rules: (server) => [
      ...layers.flatMap((layer) => settingsRules(layer, server, layer === own)),
      policies.flatMap((rule) => policyRule(rule, server)),
    ],
  };
};
