import { homedir } from 'node:os';
import { sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import fc from 'fast-check';
import { loadConfig } from '../../src/config/index.js';
import { parse, refusal, useFolder } from './support.js';

const one = (entry, options?) => parse({ mcpServers: { a: entry } }, options).connections.a;
const url = 'https://example.com/mcp?key=k';

describe('a server map', () => {
  const folder = useFolder();

  it('is found wherever a host keeps it', () => {
    const servers = { a: { command: 'x' } };
    for (const file of [
      { mcpServers: servers },
      { servers },
      { mcp: { servers } },
      { 'mcp.servers': servers, 'spring.initializr.type': 'x' },
    ]) {
      expect(parse(file)).to.deep.equal({
        connections: { a: { command: 'x', args: [] } },
        warnings: [],
      });
    }
  });

  it('may have no key around it, as in a plugin', async () => {
    const file = { $schema: 'x', a: { command: '${CLAUDE_PLUGIN_ROOT}/x' }, b: { url } };
    expect((await folder.load('.mcp.json', file)).connections).to.deep.equal({
      a: { command: `${folder.path()}/x`, args: [], cwd: folder.path() },
      b: { url },
    });
    expect(await refusal(() => parse({ name: 'app', repository: { url } }))).to.contain(
      'names no MCP servers',
    );
  });

  it("adds Claude Code's servers for this project only", () => {
    const file = {
      mcpServers: { a: { command: 'user' }, b: { command: 'user' } },
      projects: {
        [folder.path()]: { mcpServers: { b: { command: 'project' } } },
        '/elsewhere': { mcpServers: { c: { command: '${UNSET}' } } },
      },
    };
    const { connections } = parse(file, { workspaceFolder: folder.path() });
    expect(Object.values(connections).map((it) => it.command)).to.deep.equal(['user', 'project']);
  });

  it('takes every spelling of a remote server', () => {
    for (const type of ['http', 'HTTP', 'streamableHttp', 'streamable-http', 'STREAMABLE_HTTP']) {
      expect(one({ type, url })).to.deep.equal({ url, type: 'http' });
    }
    expect(one({ url })).to.deep.equal({ url });
    expect(one({ serverUrl: url })).to.deep.equal({ url });
    expect(one({ httpUrl: url, url: 'http://other' })).to.deep.equal({ url, type: 'http' });
    expect(one({ transportType: 'SSE', url })).to.deep.equal({ url, type: 'sse' });
    expect(one({ transport: 'sse', url })).to.deep.equal({ url, type: 'sse' });
    expect(one({ transport: { type: 'sse', url, headers: { A: 1 } } })).to.deep.equal({
      url,
      type: 'sse',
      headers: { A: '1' },
    });
    expect(one({ type: 'websocket', url: 'ws://localhost:1' })).to.deep.equal({
      url: 'ws://localhost:1',
    });
  });

  it('splits a command line, but not a path with blanks', () => {
    expect(one({ command: 'npx -y @a/b' })).to.deep.equal({ command: 'npx', args: ['-y', '@a/b'] });
    for (const command of ['C:\\Program Files\\node.exe', '/opt/my tools/server']) {
      expect(one({ command })).to.deep.equal({ command, args: [] });
    }
  });

  it('takes a leading ~/ for the home folder', () => {
    const args = ['~/${V}', '~', '~me/x', 'a~/b', '${TILDE}'];
    expect(one({ command: '~/bin/x', args }, { env: { V: 'v', TILDE: '~/t' } })).to.deep.equal({
      command: `${homedir()}/bin/x`,
      args: [`${homedir()}/v`, '~', '~me/x', 'a~/b', '~/t'],
    });
    expect(one({ command: 'node ~/s.js' }).args).to.deep.equal([`${homedir()}/s.js`]);
  });

  it('honours the keys that select servers and tools', () => {
    const { connections } = parse({
      mcp: { allowed: ['a', 'b', 'c', 'd'], excluded: ['d'] },
      mcpServers: {
        a: { url, includeTools: ['x', 'y'], excludeTools: ['y'], disabledTools: ['z'] },
        b: { disabled: 'true', command: '${UNSET}', envFile: 'missing' },
        c: { enabled: false },
        d: 'wrong',
        e: { url },
      },
    });
    expect(connections).to.deep.equal({
      a: { url, includeTools: ['x', 'y'], excludeTools: ['y', 'z'] },
    });
  });

  it('honours every allow-list', () => {
    const admitted = (lists) => one({ url, ...lists }).includeTools;
    for (const key of ['tools', 'enabledTools', 'enabled_tools', 'allowedTools', 'includeTools']) {
      expect(admitted({ [key]: ['x'] }), key).to.deep.equal(['x']);
      expect(admitted({ [key]: [] }), key).to.deep.equal([]);
    }
    expect(admitted({ tools: 'x, y' })).to.deep.equal(['x', 'y']);
    expect(admitted({ tools: { include: ['x'] } })).to.deep.equal(['x']);
    expect(admitted({ tools: ['x', 'y'], includeTools: ['y', 'z'] })).to.deep.equal(['y']);
    expect(admitted({ tools: ['*'] })).to.equal(undefined);
  });

  it('reads the settings of a connection', () => {
    expect(
      one({ url, requestTimeout: '1m', maxCallMs: 5, logLevel: 'INFO', protocol: 'legacy' }),
    ).to.deep.equal({
      url,
      requestTimeoutMs: 60_000,
      maxCallMs: 5,
      logLevel: 'info',
      protocol: 'legacy',
    });
  });

  it('warns about what it ignores', () => {
    const { connections, warnings } = parse({
      theme: 'dark',
      mcpServers: { a: { url, autoApprove: [], timeout: 60 }, b: { url: 'unix:///tmp/s.sock' } },
    });
    expect(connections).to.deep.equal({ a: { url } });
    expect(warnings).to.have.length(3);
    expect(warnings[0]).to.contain('mcpServers.a.autoApprove: is ignored');
    expect(warnings[1]).to.match(/mcpServers.a.timeout: .*requestTimeout/);
    expect(warnings[2]).to.contain('mcpServers.b: is skipped');
  });

  it('keeps names that objects have too', async () => {
    const { connections } = parse(
      '{"mcpServers":{"__proto__":{"command":"x"},"constructor":{"command":"y"}}}',
    );
    expect(Object.keys(connections)).to.deep.equal(['__proto__', 'constructor']);
    expect(await refusal(() => one({ command: '${toString}' }))).to.contain('toString is not set');
  });

  it("runs a project's servers in the project", async () => {
    const servers = { a: { command: '${workspaceFolder}${/}x' }, b: { command: 'x', cwd: 'sub' } };
    for (const name of [
      '.vscode/mcp.json',
      '.cursor/mcp.json',
      '.gemini/settings.json',
      '.mcp.json',
    ]) {
      const { connections } = await loadConfig(pathToFileURL(folder.write(name, { servers })));
      expect(connections.a).to.deep.equal({
        command: folder.path('x'),
        args: [],
        cwd: folder.path(),
      });
      expect(connections.b.cwd).to.equal(folder.path('sub'));
    }
    const { connections } = await loadConfig(folder.write('servers.json', { servers }));
    expect(connections.a).to.not.have.property('cwd');
  });

  describe('placeholders', () => {
    const expand = (text, options?) => one({ command: 'x', args: [text] }, options).args[0];

    it('are expanded in every field', () => {
      const env = { V: 'v' };
      expect(
        one(
          { command: '${V}', args: ['a${env:V}b${V}'], env: { K: '${V}' }, cwd: '${userHome}' },
          { env },
        ),
      ).to.deep.equal({
        command: 'v',
        args: ['avbv'],
        env: { K: 'v' },
        cwd: homedir(),
      });
      expect(one({ url: 'http://${V}/mcp', headers: { A: 'Bearer ${V}' } }, { env })).to.deep.equal(
        {
          url: 'http://v/mcp',
          headers: { A: 'Bearer v' },
        },
      );
      expect(
        expand('${pathSeparator}${workspaceFolderBasename}', { workspaceFolder: '/a/b' }),
      ).to.equal(`${sep}b`);
    });

    it('take a default only for an unset variable', () => {
      expect(
        expand('${A:-http://h:1}|${A:-}|${A:-${B}}|${E:-d}|${A:-{"k":1}}', {
          env: { B: 'b', E: '' },
        }),
      ).to.equal('http://h:1||b||{"k":1}');
    });

    it('leave what is meant for the server', () => {
      for (const text of ['$HOME', '%HOME%', '${1%.*}', '${1}', '${a + b}', '${open', '{"a":1}']) {
        expect(expand(text)).to.equal(text);
      }
    });

    it("look in the entry's own variables first", () => {
      const env = { AUTH: 'outer', PATH: '/bin', T: 't' };
      const entry = one(
        { command: 'x', args: ['${AUTH}'], env: { AUTH: 'Bearer ${T}', PATH: '${PATH}:/x' } },
        { env },
      );
      expect(entry.args).to.deep.equal(['Bearer t']);
      expect(entry.env).to.deep.equal({ AUTH: 'Bearer t', PATH: '/bin:/x' });
    });

    it('put in any value as it is, once', () => {
      const value = fc.string({
        unit: fc.constantFrom('${', '}', 'V', '$&', '\\', ':-', '"', '青'),
      });
      fc.assert(
        fc.property(value, (V) => {
          const entry = one(
            { command: 'x', args: ['${V}', '${K}'], env: { K: '${V}' } },
            { env: { V } },
          );
          expect(entry.args).to.deep.equal([V, V]);
        }),
        { seed: 5 },
      );
    });

    it("take inputs, or an input's default", async () => {
      const file = {
        servers: { a: { command: '${input:x}' } },
        inputs: [{ id: 'x', default: 'd' }],
      };
      expect(parse(file).connections.a.command).to.equal('d');
      expect(parse(file, { inputs: { x: 'given' } }).connections.a.command).to.equal('given');
      expect(await refusal(() => expand('${input:key}'))).to.contain(
        'the input "key" has no value',
      );
    });

    it('read envFile and ${file:…}', () => {
      folder.write('.env', '\uFEFFA="a ${b}" # note\r\nexport B=file\r\nC=file\r\n');
      folder.write('key.txt', 'k\n');
      const entry = one(
        {
          command: 'x',
          args: ['${B}', '${file:key.txt}'],
          envFile: '${workspaceFolder}/.env',
          env: { C: 'own' },
        },
        { workspaceFolder: folder.path() },
      );
      expect(entry.args).to.deep.equal(['file', 'k']);
      expect(entry.env).to.deep.equal({ A: 'a ${b}', B: 'file', C: 'own' });
    });
  });
});
