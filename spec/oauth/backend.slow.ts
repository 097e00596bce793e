import { json } from 'node:stream/consumers';
import { expect } from 'chai';
import { listen } from '../../examples/backend/listen.js';
import { startBackend, userAt } from '../examples/backend.js';
import { INSTALL_MS } from '../interop/conda.js';
import { pageAt } from '../remote/support.js';
import { redisServer, startRedis } from '../storage/processes.js';
import { cleanUp, onCleanUp } from '../support/servers.js';

const addOffice = async (user) =>
  user.post('servers', (await (await user.send('/api/settings')).json()).demo);
const pageOf = (user) => pageAt('/api/mcp', { fetch: user.send });

describe('examples/backend as a process', () => {
  before(function () {
    this.timeout(INSTALL_MS);
    return redisServer();
  });
  afterEach(cleanUp);

  it('keeps a sign-in and an open approval on files through a restart, and ends cleanly on SIGTERM', async () => {
    const first = await startBackend();
    const ada = userAt(first.url);
    await addOffice(ada);
    await ada.send(await ada.callback());
    const [{ durableId }] = (await ada.say('Delete my drafts')).toolCalls;
    const page = pageOf(ada);
    await page.live();
    expect(await first.stop()).to.eql([0, null]);

    const second = await startBackend(first.env);
    await page.answer(durableId, '1', true);
    await page.when(({ calls }) => calls[0].state === 'done');
    expect((await ada.say('')).content).to.equal('Deleted 3 drafts.');
    expect([first.done(), second.done()]).to.eql([[], ['Deleted 3 drafts.']]);
  });

  it('shows a new server, a sign-in and a sign-out on the pages of both replicas, on Redis', async () => {
    const ada = userAt((await startBackend({ REDIS_URL: await startRedis() })).url);
    // The replicas take new connections in turn.
    const pages = [pageOf(ada), pageOf(ada), pageOf(ada), pageOf(ada)];
    const allShow = (test) => Promise.all(pages.map((page) => page.when(test)));
    const signedOut = ({ connections, tools }) =>
      connections.office?.authorizationUrl && tools.length === 0;
    await allShow(({ link }) => link === 'live');
    await addOffice(ada);
    await allShow(signedOut);
    await ada.send(await ada.callback());
    await allShow(({ tools }) => tools.length === 3);
    await ada.post('servers/office/sign-out');
    await allShow(signedOut);
  });

  it('chats with the model that its variables name', async () => {
    const requests = [];
    const api = await listen(async (request, response) => {
      requests.push({ key: request.headers.authorization, ...(await json(request)) });
      const chunk = {
        choices: [{ index: 0, delta: { content: 'Hello.' }, finish_reason: 'stop' }],
      };
      response.setHeader('content-type', 'text/event-stream');
      response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
    });
    onCleanUp(api.close);
    const { url } = await startBackend({
      MODEL: 'm',
      OPENAI_BASE_URL: api.url,
      OPENAI_API_KEY: 'k',
    });
    expect((await userAt(url).say('Hi')).content).to.equal('Hello.');
    expect(requests[0]).to.include({ model: 'm', key: 'Bearer k' });
  });
});
