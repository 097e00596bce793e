import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { Cluster, Redis } from 'ioredis';
import { createClient, createCluster } from 'redis';
import { redisStorage } from '../../src/storage/index.js';
import { INSTALL_MS } from '../interop/conda.js';
import { cleanUp, failure, onCleanUp, scratchFile } from '../support/servers.js';
import { itFencesWrites, itIsAStorage, watched } from './contract.js';
import { redisServer, runRedis, startRedis } from './processes.js';

const ANNOUNCE = ['--cluster-announce-ip', '127.0.0.1'];
const ignore = () => undefined;
async function kept(client) {
  client.on('error', ignore);
  onCleanUp(() => (client.destroy ?? client.disconnect).call(client));
  if (!client.status) await client.connect();
  return client;
}
const CLIENTS = {
  redis: (url) => kept(createClient({ url })),
  ioredis: (url, options = {}) => kept(new Redis(url, options)),
};
async function until(isMet) {
  while (!(await isMet())) await delay(10);
}

describe('redisStorage', () => {
  before(function () {
    this.timeout(INSTALL_MS);
    return redisServer();
  });
  afterEach(cleanUp);

  for (const [kind, connect] of Object.entries(CLIENTS)) {
    describe(`with ${kind}`, () => {
      async function setUp() {
        const server = await runRedis();
        const admin = await CLIENTS.ioredis(server.url);
        const twins = [redisStorage(await connect(server.url)), redisStorage(admin)];
        return { server, admin, twins, expire: () => admin.del('rxmcp:lock:key') };
      }
      const connections = async (admin) => (await admin.client('LIST')).trim().split('\n').length;

      itFencesWrites(setUp);

      it('compares and sets in one step, and tells watchers', async () => {
        const { twins, admin } = await setUp();
        const [one, other] = twins;
        const view = watched(other, 'key');
        await view.shows(undefined);
        expect(await one.compareAndSet('key', '', 'a')).to.equal(false);
        const race = twins.map((each) => each.compareAndSet('key', undefined, '', { ttlMs: 6e4 }));
        expect(await Promise.all(race)).to.have.members([true, false]);
        expect(await admin.pttl('key')).to.be.within(1, 6e4);
        expect(await one.compareAndSet('key', undefined, 'a')).to.equal(false);
        expect(await one.compareAndSet('key', '', '=ü👋')).to.equal(true);
        expect(await admin.pttl('key')).to.equal(-1);
        await view.shows('=ü👋');
        expect(await one.compareAndSet('key', '=ü👋', undefined)).to.equal(true);
        await view.shows(undefined);
        const error = await failure(one.compareAndSet('key', undefined, '', { ttlMs: NaN }));
        expect(error.code).to.equal('config');
      });

      it('has one more connection while anybody watches', async () => {
        const { twins, admin } = await setUp();
        twins[0].watch('gone at once', ignore)();
        const views = ['a', 'b', 'b'].map((key) => watched(twins[0], key));
        await Promise.all(views.map((view) => view.shows(undefined)));
        await until(async () => (await connections(admin)) === 3);
        views.pop().stop();
        views.pop().stop();
        const again = watched(twins[0], 'b');
        await again.shows(undefined);
        await twins[1].set('b', 'heard');
        await again.shows('heard');
        again.stop();
        await until(async () => String(await admin.pubsub('CHANNELS')) === 'rxmcp:changed:a');
        views.pop().stop();
        await until(async () => (await connections(admin)) === 2);
      });

      it('misses no change when its subscription breaks, or Redis restarts', async () => {
        const { twins, admin, server } = await setUp();
        const view = watched(twins[0], 'key');
        await view.shows(undefined);
        await admin.client('KILL', 'TYPE', 'pubsub');
        await delay(100);
        await twins[1].set('key', 'meanwhile');
        await view.shows('meanwhile');
        await server.kill();
        await runRedis(server.port);
        await until(async () => (await admin.pubsub('CHANNELS')).length === 1);
        await twins[1].set('key', 'restarted');
        await view.shows('restarted');
        view.stop();
        await until(async () => (await connections(admin)) === 2);
      });

      it('writes and watches as a user who may use no channel', async () => {
        const { twins, admin } = await setUp();
        await admin.acl('SETUSER', 'default', 'resetchannels');
        const view = watched(twins[0], 'key');
        await view.shows(undefined);
        await twins[1].set('key', 'polled');
        await view.shows('polled');
      });
    });
  }

  describe('with an ioredis that is lazy and has a key prefix', () =>
    itIsAStorage(async () => {
      const url = await startRedis();
      const options = { lazyConnect: true, keyPrefix: 'app:' };
      return Promise.all([0, 1].map(() => CLIENTS.ioredis(url, options).then(redisStorage)));
    }));

  describe('on a cluster', () => {
    async function setUp() {
      const file = ['--cluster-config-file', scratchFile('nodes.conf')];
      const free = await runRedis();
      await free.kill();
      const cluster = ['--cluster-enabled', 'yes', '--cluster-port', free.port];
      const { url } = await runRedis(undefined, ...cluster, ...file, ...ANNOUNCE);
      const admin = await CLIENTS.ioredis(url);
      await admin.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383);
      await until(async () => (await admin.cluster('INFO')).includes('cluster_state:ok'));
      const clients = [new Cluster([url]), createCluster({ rootNodes: [{ url }] })];
      const twins = (await Promise.all(clients.map(kept))).map(redisStorage);
      return { twins, expire: () => admin.del('rxmcp:lock:key') };
    }

    itFencesWrites(setUp);

    it('tells watchers of changes', async () => {
      const { twins } = await setUp();
      const views = twins.map((each) => watched(each, 'key'));
      await Promise.all(views.map((view) => view.shows(undefined)));
      await twins[0].set('key', 'new');
      await Promise.all(views.map((view) => view.shows('new')));
    });
  });

  it('fails each command while Redis is down, and holds no lock when it is back', async () => {
    const server = await runRedis();
    const patient = { maxRetriesPerRequest: null };
    const clients = [await CLIENTS.redis(server.url), await CLIENTS.ioredis(server.url, patient)];
    await server.kill();
    const commands = clients
      .map(redisStorage)
      .flatMap((storage) => [
        storage.get('key'),
        storage.set('key', ''),
        storage.compareAndSet('key', '', ''),
        storage.lock('key', async () => undefined),
      ]);
    await Promise.all(commands.map(failure));
    await runRedis(server.port);
    await until(() => clients[0].isReady);
    for (const client of clients) await client.ping();
    expect(await clients[1].exists('rxmcp:lock:key')).to.equal(0);
  });
});
