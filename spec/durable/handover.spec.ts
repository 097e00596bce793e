import { expect } from 'chai';
import { concatMap, defer, map, takeUntil, timer } from 'rxjs';
import { fakeServer, textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, now, timeline } from '../support/virtual.js';
import { buyer, form, replica, story, YES } from './support.js';

const run = (calls) => calls.run('t', {}, { id: 'c' });
const later = (frame, make) => timeline(timer(frame).pipe(concatMap(() => story(make()))));
const words = (lines) => lines.map((line) => line.split(' ').slice(1).join(' '));

/** One process's way to shared data, in virtual time. A write is made at once, and confirmed 10 frames later. */
function slowLinkTo(data: Map<string, string>) {
  const link = { isDown: false, writes: 0 };
  const get = (key) => {
    if (link.isDown) throw new Error('ECONNREFUSED');
    return data.get(key);
  };
  const compareAndSet = (key, expected, next) => {
    const isSame = get(key) === expected;
    link.writes++;
    if (isSame) data.set(key, next);
    return timer(10).pipe(map(() => isSame));
  };
  const unused = () => expect.fail('Durable calls write by compareAndSet.');
  const storage = { get, compareAndSet, set: unused, delete: unused, lock: unused };
  return Object.assign(link, { storage });
}

/** A legacy server whose tool asks while its request is open. */
function asksInRequest() {
  const t = () =>
    defer(() => s.elicit(form('Sure?'))).pipe(map(({ action }) => textResult(action)));
  const s = fakeServer({ tools: { t } });
  return s;
}

describe('a client that closes while a durable call is being written', () => {
  for (const frame of [1005, 1015])
    it(`keeps the answer that it has not sent, ${frame - 1000} frames after it`, () => {
      const s = fakeServer({ tools: { t: buyer(() => 100) } });
      let joined;
      marbles(() => {
        const data = new Map();
        const { mcp, calls } = replica(s, slowLinkTo(data).storage);
        timeline(run(calls));
        later(1000, () => calls.answer('c', '1', YES));
        at(frame, () => mcp.close());
        const next = replica(s, slowLinkTo(data).storage);
        joined = later(2000, () => next.calls.follow('c'));
        at(3000, () => next.mcp.close());
      });
      expect(words(joined)).to.deep.equal(['running', 'bought at 100', '|']);
      expect(s.calls).to.have.length(2);
    });

  it('ends the stream of a call that is just pausing', () => {
    let seen;
    marbles(() => {
      const s = fakeServer({ tools: { t: {} } });
      const { mcp, calls } = replica(s, slowLinkTo(new Map()).storage, { approval: true });
      seen = timeline(story(run(calls)).pipe(takeUntil(timer(5000))));
      at(25, () => mcp.close());
    });
    expect(words(seen)).to.deep.equal(['running', 'approval', '!closed', '|']);
  });
});

describe('a live runner that cannot reach the storage for longer than its lease', () => {
  it('keeps its call if the replica that watches has lost the storage too', () => {
    const s = asksInRequest();
    let watched;
    marbles(() => {
      const data = new Map();
      const links = [slowLinkTo(data), slowLinkTo(data)];
      const [own, other] = links.map(({ storage }) => replica(s, storage));
      // The fake asks the client that has connected last.
      at(1, () => void own.mcp.connection('s').reconnect());
      later(10, () => run(own.calls));
      watched = later(500, () => other.calls.follow('c'));
      at(1000, () => links.forEach((link) => (link.isDown = true)));
      at(30_000, () => (links[1].isDown = false));
      at(32_000, () => (links[0].isDown = false));
      later(60_000, () => other.calls.answer('c', '1', YES));
      at(70_000, () => [own, other].forEach(({ mcp }) => mcp.close()));
    });
    expect(words(watched)).to.deep.equal(['elicitation', 'running', 'accept', '|']);
  });

  it('cancels its request if it was taken for dead, since nobody can answer its question now', () => {
    const s = asksInRequest();
    marbles(() => {
      const data = new Map();
      const cut = slowLinkTo(data);
      const other = replica(s, slowLinkTo(data).storage);
      const { mcp, calls } = replica(s, cut.storage);
      timeline(run(calls));
      at(1000, () => (cut.isDown = true));
      later(15_000, () => other.calls.follow('c'));
      at(20_000, () => (cut.isDown = false));
      at(30_000, () => {
        const [{ cancelled }] = s.calls;
        void mcp.close();
        expect(cancelled).to.equal(true);
        expect(data.get('rxmcp:call:["ada","c"]')).to.include('interrupted');
      });
    });
  });
});

describe('durable calls that one process starts side by side', () => {
  it('are listed without a lock, by one write for each hundred', () => {
    const link = slowLinkTo(new Map());
    let listed;
    marbles(() => {
      const { mcp, calls } = replica(fakeServer({ tools: { t: {} } }), link.storage);
      for (let made = 0; made < 250; made++) calls.run('t').subscribe();
      at(1000, () => (listed = now(calls.list$)));
      at(1001, () => mcp.close());
    });
    expect(listed.filter(({ state }) => state === 'done')).to.have.length(250);
    // Each call is stored, claimed and ended.
    expect(link.writes).to.be.below(250 * 3 + 10);
  });
});
