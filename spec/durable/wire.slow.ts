import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { askCaller, durableCalls } from '../../src/durable/index.js';
import { onElicitation } from '../../src/index.js';
import { INSTALL_MS } from '../interop/conda.js';
import { redisServer, startRedis } from '../storage/processes.js';
import { storageOf } from '../storage/worker.js';
import { reach, text } from '../support/scripted.js';
import { cleanUp, onCleanUp, open, scratchFile, until } from '../support/servers.js';
import { newShop, runScript } from './processes.js';
import { brief, form, YES } from './support.js';

const BY_ADA = { action: 'accept', content: { by: 'ada' } };
const handlers = [onElicitation(askCaller)];

const callsOn = (shop, storage = new Map(), keepMs?) =>
  durableCalls(open({ connections: { shop }, handlers }), { storage, key: 'ada', keepMs });

describe("durable calls on the SDKs' servers", () => {
  before(function () {
    this.timeout(INSTALL_MS);
    return redisServer();
  });
  afterEach(cleanUp);

  it('buy at the price that was agreed, in another client', async () => {
    const [shop, storage] = [await newShop(), new Map()];
    await callsOn(shop.connections.modern, storage).run('buy', { id: 'x' }, { id: 'c' });
    shop.price = 900;
    const call = await callsOn(shop.connections.modern, storage).answer('c', '1', BY_ADA);
    expect(brief(call)).to.equal('x 100 ada');
  });

  it('fail when a state has expired, but ask again for a tool that only reads', async () => {
    const shop = await newShop({ stateSeconds: 4 });
    const calls = callsOn(shop.connections.modern);
    for (const id of ['buy', 'quote']) await calls.run(id, { id }, { id });
    await delay(5100);
    shop.price = 900;

    const { error } = await calls.answer('buy', '1', BY_ADA);
    expect(error.message).to.include('answered too late');
    expect(shop.of('buy')).to.deep.equal(['start']);

    const [question] = (await calls.answer('quote', '1', BY_ADA)).questions;
    expect(question.params.message).to.equal('Buy at 900?');
    expect(brief(await calls.answer('quote', question.id, BY_ADA))).to.equal('quote 900 ada');
  });

  it("do not give a round's answer to the same question in the task that follows", async () => {
    const inputRequests = { sure: { method: 'elicitation/create', params: form('Sure?') } };
    const task = { taskId: 'k', status: 'input_required', inputRequests };
    const answers = {
      'tools/call': ({ inputResponses }) =>
        inputResponses
          ? { resultType: 'task', ...task }
          : { resultType: 'input_required', inputRequests },
      'tasks/get': () => task,
      'tasks/update': () => Object.assign(task, { status: 'completed', result: text('unasked') }),
    };
    const on = (x) => answers[x.method] && x.result(answers[x.method](x.body.params));
    const { mcp } = await reach({ modern: true, on }, {}, { handlers });
    const calls = durableCalls(mcp, { storage: new Map(), key: 'ada' });
    await calls.run('t', {}, { id: 'c' });
    expect(brief(await calls.answer('c', '1', YES))).to.equal('elicitation');
  });

  it('ask a legacy server to keep a task for as long as the call is kept', async () => {
    const shop = await newShop();
    const day = 86_400_000;
    for (const keepMs of [day, Infinity])
      await callsOn(shop.connections.legacy, new Map(), keepMs).run('job', { id: 'x' });
    expect(shop.legacyTasks.getAllTasks().map(({ ttl }) => ttl)).to.deep.equal([day, 2 ** 31 - 1]);
  });

  for (const server of ['modern', 'legacy', 'stdio']) {
    it(`follow a task across a restart of the link to a ${server} server`, async () => {
      const shop = await newShop();
      const calls = callsOn(shop.connections[server]);
      const ended = calls.run('job', { id: 'x', hold: true });
      await until(async () => (await calls.list())[0]?.progress);
      shop.stop();
      await delay(1000);
      await shop.start();
      shop.release('x');
      expect([brief(await ended), shop.of('x')]).to.deep.equal(['x', ['start', 'end']]);
    });
  }

  it('cancel a task at its server, from a client that did not start it', async () => {
    const [shop, storage] = [await newShop(), new Map()];
    await callsOn(shop.connections.modern, storage).run('askingJob', { id: 'x' }, { id: 'c' });
    const call = await callsOn(shop.connections.modern, storage).cancel('c');
    expect(call.state).to.equal('cancelled');
    await until(() => shop.of('x').includes('stop'));
  });

  for (const [kind, server] of [
    ['redis', 'modern'],
    ['files', 'legacy'],
  ])
    it(`leave a ${server} task running at close(), and nothing that keeps the process, on ${kind}`, async () => {
      const shop = await newShop();
      const where = kind === 'redis' ? await startRedis() : scratchFile('storage');
      const left = await runScript(
        'closing.ts',
        kind,
        where,
        JSON.stringify(shop.connections[server]),
      );
      expect(left).to.deep.equal({ code: 'closed', timers: 0 });
      expect([shop.of('x'), shop.requests['tasks/cancel']]).to.deep.equal([['start'], undefined]);

      // It has given the call up, so nobody has to wait for its lease.
      const storage = await storageOf(kind, where);
      onCleanUp(storage.close);
      expect(await storage.get('rxmcp:call:["ada","c"]')).not.to.include('runner');
      shop.release('x');
      expect(brief(await callsOn(shop.connections[server], storage).follow('c'))).to.equal('x');
    });
});
