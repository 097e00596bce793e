import { expect } from 'chai';
import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { concatMap, map, NEVER, of, timer } from 'rxjs';
import { singleProcess } from '../../src/storage/index.js';
import { fakeServer, textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, now } from '../support/virtual.js';
import { brief, buyer, replica, story, WORDS, YES } from './support.js';

const run = (calls, id = 'c') => calls.run('t', {}, { id });
const later = (frame, make) => timer(frame).pipe(concatMap(make));
const KEY = 'rxmcp:call:["ada","c"]';

/** One process's way to shared data, which can be cut. It stays in virtual time. */
function linkTo(data: Map<string, string>) {
  const link = { isDown: false, writes: 0, bytes: 0 };
  const guarded = (work) => (key, value) => {
    if (link.isDown) throw new Error('ECONNREFUSED');
    return work(key, value);
  };
  const { watch, ...storage } = singleProcess({
    get: guarded((key) => ((link.bytes += data.get(key)?.length ?? 0), data.get(key))),
    set: guarded((key, value) => void (link.writes++, data.set(key, value))),
    delete: guarded((key) => void data.delete(key)),
  });
  return Object.assign(link, { storage });
}

describe('durable calls on a storage that fails', () => {
  it('send nothing unclaimed, and go on when it is back', () => {
    const s = fakeServer({ tools: { t: {} }, connect: timer(5) });
    marbles(({ expectObservable }) => {
      const link = linkTo(new Map());
      const { calls } = replica(s, link.storage);
      at(1, () => (link.isDown = true));
      expectObservable(story(run(calls))).toBe('r----(z|)', { ...WORDS, z: '!storage' });
      expectObservable(story(run(calls, 'other')), '--^').toBe('--(z|)', { z: '!storage' });
      at(50, () => (expect(s.calls).to.deep.equal([]), (link.isDown = false)));
      expectObservable(story(calls.follow('c')), '1s ^').toBe('1s (rt|)', WORDS);
    });
    expect(s.calls).to.have.length(1);
  });

  it('give a result at once, and save it later, even if the runner was taken for dead', () => {
    const s = fakeServer({ tools: { t: () => timer(5).pipe(map(() => textResult('t'))) } });
    marbles(({ expectObservable }) => {
      const data = new Map();
      const [cut, sound] = [linkTo(data), linkTo(data)];
      expectObservable(story(run(replica(s, cut.storage).calls))).toBe('r----(t|)', WORDS);
      at(1, () => (cut.isDown = true));
      const other = replica(s, sound.storage).calls;
      expectObservable(story(other.follow('c')), '--^').toBe('--r 9997ms (i|)', WORDS);
      at(20_000, () => (cut.isDown = false));
      expectObservable(story(other.follow('c')), '30s ^').toBe('30s (t|)', WORDS);
    });
    expect(s.calls).to.have.length(1);
  });

  it('do not take a live runner for dead, and have one process at a time follow a task', () => {
    const long = () => timer(60_000).pipe(map(() => textResult('t')));
    const s = fakeServer({ tools: { t: { run: long, task: true } } });
    const starts = [];
    marbles(({ expectObservable }) => {
      const data = new Map();
      const links = [linkTo(data), linkTo(data), linkTo(data)];
      const replicas = links.map(({ storage }) => replica(s, storage));
      replicas.forEach(({ mcp }, index) =>
        mcp.events$.subscribe(({ type }) => type === 'call-start' && starts.push(index)),
      );
      run(replicas[0].calls).subscribe().unsubscribe();
      at(30_001, () => (links[0].isDown = true));
      at(70_000, () => replicas[0].mcp.close());
      for (const { calls } of replicas.slice(1))
        expectObservable(story(calls.follow('c')), '-^ 59s !').toBe('-r', WORDS);
      expectObservable(story(replicas[2].calls.follow('c')), '61s ^').toBe('61s (t|)', WORDS);
    });
    expect([starts, s.calls.length]).to.deep.equal([[0, 1], 1]);
  });

  for (const [problem, text] of [
    ['is damaged', '{"version":1,"value":{"id":"c"'],
    ['is damaged', '{"version":1,"value":{"id":"c"}}'],
    ['is from a newer version', '{"version":2,"value":{}}'],
  ])
    it(`fail a call whose record ${problem}, and leave that: ${text}`, () => {
      const s = fakeServer({ tools: { t: {} } });
      const storage = new Map();
      marbles(() => {
        const { calls } = replica(s, storage, { keepMs: 10 });
        for (const id of ['c', 'd']) run(calls, id).subscribe();
        at(1, () => {
          storage.set(KEY, text);
          for (const call$ of [run(calls), calls.cancel('c'), calls.answer('c', '1', true)])
            expect(now(call$).error)
              .to.include({ code: 'storage' })
              .and.to.have.property('message')
              .that.includes(problem);
          expect(now(calls.list$).map(brief)).to.deep.equal(['storage/maybe', 't']);
        });
        at(100, () => expect(now(calls.list$).map(brief)).to.deep.equal(['storage/maybe']));
      });
      expect([storage.get(KEY), s.calls.length]).to.deep.equal([text, 2]);
    });
});

