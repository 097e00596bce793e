import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { INSTALL_MS } from '../interop/conda.js';
import { redisServer, runRedis, startRedis, startWorker } from '../storage/processes.js';
import { storageOf } from '../storage/worker.js';
import { cleanUp, onCleanUp, scratchFile, until } from '../support/servers.js';
import { newShop } from './processes.js';
import { brief } from './support.js';

const REPLICA = new URL('replica.ts', import.meta.url);
const STORAGES = { redis: startRedis, files: async () => scratchFile('storage') };

/** Each kind of call, by its server and its tool. All need an approval first. */
const KINDS = [
  ['modern', 'plain'],
  ['modern', 'buy'],
  ['modern', 'askingJob'],
  ['legacy', 'confirm'],
  ['legacy', 'job'],
  ['stdio', 'confirm'],
];

const all = (items, work) => Promise.all(items.map(work));
const times = (count) => Array.from({ length: count }, (_, index) => index + 1);
const startReplicas = (kind, where, names) =>
  all(names, (name) => startWorker(REPLICA, kind, where, name));

/** A call's id, which is also its key, and where it goes. */
const caseOf = (shop, [server, tool], id, more = {}) => ({
  id: `${server} ${tool} ${id}`,
  tool,
  connection: shop.connections[server],
  ...more,
});

/** Has all replicas answer each question at once, and gives the call as each saw it end. */
async function finish(replicas, each, call, asked = []) {
  let seen = [call];
  for (let waiting; (waiting = seen.find(({ state }) => state === 'waiting'));) {
    asked.push(waiting.questions[0].type);
    seen = await all(replicas, ({ ask }) => ask('answer', each, waiting.questions[0]));
  }
  return seen;
}

