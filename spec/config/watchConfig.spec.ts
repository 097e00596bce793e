import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { expect } from 'chai';
import { elementAt, firstValueFrom, ReplaySubject, Subscription } from 'rxjs';
import { watchConfig } from '../../src/config/index.js';
import { refusal, useFolder } from './support.js';

const file = (command, more = {}) => ({ mcpServers: { a: { command, ...more } } });
const only = (command) => ({ a: { command, args: [] } });

describe('watchConfig', () => {
  const folder = useFolder();
  let subscriptions;
  beforeEach(() => (subscriptions = new Subscription()));
  afterEach(() => subscriptions.unsubscribe());

  /** Each call of the result awaits the next emission. */
  function reader(source$) {
    const seen$ = new ReplaySubject();
    subscriptions.add(source$.subscribe(seen$));
    let index = 0;
    return () => firstValueFrom(seen$.pipe(elementAt(index++)));
  }

  function watch(path) {
    const live = watchConfig(path, { env: {}, intervalMs: 20 });
    return { warning: reader(live.warnings$), map: reader(live) };
  }

  it('follows saves in place and by rename', async () => {
    const { map } = watch(folder.write('mcp.json', file('one')));
    expect(await map()).to.deep.equal(only('one'));
    folder.write('mcp.json', file('second'));
    expect(await map()).to.deep.equal(only('second'));
    for (const command of ['three', 'four']) {
      renameSync(folder.write('mcp.json~', file(command)), folder.path('mcp.json'));
      expect(await map()).to.deep.equal(only(command));
    }
    folder.write('mcp.json', { mcpServers: {} });
    expect(await map()).to.deep.equal({});
  });

  it('keeps the servers while the file is broken, empty or gone', async () => {
    const { map, warning } = watch(folder.write('mcp.json', file('one')));
    await map();
    folder.write('mcp.json', '{"mcpServers": {"a": {');
    expect(await warning()).to.match(
      /^The servers stay as they are.*mcp.json:1:23: a "}" is missing/,
    );
    folder.write('mcp.json', '');
    expect(await warning()).to.contain('is empty');
    rmSync(folder.path('mcp.json'));
    expect(await warning()).to.contain('does not exist');
    folder.write('mcp.json', file('one', { trust: true }));
    expect(await warning()).to.contain('trust: is ignored');
    folder.write('mcp.json', file('two', { trust: true }));
    expect(await map()).to.deep.equal(only('two'));
    folder.write('mcp.json', '{}');
    expect(await warning()).to.contain('names no MCP servers');
  });

  describe('and YAML that is half written', () => {
    const head = 'mcpServers:\n  a:\n    command: x\n';
    const whole = `${head}  b:\n    command: y\n    excludeTools:\n      - drop\n      - wipe\n`;

    it('keeps a restriction until the file is whole, or is saved again', async () => {
      const { map, warning } = watch(folder.write('mcp.yaml', whole));
      await map();
      folder.write('mcp.yaml', whole.slice(0, -13).replace('x\n', 'z\n'));
      expect(await warning()).to.contain('mcp.yaml stops short of its old end');
      folder.write('mcp.yaml', whole.replace('x\n', 'z\n'));
      const { a, b } = await map();
      expect([a.command, b.excludeTools]).to.deep.equal(['z', ['drop', 'wipe']]);

      folder.write('mcp.yaml', whole.slice(0, -13));
      expect(await warning()).to.contain('save it again');
      folder.write('mcp.yaml', whole.slice(0, -13));
      expect((await map()).b.excludeTools).to.deep.equal(['drop']);
    });

    it('keeps it through several pauses of the writer', async () => {
      const { map, warning } = watch(folder.write('mcp.yaml', whole));
      await map();
      folder.write('mcp.yaml', head);
      expect(await map()).to.have.keys('a');
      folder.write('mcp.yaml', `${head}  b:\n    command: y\n`);
      expect(await warning()).to.contain('stops short');
      folder.write('mcp.yaml', whole);
      expect((await map()).b.excludeTools).to.deep.equal(['drop', 'wipe']);
    });
  });

  it("follows a switch in the host's other files", async () => {
    const { map } = watch(folder.write('.mcp.json', file('one')));
    expect(await map()).to.have.keys('a');
    folder.write('.claude/settings.local.json', { disabledMcpjsonServers: ['a'] });
    expect(await map()).to.deep.equal({});
  });

  it('starts with no servers when there is no file yet', async () => {
    const { map, warning } = watch(folder.path('later/mcp.json'));
    expect(await map()).to.deep.equal({});
    expect(await warning()).to.contain('does not exist');
    folder.write('later/mcp.json', file('one'));
    expect(await map()).to.deep.equal(only('one'));
  });

  it('follows the files that the config names, as they come', async () => {
    const client =
      'spring.profiles.active=dev\nspring.ai.mcp.client.stdio.servers-configuration=s.json';
    const { map, warning } = watch(folder.write('application.properties', client));
    await map();
    expect(await warning()).to.contain('s.json does not exist');
    folder.write('s.json', file('${V}', { envFile: '.env' }));
    expect(await warning()).to.contain('.env does not exist');
    folder.write('.env', 'V=one');
    expect((await map()).a.command).to.equal('one');
    folder.write('application-dev.yml', 'spring.ai.mcp.client.request-timeout: 3s');
    expect((await map()).a.requestTimeoutMs).to.equal(3000);
    folder.write('application-dev.yml', 'spring.ai.mcp.client.enabled: false');
    expect(await map()).to.deep.equal({});
  });

  it('follows a symlink that is swapped', async () => {
    symlinkSync(folder.write('1.json', file('one')), folder.path('mcp.json'));
    const { map } = watch(folder.path('mcp.json'));
    await map();
    symlinkSync(folder.write('2.json', file('two')), folder.path('next'));
    renameSync(folder.path('next'), folder.path('mcp.json'));
    expect(await map()).to.deep.equal(only('two'));
  });

  it('reads anew for a subscriber that comes after all have left', async () => {
    const live = watchConfig(folder.write('mcp.json', file('one')));
    expect(await firstValueFrom(live)).to.deep.equal(only('one'));
    folder.write('mcp.json', file('two'));
    expect(await firstValueFrom(live)).to.deep.equal(only('two'));
  });

  it('refuses an interval that is none', async () => {
    expect(await refusal(() => watchConfig('a.json', { intervalMs: 0 }))).to.contain('intervalMs');
  });
});
