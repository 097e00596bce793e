import { expect } from 'chai';
import { loadConfig } from '../../src/config/index.js';
import { parse, refusal, useFolder } from './support.js';

const servers = { a: { command: 'x' }, b: { url: 'https://mcp.example.com/mcp' } };
const NONE = { includeTools: [] };

describe("a host's settings", () => {
  const folder = useFolder();
  let warnings;

  /** Writes the files, loads the first, and gives each server's lists of tools. */
  async function offered(files, options = {}) {
    const [path] = Object.entries(files).map(([name, content]) => folder.write(name, content));
    const config = await loadConfig(path, { env: {}, ...options });
    warnings = config.warnings.join('\n');
    const lists = (key, value) => (/^(|a|b|\d+|..cludeTools)$/.test(key) ? value : undefined);
    return JSON.parse(JSON.stringify(config.connections, lists));
  }

  function check(host, main, cases) {
    for (const [what, [files, expected]] of Object.entries(cases)) {
      it(`${host}: ${what}`, async () => {
        const more = typeof files === 'function' ? files(folder.path('app')) : files;
        const options = { workspaceFolder: folder.path('app') };
        expect(await offered({ ...main, ...more }, options)).to.deep.equal(expected);
      });
    }
  }

  const claude = (settings) => ({ 'app/.claude/settings.local.json': settings });
  const state = (project) => (app) => ({ 'home/.claude.json': { projects: { [app]: project } } });
  check(
    'Claude Code',
    { 'app/.mcp.json': { mcpServers: servers } },
    {
      'a server that is switched off': [state({ disabledMcpServers: ['a'] }), { b: {} }],
      'a server that was turned down': [claude({ disabledMcpjsonServers: ['b'] }), { a: {} }],
      "another project's switch": [
        () => state({ disabledMcpServers: ['a'] })('/other'),
        { a: {}, b: {} },
      ],
      'deny and ask': [
        {
          ...claude({ permissions: { allow: ['mcp__a'], ask: ['mcp__a__push', 'Bash(rm *)'] } }),
          'home/.claude/settings.json': { permissions: { deny: ['mcp__a__drop_*', 'mcp__b'] } },
        },
        { a: { excludeTools: ['push', 'drop_*'] }, b: NONE },
      ],
      dontAsk: [
        claude({ permissions: { defaultMode: 'dontAsk', allow: ['mcp__a__look', 'mcp__b__*'] } }),
        { a: { includeTools: ['look'] }, b: {} },
      ],
      'a denied URL': [
        claude({ deniedMcpServers: [{ serverUrl: 'https://*.EXAMPLE.com' }] }),
        { a: {} },
      ],
      'an allowed command, which outranks names': [
        claude({
          allowedMcpServers: [{ serverCommand: ['y'] }, { serverName: 'a' }, { serverName: 'b' }],
        }),
        { b: {} },
      ],
      'an allowed host, which a path cannot pose as': [
        claude({
          allowedMcpServers: [
            { serverUrl: 'https://*/mcp.example.com/*' },
            { serverUrl: 'https://*mcp' },
          ],
        }),
        {},
      ],
      'a plugin that is off': [
        {
          'app/.claude-plugin/plugin.json': { name: 'kit' },
          ...claude({ enabledPlugins: { 'kit@shop': false } }),
        },
        {},
      ],
      "a plugin's tool": [
        {
          'app/.claude-plugin/plugin.json': { name: 'kit' },
          ...claude({ permissions: { deny: ['mcp__plugin_kit_a__drop'] } }),
        },
        { a: { excludeTools: ['drop'] }, b: {} },
      ],
    },
  );
  check(
    'Claude Code',
    {},
    {
      "the user's own file": [
        (app) => ({
          'home/.claude.json': {
            mcpServers: servers,
            projects: { [app]: { disabledMcpServers: ['a'] } },
          },
        }),
        { b: {} },
      ],
    },
  );

  const policy = (...rules) => ({
    'home/.gemini/policies/my.toml': rules
      .map((it) => `[[rule]]\n${it.replaceAll('; ', '\n')}\n`)
      .join(''),
  });
  check(
    'Gemini CLI',
    { 'app/.gemini/settings.json': { mcpServers: servers, mcp: { allowed: [] } } },
    {
      'an empty allow-list': [{}, { a: {}, b: {} }],
      'a switch': [
        { 'home/.gemini/mcp-server-enablement.json': { a: { enabled: false } } },
        { b: {} },
      ],
      "the user's lists": [
        {
          'home/.gemini/settings.json': {
            mcp: { excluded: ['B'] },
            tools: { exclude: ['mcp_*_drop'], confirmationRequired: ['mcp_a_push'] },
          },
        },
        { a: { excludeTools: ['push', '*_drop', 'drop'] } },
      ],
      'policies, by priority': [
        policy(
          'mcpName = "a"; toolName = ["look"]; decision = "allow"; priority = 200',
          'mcpName = "a"; decision = "deny"; priority = 30',
          'toolName = "mcp_b_push"; decision = "ask_user"; priority = 1',
          'mcpName = "b"; toolName = "sql"; argsPattern = "DROP"; decision = "deny"; priority = 1',
          'mcpName = "*"; decision = "deny"; priority = 900; modes = ["plan"]',
          'toolName = "write_file"; decision = "deny"; priority = 900',
        ),
        { a: { includeTools: ['look'] }, b: { excludeTools: ['push', 'sql'] } },
      ],
    },
  );
  check(
    'Gemini CLI',
    { 'home/.gemini/extensions/kit/gemini-extension.json': { name: 'kit', mcpServers: servers } },
    {
      'an extension that is off here': [
        (app) => ({
          'home/.gemini/extensions/extension-enablement.json': {
            kit: { overrides: ['/*', `!${app}/*`] },
          },
        }),
        {},
      ],
      "the user's limits for an extension's server": [
        { 'home/.gemini/settings.json': { mcpServers: { a: { includeTools: ['look(x)'] } } } },
        { a: { includeTools: ['look'] }, b: {} },
      ],
    },
  );

  check(
    'Copilot CLI',
    { 'home/.copilot/mcp-config.json': { mcpServers: servers } },
    {
      "the user's switch": [
        { 'home/.copilot/settings.json': { disabledMcpServers: ['a'] } },
        { b: {} },
      ],
      "the project's switch": [
        { 'app/.github/copilot/settings.json': { disabledMcpServers: ['b'] } },
        { a: {} },
      ],
    },
  );

  check(
    'Cursor',
    { 'app/.cursor/mcp.json': { mcpServers: servers } },
    {
      'a switch': [
        (app) => ({
          [`home/.cursor/projects/${app.match(/[a-z\d]+/gi).join('-')}/mcp-disabled.json`]: ['a'],
        }),
        { b: {} },
      ],
      'denied tools': [
        {
          'app/.cursor/cli.json': {
            permissions: { deny: ['Mcp(*:delete*)', 'Mcp(b:*)', 'Shell(rm)'] },
          },
        },
        { a: { excludeTools: ['delete*'] }, b: NONE },
      ],
    },
  );

  const vsCode = (settings) => ({ 'app/.vscode/settings.json': settings });
  check(
    'VS Code',
    { 'app/.vscode/mcp.json': { servers } },
    {
      'no access': [vsCode({ 'chat.mcp.access': 'none' }), {}],
      'a denied server': [vsCode({ 'chat.mcp.deniedServers': [{ serverName: 'a' }] }), { b: {} }],
      'a tool that needs approval': [
        vsCode({ 'chat.tools.eligibleForAutoApproval': { 'a/push': false, 'b/look': true } }),
        { a: { excludeTools: ['push'] }, b: {} },
      ],
      'a sandbox': [
        {
          'app/.vscode/mcp.json': {
            servers: { ...servers, a: { command: 'x', sandboxEnabled: true } },
          },
        },
        { b: {} },
      ],
    },
  );

  const toml = '[mcp_servers.b]\ncommand = "x"\n[mcp_servers.a]\ncommand = "x"\n';
  check(
    'Codex',
    { 'home/.codex/config.toml': toml },
    {
      'approval modes': [
        {
          'home/.codex/config.toml': `${toml}default_tools_approval_mode = "writes"\ntools.look.approval_mode = "approve"\n[mcp_servers.b.tools.push]\napproval_mode = "prompt"`,
        },
        { a: { includeTools: ['look'] }, b: { excludeTools: ['push'] } },
      ],
      "the project's overrides": [
        {
          'app/.codex/config.toml': '[mcp_servers]\na.enabled = false\nb.disabled_tools = ["drop"]',
        },
        { b: { excludeTools: ['drop'] } },
      ],
    },
  );

  const mcp = { a: { type: 'local', command: ['x'] }, b: { type: 'remote', url: 'http://h' } };
  const users = 'home/.config/opencode/opencode.json';
  check(
    'opencode',
    { [users]: { mcp, permission: { a_drop: 'deny' } } },
    {
      "the project's switch, and a rule that it cannot lift": [
        {
          'app/opencode.json': { mcp: { b: { enabled: false } }, permission: { a_drop: 'allow' } },
        },
        { a: { excludeTools: ['drop'] } },
      ],
      "the default agent's rules": [
        {
          [users]: {
            mcp,
            agent: { build: { tools: { 'b_*': false } }, plan: { permission: 'deny' } },
          },
        },
        { a: {}, b: NONE },
      ],
    },
  );

  const zed = (settings) => ({ 'home/.config/zed/settings.json': settings });
  check(
    'Zed',
    { 'app/.zed/settings.json': { context_servers: servers } },
    {
      permissions: [
        zed({
          agent: {
            tool_permissions: {
              default: 'deny',
              tools: { 'mcp:a:look': { default: 'allow' }, 'mcp:a:push': { default: 'confirm' } },
            },
          },
        }),
        { a: { includeTools: ['look'], excludeTools: ['push'] }, b: NONE },
      ],
      'a built-in profile without servers': [
        zed({ agent: { default_profile: 'ask' } }),
        { a: NONE, b: NONE },
      ],
      'no AI': [zed({ disable_ai: true }), {}],
    },
  );

  it('keep a tool that asks only for a client that asks', async () => {
    const files = { 'opencode.json': { mcp, permission: { '*': 'ask', 'b_*': 'allow' } } };
    expect(await offered(files)).to.deep.equal({ a: NONE, b: {} });
    expect(warnings).to.match(/permission.\*: asks before a call.*hasApproval/);
    expect(await offered(files, { hasApproval: true })).to.deep.equal({ a: {}, b: {} });
    expect(warnings).to.equal('');
  });

  it('are a mistake if they are broken, since they may hold a rule', async () => {
    const files = { 'app/.mcp.json': { mcpServers: servers }, ...claude('{"permissions": {') };
    expect(await refusal(() => offered(files, { skipInvalid: true }))).to.contain(
      'settings.local.json:1:',
    );
  });

  it("do not reach a file that is not the host's", async () => {
    const files = {
      'app/servers.json': { mcpServers: servers },
      'home/.claude/settings.json': { permissions: { deny: ['mcp__*'] } },
    };
    expect(await offered(files)).to.deep.equal({ a: {}, b: {} });
  });

  it('of Cline, Roo and Kiro have their unit of time and their project', async () => {
    const file = { mcpServers: { a: { command: 'x', timeout: 300 } } };
    const load = async (name) => (await folder.load(name, file)).connections.a;
    expect(await load('cline_mcp_settings.json')).to.include({ requestTimeoutMs: 300_000 });
    expect(await load('.roo/mcp.json')).to.include({
      requestTimeoutMs: 300_000,
      cwd: folder.path(),
    });
    expect(await load('.kiro/settings/mcp.json')).to.include({ cwd: folder.path() });
  });
});