describe('durable calls on replicas', function () {
  this.timeout(300_000);
  before(function () {
    this.timeout(INSTALL_MS);
    return redisServer();
  });
  afterEach(cleanUp);

  for (const [kind, startStorage] of Object.entries(STORAGES)) {
    it(`survive a SIGKILL at each write and each request, on ${kind}`, async function () {
      const shop = await newShop();
      const names = ['victim', 'left', 'right'];
      const place = await startStorage();
      const [victim, ...survivors] = await startReplicas(kind, place, names);
      const storage = await storageOf(kind, place);
      onCleanUp(storage.close);

      const byKind = await all(KINDS, async (call) => {
        const { steps, call: whole } = await victim.ask('playUntil', caseOf(shop, call, 0));
        expect(whole.state, `${call}`).to.equal('done');
        return times(steps.length).map((stopAt) => caseOf(shop, call, stopAt, { stopAt }));
      });
      const cases = byKind.flat();
      const played = await all(cases, (each) => victim.ask('playUntil', each, each.stopAt));
      await victim.kill();
      this.test.title += ` (${cases.length} steps)`;

      await all(cases, async (each, index) => {
        const { steps, given, accepted } = played[index];
        const where = `${each.id}, ${steps.at(-1)}`;
        const stored = await storage.get(`rxmcp:call:${JSON.stringify([each.id, each.id])}`);
        const joined = await all(survivors, ({ ask }) => ask('run', each));
        if (!given.includes('approval')) expect(shop.of(each.id), where).to.deep.equal([]);

        const asked = [];
        const [end, ...others] = await finish(survivors, each, joined[0], asked);
        for (const other of others) expect(other, where).to.deep.equal(end);
        for (const type of accepted) expect(asked, where).not.to.include(type);

        // Only a call that was claimed, and whose reply was not saved, may be lost.
        const wasWithServer = stored && JSON.parse(stored).value.position?.stage.type === 'sent';
        const ran = shop.of(each.id);
        if (wasWithServer) {
          expect(brief(end), where).to.equal('interrupted/maybe');
          expect(['', 'start', 'start,end'], where).to.include(String(ran));
        } else {
          expect([end.state, ran], where).to.deep.equal(['done', ['start', 'end']]);
          if (accepted.includes('elicitation')) expect(brief(end), where).to.match(/victim$/);
        }
        await all(survivors, ({ ask }) => ask('release', each));
      });
    });

    it(`run once when joins, answers and cancels race, on ${kind}`, async () => {
      const shop = await newShop();
      const replicas = await startReplicas(kind, await startStorage(), ['a', 'b', 'c']);
      const [a, b, c] = replicas;

      async function allAgree(call, round) {
        const each = caseOf(shop, call, `agree ${round}`);
        const [first] = await all(replicas, ({ ask }) => ask('run', each));
        const ends = await finish(replicas, each, first);
        expect(new Set(ends.map(brief)).size, each.id).to.equal(1);
        expect([ends[0].state, shop.of(each.id)], each.id).to.eql(['done', ['start', 'end']]);
        return each;
      }
      async function yesOrNo(call, round) {
        const each = caseOf(shop, call, `yes or no ${round}`);
        const [question] = (await c.ask('run', each)).questions;
        const answer = ({ ask }, index) => ask('answer', each, question, (index + round) % 2 === 0);
        const [end] = await finish([c], each, (await all([a, b], answer))[0]);
        const ran = brief(end) === 'denied/no' ? [] : ['start', 'end'];
        expect(shop.of(each.id), each.id).to.deep.equal(ran);
        return each;
      }
      async function answerOrCancel(call, round) {
        const each = caseOf(shop, call, `cancel ${round}`);
        const waiting = await c.ask('run', each);
        const cancelled = delay((round - 1) * 100).then(() => b.ask('cancel', each));
        const [[end], seen] = await Promise.all([finish([a], each, waiting), cancelled]);
        expect(brief(await c.ask('follow', each)), each.id).to.equal(brief(seen));
        expect([end.state, seen.state], each.id).to.eql([seen.state, end.state]);
        const ran = shop.of(each.id);
        expect(['done', 'cancelled'], each.id).to.include(end.state);
        expect(new Set(ran).size, each.id).to.equal(ran.length);
        if (end.error?.ran === 'no') expect(ran, each.id).to.deep.equal([]);
        return each;
      }
      for (const round of times(2))
        await all(KINDS, (call) =>
          all([allAgree, yesOrNo, answerOrCancel], async (race) => {
            const each = await race(call, round);
            await all(replicas, ({ ask }) => ask('release', each));
          }),
        );
    });

    it(`list all calls that replicas start at once under one key, on ${kind}`, async () => {
      const shop = await newShop();
      const replicas = await startReplicas(kind, await startStorage(), ['a', 'b']);
      const cases = times(230).map((id) => caseOf(shop, KINDS[0], id, { key: 'ada' }));
      await all(cases, (each, index) => replicas[index % 2].ask('run', each));
      const listed = await replicas[0].ask('list', cases[0]);
      expect(listed.map(({ id }) => id)).to.have.members(cases.map(({ id }) => id));
    });
  }

  it('keep answers and results across a restart of Redis, with either client', async () => {
    const shop = await newShop();
    const folder = dirname(scratchFile('data'));
    const saving = ['--dir', folder, '--appendonly', 'yes', '--appendfsync', 'always'];
    const redis = await runRedis(undefined, ...saving);
    const start = (client) => startWorker(REPLICA, client, redis.url, client);
    const replicas = await all(['redis', 'ioredis'], start);

    const cases = [...KINDS, ['modern', 'job']].flatMap((call) =>
      [0, 1].map((own) => caseOf(shop, call, own, { own, hold: true })),
    );
    const ends = await all(cases, async (each) => {
      const [{ ask }, other] = [replicas[each.own], replicas[1 - each.own]];
      const [question] = (await ask('run', each)).questions;
      const end = other.ask('watch', each);
      const next = ask('answer', each, question);
      await until(() => shop.of(each.id).length > 0);
      return { end, next: /plain|job/.test(each.tool) ? undefined : await next };
    });

    // Some tools end while Redis is down. The others are answered when it is back.
    await redis.kill();
    for (const { id } of cases) shop.release(id);
    await delay(2000);
    await runRedis(redis.port, ...saving);
    await all(cases, async (each, index) => {
      const { end, next } = ends[index];
      if (next) await finish([replicas[1 - each.own]], each, next);
      expect([(await end).state, shop.of(each.id)], each.id).to.eql(['done', ['start', 'end']]);
    });
  });
});
