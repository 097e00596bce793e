import { setImmediate as turn } from 'node:timers/promises';
import { expect } from 'chai';
import { asyncScheduler, catchError, map, of, switchMap, take, timer } from 'rxjs';
import { createAsyncClient, createClientPool, createSyncClient } from '../../src/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { failure } from '../support/servers.js';
import { at, CALL, outcome } from '../support/virtual.js';

/** A pool that logs when each client is made and closed. */
function logged(options = {}, tools = { t: {} }) {
  const log = [];
  const create = (key) => {
    const mcp = createAsyncClient({ connections: { s: fakeServer({ tools }) } });
    log.push(`${asyncScheduler.now()} +${key}`);
    mcp.calls$.subscribe({ complete: () => log.push(`${asyncScheduler.now()} -${key}`) });
    return mcp;
  };
  const pool = createClientPool({ create, ...options });
  const hold$ = (key) =>
    pool.client$(key).pipe(
      map(() => key),
      catchError(({ code }) => of(code[0])),
    );
  return { log, pool, hold$ };
}

/** Begins a call that goes on after its client has been let go, and gives that client. */
function callInBackground(pool, key) {
  let client;
  pool
    .client$(key)
    .pipe(take(1))
    .subscribe((mcp) => (client = mcp).callTool('t').subscribe());
  return client;
}

