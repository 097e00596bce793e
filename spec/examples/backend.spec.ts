import { getRequestListener } from '@hono/node-server';
import { expect } from 'chai';
import { singleProcess } from 'rxmcp/storage';
import { createApp } from '../../examples/backend/app.js';
import { listen } from '../../examples/backend/listen.js';
import { createModel } from '../../examples/backend/model.js';
import { startOffice } from '../../examples/backend/office.js';
import { pageAt } from '../remote/support.js';
import { cleanUp, onCleanUp } from '../support/servers.js';
import { userAt } from './backend.js';

describe('examples/backend', () => {
  const { log } = console;
  let office, site, ada, printed;
  const pageOf = (user) => pageAt('/api/mcp', { fetch: user.send });

  beforeEach(async () => {
    printed = [];
    console.log = (line, ...rest) =>
      /^(Office|Replica)/.test(line) ? printed.push(line) : log(line ?? '', ...rest);
    office = await startOffice(0);
    site = await listen((...both) => listener(...both));
    const settings = {
      storage: singleProcess(new Map()),
      publicUrl: site.url,
      demoUrl: office.url,
    };
    const { app, close } = createApp(settings, createModel(undefined));
    const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
    onCleanUp(() => close().then(() => Promise.all([site.close(), office.close()])));
    ada = userAt(site.url);
    await ada.post('servers', { name: 'office', url: office.url });
  });
  afterEach(() => cleanUp().finally(() => (console.log = log)));

  it("runs a destructive tool only after its user's approval, and keeps users apart", async () => {
    const bob = userAt(site.url);
    await bob.post('servers', { name: 'office', url: office.url });
    const callback = await ada.callback();
    expect((await bob.send(callback)).ok).to.equal(false);
    expect((await ada.send(callback)).status).to.equal(302);
    expect((await bob.say('Delete my drafts')).content).to.include('sign in');

    const [{ durableId }] = (await ada.say('Delete my drafts')).toolCalls;
    expect((await pageOf(bob).live()).calls).to.deep.equal([]);
    expect(printed.join()).not.to.include('Deleted');
    await pageOf(ada).answer(durableId, '1', true);
    const answers = await Promise.all([ada.say(''), ada.say('')]);
    expect(answers.map(({ content }) => content)).to.eql(Array(2).fill('Deleted 3 drafts.'));
    expect(printed.filter((line) => line.includes('Deleted'))).to.have.length(1);
  });

  it('refuses a bad name, a URL that is not HTTP, and any private address but the demo server', async () => {
    for (const server of [
      { name: 'A b', url: office.url },
      { name: 'a', url: 'ftp://127.0.0.1' },
    ])
      expect((await ada.post('servers', server)).status).to.equal(400);
    let requests = 0;
    const inner = await listen((_request, response) => response.end(`${requests++}`));
    onCleanUp(inner.close);
    await ada.post('servers', { name: 'inner', url: inner.url });
    const { connections } = await pageOf(ada).when((state) => state.connections.inner?.error);
    expect([connections.inner.error.code, requests]).to.deep.equal(['denied', 0]);
    expect((await ada.post('servers/inner/remove')).status).to.equal(200);
    await pageOf(ada).when((state) => state.connections.office && !state.connections.inner);
  });
});