describe("an entry's restriction", () => {
  const load = (keys) => parse({ mcpServers: { a: { command: 'x', ...keys } } });

  it('is a mistake if it is misspelt or misplaced', async () => {
    for (const key of [
      'exludeTools',
      'excludeTols',
      'excludedTools',
      'denyTools',
      'toolFilter',
      'exclude',
      'disabeld',
      'enable',
    ]) {
      expect(await refusal(() => load({ [key]: ['drop'] }))).to.contain(
        `a.${key}: looks like a restriction`,
      );
    }
    const client = 'spring.ai.mcp.client';
    for (const key of ['stdio.connections.a.exlude-tools', 'exclude-tools']) {
      const file = `${client}.stdio.connections.a.command=x\n${client}.${key}=drop`;
      expect(await refusal(() => parse(file))).to.contain(`${key}: looks like a restriction`);
    }
    for (const rest of [{ exludeTools: [] }, { mcp: { exclude: [] } }, { permisson: 'ask' }]) {
      expect(await refusal(() => parse({ mcpServers: {}, ...rest }))).to.contain('Did you mean');
    }
    const harmless = { alwaysAllow: [], autoApproveTools: [], toolTimeout: 1, description: 'd' };
    expect(load(harmless).warnings).to.have.length(4);
  });

  it('is not lost to the way that it was typed', async () => {
    expect(load({ excludeTools: ['drop, wipe '] }).connections.a.excludeTools).to.deep.equal([
      'drop',
      'wipe',
    ]);
    const yaml = 'mcpServers:\n  a:\n    command:\u00A0x\n    excludeTools:\u00A0[drop]';
    expect(parse(yaml).connections.a.excludeTools).to.deep.equal(['drop']);
    const a = 'spring.ai.mcp.client.stdio.connections.a';
    expect(await refusal(() => parse(`${a}.command=x\n${a}.exclude-tools="drop,wipe"`))).to.contain(
      'a.exclude-tools: has quotes',
    );
  });

  it('counts in every form that it has', () => {
    const excluded = (keys) => load(keys).connections.a.excludeTools;
    expect(excluded({ excludeTools: ['x'], exclude_tools: ['y'] })).to.deep.equal(['x', 'y']);
    expect(excluded({ tools: { x: false, y: { enabled: false }, z: true } })).to.deep.equal([
      'x',
      'y',
    ]);
    expect(excluded({ tools: [{ name: 'x', disabled: true }, { name: 'y' }] })).to.deep.equal([
      'x',
    ]);
    const both = { includeTools: ['get_*', 'a?'], allowedTools: ['get_x', 'put_x', 'a*'] };
    expect(load(both).connections.a.includeTools).to.deep.equal(['a?', 'get_x']);
  });
});
