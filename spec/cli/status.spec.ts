import { expect } from 'chai';
import { useFolder } from '../config/support.js';
import { script } from '../support/servers.js';
import { faulty, rxmcp, scripted, SERVER, start } from './support.js';

const node = (...args) => ({ command: process.execPath, args });

describe('rxmcp status', () => {
  const folder = useFolder();
  const mixed = () =>
    folder.write('mcp.json', {
      mcpServers: {
        good: { ...node(SERVER), trust: true },
        bad: node(script('faulty.mjs'), '--fault', 'exit-at-start'),
      },
    });

  it('shows each server, and why one failed', async () => {
    const { code, out, err } = await rxmcp(['status', '--config', mixed()]);
    expect(code).to.equal(3);
    expect(out).to.match(
      /^SERVER +STATE +PROTOCOL +TOOLS +CONNECT\ngood +ready +2025-06-18 +3 +\d+ ms\nbad +failed/,
    );
    expect(out.match(/fatal: missing configuration/g)).to.have.length(1);
    expect(err).to.match(/^warning: .*good.trust: is ignored[^\n]*\n$/);
  });

  it('does so as JSON', async () => {
    const [good, bad] = JSON.parse((await rxmcp(['status', '--json', '-c', mixed()])).out);
    expect(good).to.include({
      name: 'good',
      state: 'ready',
      protocolVersion: '2025-06-18',
      tools: 3,
    });
    expect(good.connectMs).to.be.a('number');
    expect(bad).to.nested.include({ state: 'failed', tools: 0, 'error.code': 'connect' });
    expect(bad.stderr).to.contain('fatal: missing configuration');
  });

  it('takes inputs and profiles, and connects even where the config would wait', async () => {
    const servers = { servers: { a: node('${input:script}') } };
    folder.write('servers.json', servers);
    folder.write(
      'application-dev.yml',
      'spring.ai.mcp.client.stdio.servers-configuration: servers.json',
    );
    const path = folder.write('application.yml', 'spring.ai.mcp.client.initialized: false');
    const { code, out } = await rxmcp([
      'status',
      '-c',
      path,
      '--profile',
      'dev',
      '--input',
      `script=${SERVER}`,
    ]);
    expect(code).to.equal(0);
    expect(out).to.match(/\na +ready/);
  });

  it('ends when there are no servers', async () => {
    const path = folder.write('application.yml', 'spring.ai.mcp.client.enabled: false');
    const { code, out, err } = await rxmcp(['status', '--json', '-c', path]);
    expect({ code, out }).to.deep.equal({ code: 0, out: '[]\n' });
    expect(err).to.contain('turns the MCP client off');
  });

  it('gives up on a silent server at --timeout', async () => {
    const { code, out } = await rxmcp([
      'status',
      '--json',
      '--timeout',
      '0.1',
      ...faulty('--fault', 'hang-init'),
    ]);
    expect(code).to.equal(3);
    expect(JSON.parse(out)[0].error.code).to.equal('timeout');
  });

  it("keeps a server's stderr from steering the terminal", async () => {
    const { out } = await rxmcp(['status', ...scripted('--die')]);
    expect(out)
      .to.contain('dying')
      .and.not.match(/[^\P{Cc}\n]/u);
  });

  it('follows the config file with --watch', async () => {
    const path = folder.write('mcp.json', { mcpServers: { one: node(SERVER) } });
    const { stdout, stderr, interrupt } = start(['status', '--watch', '--json', '-c', path]);
    await stdout.shows(/"one","state":"ready"/);
    folder.write('mcp.json', '{');
    await stderr.shows(/The servers stay as they are/);
    folder.write('mcp.json', { mcpServers: { two: node(SERVER) } });
    await stdout.shows(/"two","state":"ready".*"tools":3/);
    const { code, out } = await interrupt();
    expect(code).to.equal(130);
    const reports = out
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(reports.at(-1).map(({ name }) => name)).to.deep.equal(['two']);
  });
});