describe('createClientPool', () => {
  it('makes a client once, and closes it idleMs after its last holder', () => {
    const { log, hold$ } = logged({ idleMs: 5 });
    marbles(({ expectObservable }) => {
      expectObservable(hold$('a'), '^-!').toBe('a');
      expectObservable(hold$('b'), '-^-!').toBe('-b');
      expectObservable(hold$('a'), '----^-----!').toBe('----a');
    });
    expect(log).to.deep.equal(['0 +a', '1 +b', '8 -b', '15 -a']);
  });

  it('closes the longest idle to stay within max, and is overloaded if all are held', () => {
    const { log, hold$ } = logged({ max: 2, idleMs: 100 });
    marbles(({ expectObservable }) => {
      expectObservable(hold$('a'), '^---!').toBe('a');
      expectObservable(hold$('b'), '^--!').toBe('b');
      expectObservable(hold$('c'), '--^').toBe('--(o|)');
      expectObservable(hold$('c'), '-----^').toBe('-----c');
    });
    expect(log).to.deep.equal(['0 +a', '0 +b', '5 -b', '5 +c', '104 -a']);
  });

  it('gives a stream the new client after evict, and then closes the old one', () => {
    const { log, pool, hold$ } = logged({ idleMs: Infinity });
    marbles(({ expectObservable }) => {
      expectObservable(hold$('a'), '^----!').toBe('aa-a');
      expectObservable(hold$('a'), '--^--!').toBe('--aa');
      for (const frame of [1, 3]) at(frame, () => pool.evict('a'));
    });
    expect(log).to.deep.equal(['0 +a', '1 +a', '1 -a', '3 +a', '3 -a']);
  });

  it('closes the old client first in a full pool, once its call has ended', () => {
    let log;
    marbles(({ cold, expectObservable }) => {
      const made = logged({ max: 1, idleMs: Infinity }, { t: () => cold('----(r|)', CALL) });
      const { pool, hold$ } = made;
      log = made.log;
      expectObservable(hold$('a')).toBe('a---a');
      at(0, () => callInBackground(pool, 'a'));
      at(1, () => pool.evict('a'));
    });
    expect(log).to.deep.equal(['0 +a', '4 -a', '4 +a']);
  });

  it('lets evict be awaited inside a use, whose client stays open until it ends', async () => {
    const pool = createClientPool({
      max: 1,
      create: () => createSyncClient({ connections: { s: fakeServer({ tools: { t: {} } }) } }),
    });
    const old = await pool.use('a', async (mcp) => {
      await pool.evict('a');
      await mcp.callTool('t');
      return mcp;
    });
    expect(old.status().s.state).to.equal('closed');
    expect(await pool.use('a', (mcp) => mcp)).not.to.equal(old);
    await pool.close();
  });

  it('holds a client that has a call in flight, whenever that began', () => {
    let log;
    marbles(({ cold, expectObservable }) => {
      const made = logged({ max: 1, idleMs: 5 }, { t: () => cold('10ms (r|)', CALL) });
      const { pool, hold$ } = made;
      log = made.log;
      const mcp = callInBackground(pool, 'a');
      at(12, () => mcp.callTool('t').subscribe());
      for (const frame of [7, 14])
        expectObservable(hold$('b'), `${frame}ms ^`).toBe(`${frame}ms (o|)`);
      at(20, () => log.push(pool.stats()));
    });
    expect(log).to.deep.equal(['0 +a', { open: 1, held: 1, closing: 0 }, '27 -a']);
  });

  it('counts a client that is closing towards max', async () => {
    const made = [];
    let finish;
    const create = (key) => {
      made.push(key);
      const close = () => (key === 'a' ? new Promise((resolve) => (finish = resolve)) : undefined);
      return { close };
    };
    const pool = createClientPool({ create, max: 1 });
    await pool.use('a', String);
    const next = pool.use('b', () => pool.stats());
    await turn();
    expect([made, pool.stats()]).to.deep.equal([['a'], { open: 0, held: 0, closing: 1 }]);
    expect((await failure(pool.use('c', String))).code).to.equal('overloaded');
    finish();
    expect(await next).to.deep.equal({ open: 1, held: 1, closing: 0 });
    await pool.close();
  });

  it('drains the work under a stream, also between its calls, and no longer than that takes', () => {
    const { log, pool, hold$ } = logged();
    marbles(({ expectObservable }) => {
      const work = (mcp) => timer(5).pipe(switchMap(() => outcome(mcp.callTool('t'))));
      expectObservable(pool.client$('a').pipe(switchMap(work))).toBe('-----(t|)');
      expectObservable(hold$('b')).toBe('b|');
      at(1, () => pool.close({ drainMs: 100 }));
    });
    expect(log).to.deep.equal(['0 +a', '0 +b', '5 -a', '5 -b']);
  });

  it('ends work under a stream that outlasts the drain', () => {
    const { log, pool } = logged();
    marbles(({ expectObservable }) => {
      const work = (mcp) => timer(20).pipe(switchMap(() => outcome(mcp.callTool('t'))));
      expectObservable(pool.client$('a').pipe(switchMap(work))).toBe('20ms (c|)', { c: '!closed' });
      at(1, () => pool.close({ drainMs: 10 }));
    });
    expect(log).to.deep.equal(['0 +a', '11 -a']);
  });

  it("refuses new uses when it closes, and lets a stream's call finish within drainMs", () => {
    marbles(({ cold, expectObservable }) => {
      const { pool, hold$ } = logged({}, { t: () => cold('----(r|)', CALL) });
      at(1, () => pool.close({ drainMs: 10 }));
      const call$ = pool.client$('a').pipe(switchMap((mcp) => outcome(mcp.callTool('t'))));
      expectObservable(call$).toBe('----(r|)');
      expectObservable(hold$('b'), '--^').toBe('--(c|)');
    });
  });

  it('calls an async create once for all callers, and again after it has failed', async () => {
    let made = 0;
    const create = async () => (++made === 1 ? expect.fail('no such user') : createSyncClient());
    const pool = createClientPool({ create });
    const both = () => [1, 2].map(() => pool.use('a', (mcp) => mcp));
    for (const error of await Promise.all(both().map(failure)))
      expect(error.message).to.equal('no such user');
    const [one, two] = await Promise.all(both());
    expect(one).to.equal(two);
    expect(made).to.equal(2);
    await pool.close();
  });

  it('waits for work during a drain, and closes a client that is still being made', async () => {
    const clients = [];
    const create = async (key) => {
      if (key === 'late') for (let turns = 0; turns < 20; turns++) await turn();
      return clients[
        clients.push(createSyncClient({ connections: { s: fakeServer({ tools: { t: {} } }) } })) - 1
      ];
    };
    const pool = createClientPool({ create });
    const work = pool.use('a', async (mcp) => (await turn(), mcp.callTool('t')));
    pool.client$('late').subscribe();
    await pool.close({ drainMs: 10_000 });
    expect((await work).content[0].text).to.equal('t');
    expect(clients.map((mcp) => mcp.status().s.state)).to.deep.equal(['closed', 'closed']);
  });

  it('closes though a create hangs, and closes its client if that still comes', async () => {
    let give;
    const pool = createClientPool({ create: () => new Promise((resolve) => (give = resolve)) });
    const use = failure(pool.use('a', String));
    await pool.close();
    expect((await use).code).to.equal('closed');
    const late = createSyncClient({ connections: { s: fakeServer() } });
    give(late);
    await turn();
    expect(late.status().s.state).to.equal('closed');
  });

  it('does not keep the process running for a client that nobody holds', async () => {
    const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout');
    const pool = createClientPool({ create: () => createSyncClient() });
    await turn();
    const before = timers().length;
    await pool.use('a', String);
    expect(timers().length).to.be.at.most(before);
    await pool.close();
  });

  it('replaces a client that was closed behind its back', async () => {
    const pool = createClientPool({ create: () => createSyncClient() });
    const first = await pool.use('a', async (mcp) => (await mcp.close(), mcp));
    expect(await pool.use('a', (mcp) => mcp)).not.to.equal(first);
    await pool.close();
  });

  it('refuses a missing key, wrong options, and a create that gives no client', async () => {
    const pool = createClientPool({ create: () => undefined });
    for (const key of [undefined, '', 7, 'a'])
      expect(await failure(pool.use(key, String))).to.include({ code: 'config' });
    expect(() => createClientPool({ max: 0 })).to.throw(/max: expected.*create: is required/s);
  });
});
