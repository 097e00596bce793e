import { renameSync } from 'node:fs';
import { expect } from 'chai';
import { filter, firstValueFrom } from 'rxjs';
import { loadConfig, watchConfig } from '../../src/config/index.js';
import { createAsyncClient, createClient } from '../../src/index.js';
import { cleanUp, faulty, jsonOf, script, serveFaulty } from '../support/servers.js';
import { sampleOptions, samples } from './samples.js';
import { useFolder } from './support.js';

describe('a config file and real servers', () => {
  const folder = useFolder();
  let http, sse, client;
  before(async () => {
    http = await serveFaulty('http', '--name', 'web');
    sse = await serveFaulty('sse', '--name', 'events');
  });
  after(cleanUp);
  afterEach(() => client.close());

  const files = (addresses) =>
    samples({ node: process.execPath, script: script('faulty.mjs'), ...addresses });

  for (const host of Object.keys(files({ http: 'http://h', sse: 'http://h' }))) {
    it(`connect in the form of ${host}`, async () => {
      const [name, text] = files({ http: http.url, sse: sse.url })[host];
      client = createClient(await loadConfig(folder.write(name, text), sampleOptions));
      await client.ready();
      const servers = host === 'Claude Desktop' ? ['本地'] : ['本地', 'web', 'events'];
      expect(Object.keys(client.status())).to.deep.equal(servers);
      for (const server of servers) {
        const result = await client.connection(server).callTool('echo');
        expect(jsonOf(result).server).to.equal(server);
      }
    });
  }

  it('restart only where a save changed something', async () => {
    const entry = (name) => faulty('--name', name);
    const path = folder.write('mcp.json', {
      mcpServers: { same: entry('a'), edited: entry('b'), removed: entry('c') },
    });
    client = createAsyncClient({ connections: watchConfig(path, { intervalMs: 20 }) });
    const until = (stream$, test) => firstValueFrom(stream$.pipe(filter(test)));
    const ask = async (name, tool) =>
      jsonOf(await firstValueFrom(client.connection(name).callTool(tool)));
    await client.ready();
    const { pid } = await ask('same', 'stats');

    folder.write('mcp.json', '{"mcpServers": {"same"');
    const warning = await until(client.events$, ({ type }) => type === 'warning');
    expect(warning.message).to.contain('The servers stay as they are');

    const saved = { mcpServers: { same: entry('a'), edited: entry('new'), added: entry('d') } };
    renameSync(folder.write('mcp.tmp', saved), path);
    const status = await until(
      client.status$,
      ({ added, edited }) => added?.state === 'ready' && edited.state === 'ready',
    );
    expect(status).to.have.keys('same', 'edited', 'added');
    expect((await ask('edited', 'echo')).server).to.equal('new');
    expect((await ask('same', 'stats')).pid).to.equal(pid);
  });
});
