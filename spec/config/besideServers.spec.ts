import { symlinkSync } from 'node:fs';
import { expect } from 'chai';
import { loadConfig } from '../../src/config/index.js';
import { parse, refusal, useFolder } from './support.js';

const mcpServers = { a: { command: 'x' }, b: { command: 'x' } };

describe('a restriction beside the servers', () => {
  const folder = useFolder();

  for (const key of ['excludeTools', 'disabledTools', 'blockedTools']) {
    it(`${key} holds for every server`, () => {
      const files = [
        { [key]: ['drop'], mcpServers },
        { mcp: { [key]: ['drop'], servers: mcpServers } },
      ];
      for (const { a, b } of files.map((file) => parse(file).connections)) {
        expect([a.excludeTools, b.excludeTools]).to.deep.equal([['drop'], ['drop']]);
      }
    });
  }

  it('leaves out disabledServers', () => {
    expect(parse({ disabledServers: ['a'], mcpServers }).connections).to.have.keys('b');
  });

  it('is an error where its meaning is not plain', async () => {
    const keys = 'includeTools allowedTools denyTools disabeldTools toolBlacklist enabledServers';
    const tops = [...keys.split(' ').map((key) => ({ [key]: ['a'] })), { disabled: true }];
    for (const top of [...tops, { disabledTools: { a: ['drop'] } }]) {
      expect(await refusal(() => parse({ ...top, mcpServers }))).to.contain(Object.keys(top)[0]);
    }
  });

  it("is not seen in a host's own keys, or in parked entries", async () => {
    const harmless = { hideTips: true, include_plan_tool: true, disabled_providers: ['x'] };
    const parked = { disabledServers: { old: { command: 'x' } }, enabled: true };
    expect(parse({ ...harmless, ...parked, mcpServers }).connections).to.deep.equal(
      parse({ mcpServers }).connections,
    );
    const gemini = { allowedTools: ['ls'], coreTools: ['ls'], mcpServers };
    expect((await folder.load('.gemini/settings.json', gemini)).connections).to.have.keys('a', 'b');
  });
});

describe('a config file behind symlinks', () => {
  const folder = useFolder();

  it('has the restrictions of each place on the way', async function () {
    if (process.platform === 'win32') this.skip();
    const deny = (tool) => ({ permissions: { deny: [`mcp__a__${tool}`] } });
    folder.write('one/.claude/settings.json', deny('push'));
    folder.write('two/.claude/settings.json', { ...deny('drop'), disabledMcpjsonServers: ['b'] });
    symlinkSync(folder.write('shared.json', { mcpServers }), folder.path('two/.mcp.json'));
    symlinkSync('../two/.mcp.json', folder.path('one/.mcp.json'));
    symlinkSync('one/.mcp.json', folder.path('link.json'));
    for (const path of ['link.json', 'one/.mcp.json']) {
      const { connections } = await loadConfig(folder.path(path), { env: {} });
      expect(connections).to.have.keys('a');
      expect(connections.a.excludeTools).to.have.members(['push', 'drop']);
    }
  });
});
