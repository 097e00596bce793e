import { expect } from 'chai';
import { defer, lastValueFrom, of, Subject, throwError } from 'rxjs';
import { durableCalls } from '../../src/durable/index.js';
import { durableInsides } from '../../src/durable/insides.js';
import { McpClientError } from '../../src/index.js';
import { createStoreHandler } from '../../src/remote/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { replica } from '../durable/support.js';
import { cleanUp, onCleanUp, open, until } from '../support/servers.js';
import { ADDRESS, eventsOf, pageOf, post } from './support.js';

describe('createStoreHandler', () => {
  let s, calls, handler;
  const RUN = { action: 'run', name: 't' };

  function serve(tools) {
    s = fakeServer({ tools });
    const made = replica(s, new Map());
    onCleanUp(() => made.mcp.close());
    calls = made.calls;
    handler = createStoreHandler(() => of(calls), { allowRun: true });
  }
  beforeEach(() => serve({ t: {} }));
  afterEach(cleanUp);

  it('refuses run unless it is allowed, and a request without a user', async () => {
    expect((await createStoreHandler(() => calls)(post(RUN))).status).to.equal(403);
    const nobody = createStoreHandler(async () => undefined, { allowRun: true });
    for (const request of [post(RUN), new Request(ADDRESS)])
      expect((await nobody(request)).status).to.equal(401);
    expect(s.calls).to.deep.equal([]);
  });

  const APP = 'https://app.example';
  const origins = [
    [403, { origin: 'https://other.example' }],
    [403, { origin: 'null' }],
    [403, { origin: 'http://app.test:81' }],
    [403, { origin: 'https://blog.app.example', 'sec-fetch-site': 'same-site' }],
    [403, { origin: 'https://other.example', 'x-forwarded-host': 'app.example' }],
    [403, { 'sec-fetch-site': 'cross-site' }],
    [200, { origin: 'http://app.test' }],
    [200, { origin: APP, 'sec-fetch-site': 'same-origin' }],
    [200, { origin: APP, 'x-forwarded-host': 'app.example, inner' }],
    [200, { origin: 'https://friend.example', 'sec-fetch-site': 'cross-site' }],
  ];
  for (const [status, headers] of origins)
    it(`gives ${status} for ${JSON.stringify(headers)}`, async () => {
      const options = { allowRun: true, allowOrigins: ['https://friend.example'] };
      const guarded = createStoreHandler(() => calls, options);
      const stream = await guarded(new Request(ADDRESS, { headers }));
      await stream.body.cancel();
      const action = await guarded(post(RUN, headers));
      expect([stream.status, action.status]).to.deep.equal([status, status]);
      if (status === 403) expect(s.calls).to.deep.equal([]);
    });

  it('refuses a malformed or oversized request before it looks for the user', async () => {
    const strict = createStoreHandler(() => expect.fail(), { allowRun: true });
    const endless = new ReadableStream({ pull: (it) => it.enqueue(new Uint8Array(65_536)) });
    const deep = `{"action":"run","name":"t","args":{"a":${'['.repeat(9999)}${']'.repeat(9999)}}}`;
    const bodies = ['', '{"action":', '[]', {}, { action: 'cancel' }, { ...RUN, args: [] }, deep];
    for (const body of [...bodies, { action: 'answer', id: 'a', questionId: '1' }])
      expect((await strict(post(body))).status).to.equal(400);
    expect((await strict(post(RUN, { 'content-type': 'text/plain' }))).status).to.equal(400);
    const { status, headers } = await strict(post(endless));
    expect([status, headers.get('connection')]).to.deep.equal([413, 'close']);
    expect((await strict(post(RUN, { 'content-length': '2000000' }))).status).to.equal(413);
    expect((await strict(new Request(ADDRESS, { method: 'PUT' }))).status).to.equal(405);
  });

  it('gives its errors to onError, and not to the page', async () => {
    const errors = [];
    const onError = (error) => errors.push(error.message);
    const causes = [new Error('hunter2'), new McpClientError('storage', 'hunter2')];
    for (const [at, status] of [500, 503].entries()) {
      const failing = createStoreHandler(() => Promise.reject(causes[at]), { onError });
      const response = await failing(new Request(ADDRESS));
      expect([response.status, (await response.text()).includes('hunter2')]).to.eql([
        status,
        false,
      ]);
    }
    await createStoreHandler(() => ({}), { onError })(new Request(ADDRESS));
    expect(errors.join()).to.match(/^hunter2,hunter2,.*must give durableCalls/);
  });

  it('names a wrong option', () => {
    const make = (options) => () => createStoreHandler(() => calls, options);
    expect(make({ allowOrigins: ['https://app.example/'] })).to.throw(/allowOrigins/);
    expect(make({ allowRun: 'false' })).to.throw(/allowRun/);
    expect(make({ maxBodyBytes: NaN })).to.throw(/maxBodyBytes/);
  });

  it("sends no context, and nothing of a server's stderr", async () => {
    const args = ['-e', 'console.error("hunter2"); process.exit(1)'];
    const connections = { s, bad: { command: process.execPath, args } };
    const mcp = open({ connections, reconnect: false });
    const context = { user: 'hunter2', exchange: 'hunter2' };
    const own = durableCalls(mcp, { storage: new Map(), key: 'ada', context });
    await Promise.all([own.run('t'), own.run('missing')]);
    expect(JSON.stringify(mcp.status())).to.include('hunter2');
    const text = await (await eventsOf(createStoreHandler(() => own)))();
    expect(text).to.include('"failed"').and.include('"done"').and.not.include('hunter2');
  });

  it('sends progress alone, whatever the catalog and the arguments, and a slow reader only the latest', async () => {
    const work = new Subject();
    const many = Array.from({ length: 5000 }, (_, at) => [`tool_${at}`, {}]);
    serve({ ...Object.fromEntries(many), t: () => work });
    await handler(post({ ...RUN, args: { text: 'x'.repeat(5000) } }));
    await until(() => work.observed);
    const next = await eventsOf(handler);
    expect(await next()).to.include('tool_4999');
    for (let progress = 1; progress <= 500; progress++) work.next({ type: 'progress', progress });
    const text = await next();
    expect(text).to.include('"progress":500').and.have.length.below(300);
  });

  it('joins a running call again after that has failed', async () => {
    const work = new Subject();
    serve({ t: () => work });
    await handler(post(RUN));
    const { follow } = calls;
    let joins = 0;
    const down$ = throwError(() => new McpClientError('storage', 'Down'));
    durableInsides(calls).calls.follow = (id) => defer(() => (++joins > 1 ? follow(id) : down$));
    const page = pageOf(handler);
    await until(() => joins === 2);
    expect(page.getSnapshot().link).to.equal('live');
    await lastValueFrom(calls.cancel(page.getSnapshot().calls[0].id));
  });
});