describe("a key's list of calls", () => {
  it('follows each change, oldest first, and runs nothing', () => {
    marbles(({ expectObservable }) => {
      const { calls, mcp } = replica(fakeServer({ tools: { t: {} } }), new Map(), {
        approval: true,
      });
      const list$ = calls.list$.pipe(map((all) => all.map(brief).join()));
      const settled$ = list$.pipe(
        concatMap((text) => (text.includes('running') ? of() : of(text))),
      );
      at(1, () => run(calls, 'a').subscribe({ error: String }));
      at(2, () => run(calls, 'b').subscribe({ error: String }));
      at(3, () => calls.answer('a', '1', true).subscribe());
      at(4, () => mcp.close());
      expectObservable(settled$).toBe('0123|', ['', 'approval', 'approval,approval', 't,approval']);
    });
  });

  it('loses a call keepMs after its last change, and leaves nothing behind', () => {
    const storage = new Map();
    marbles(({ expectObservable }) => {
      const { calls } = replica(fakeServer({ tools: { t: {} } }), storage, {
        approval: true,
        keepMs: 100,
      });
      for (let id = 0; id < 250; id++) run(calls, `${id}`).subscribe().unsubscribe();
      at(50, () => calls.answer('7', '1', true).subscribe());
      at(99, () => expect(now(calls.list$)).to.have.length(250));
      at(100, () => expect(now(calls.list$).map(({ id }) => id)).to.deep.equal(['7']));
      expectObservable(story(later(101, () => calls.follow('8')))).toBe('101ms (z|)', {
        z: '!unknown-call',
      });
      at(150, () => expect(now(calls.list$)).to.deep.equal([]));
    });
    expect([...storage.keys()]).to.deep.equal([]);
  });

  it('is what was run and has not expired, at any pace, and is swept by running alone', () => {
    const step = fc.record({ waitMs: fc.nat(60), count: fc.nat(120) });
    fc.assert(
      fc.property(fc.array(step, { maxLength: 5 }), (steps) => {
        const storage = new Map();
        marbles(() => {
          const { calls } = replica(fakeServer({ tools: { t: {} } }), storage, { keepMs: 100 });
          const started = [];
          let frame = 1;
          for (const { waitMs, count } of steps) {
            const time = (frame += waitMs);
            at(time, () => {
              for (let n = 0; n < count; n++) run(calls, `${started.push(time)}`).subscribe();
              const kept = started.flatMap((since, index) =>
                since + 100 > time ? `${index + 1}` : [],
              );
              expect(now(calls.list$).map(({ id }) => id)).to.have.members(kept);
            });
          }
          at(frame + 100, () => run(calls, 'last').subscribe());
        });
        expect(storage.size).to.equal(2);
      }),
      { seed: 21, numRuns: 8 },
    );
  });

  it('costs a new call no more when it is long', () => {
    marbles(() => {
      const link = linkTo(new Map());
      const { calls } = replica(fakeServer({ tools: { t: {} } }), link.storage);
      const cost = () => {
        const before = { ...link };
        for (let n = 0; n < 100; n++) calls.run('t').subscribe();
        return { writes: link.writes - before.writes, bytes: link.bytes - before.bytes };
      };
      at(1, () => {
        const [, early, , , , late] = Array.from({ length: 6 }, cost);
        expect(late.writes).to.equal(early.writes).and.to.be.at.most(401);
        expect(late.bytes).to.be.closeTo(early.bytes, 500);
      });
    });
  });
});

describe('the stored form of durable calls, version 1', () => {
  const sample = JSON.parse(
    readFileSync(new URL('../fixtures/stored/calls-1.json', import.meta.url), 'utf8'),
  );

  it('opens in each state, and goes on from there', () => {
    const tools = {
      plain: {},
      buy: buyer(() => 900),
      slow: { run: () => NEVER },
      job: { task: true, run: () => of(textResult('job')) },
    };
    const s = fakeServer({ tools });
    let before, after;
    marbles(() => {
      // The sample's task is the fake's first.
      replica(s, new Map()).mcp.callTool('job').subscribe();
      const { calls } = replica(s, new Map(Object.entries(sample)), { approval: true });
      const listed = () =>
        Object.fromEntries(now(calls.list$).map((call) => [call.id, brief(call)]));
      at(100, () => {
        before = listed();
        calls.answer('approval', '1', true).subscribe();
        calls.answer('round', '2', YES).subscribe();
        for (const id of Object.keys(before)) calls.follow(id).subscribe();
      });
      at(101, () => (after = listed()));
    });
    const ended = {
      done: 'plain',
      denied: 'denied/no',
      cancelled: 'aborted/no',
      sent: 'interrupted/maybe',
    };
    expect(before).to.deep.equal({
      ...ended,
      approval: 'approval',
      round: 'elicitation',
      task: 'running',
    });
    expect(after).to.deep.equal({
      ...ended,
      approval: 'plain',
      round: 'bought at 100',
      task: 'job',
    });
  });
});
