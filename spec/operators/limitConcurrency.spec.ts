import { expect } from 'chai';
import fc from 'fast-check';
import { concat, count, defer, last, lastValueFrom, map, merge, of, range } from 'rxjs';
import { mergeMap, Subject, take, takeUntil, tap, timer } from 'rxjs';
import { limitConcurrency } from '../../src/index.js';
import { fakeTool, textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { briefly, errorOf, through } from './policyKit.js';

const r = textResult('r');

describe('limitConcurrency', () => {
  it('holds the calls past the limit, and sends them in order', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const server$ = cold('---(r|)', { r });
      const [tool] = through(
        limitConcurrency(2),
        fakeTool('t', () => server$),
      );

      expectObservable(briefly(tool.invoke()), '^').toBe('   ---(r|)');
      expectObservable(briefly(tool.invoke()), '-^').toBe('  ----(r|)');
      expectObservable(briefly(tool.invoke()), '-^').toBe('  ------(r|)');
      expectObservable(briefly(tool.invoke()), '--^').toBe(' -------(r|)');
      expectSubscriptions(server$.subscriptions).toBe(['^--!', '-^--!', '---^--!', '----^--!']);
    });
  });

  it('counts by connection, across tools, lists and subscribers', () => {
    marbles(({ cold, expectObservable }) => {
      const run = () => cold('--(r|)', { r });
      const limit = limitConcurrency(1);
      const [a1, b1] = through(
        limit,
        fakeTool('a1', { connection: 'a', run }),
        fakeTool('b1', { connection: 'b', run }),
      );
      const [a2] = through(limit, fakeTool('a2', { connection: 'a', run }));

      expectObservable(briefly(a1.invoke())).toBe('--(r|)');
      expectObservable(briefly(b1.invoke())).toBe('--(r|)');
      expectObservable(briefly(a2.invoke())).toBe('----(r|)');
    });
  });

  it('refuses a call when the queue is full, and never sends one that left it', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const server$ = cold('-----(r|)', { r });
      const [tool] = through(
        limitConcurrency(1, { maxQueued: 1 }),
        fakeTool('t', () => server$),
      );

      expectObservable(briefly(tool.invoke()), '^').toBe('   -----(r|)');
      expectObservable(briefly(tool.invoke()), '^-!').toBe(' ');
      expectObservable(briefly(tool.invoke()), '-^').toBe('  -#', {}, 'overloaded');
      expectObservable(briefly(tool.invoke()), '---^').toBe('----------(r|)');
      expectSubscriptions(server$.subscriptions).toBe(['^----!', '-----^----!']);
    });
  });

  it('sends none of the waiting calls that are unsubscribed together with the running one', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const server$ = cold('-----(r|)', { r });
      const [tool] = through(
        limitConcurrency(1),
        fakeTool('t', () => server$),
      );

      expectObservable(merge(tool.invoke(), tool.invoke(), tool.invoke()), '^-!').toBe('');
      expectSubscriptions(server$.subscriptions).toBe('^-!');
    });
  });

  it('sends no waiting call that the caller drops on hearing the first result', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const server$ = cold('--(r|)', { r });
      const [tool] = through(
        limitConcurrency(1),
        fakeTool('t', () => server$),
      );

      expectObservable(briefly(merge(tool.invoke(), tool.invoke()).pipe(take(1)))).toBe('--(r|)');
      expectSubscriptions(server$.subscriptions).toBe('^-!');
    });
  });

  it('frees the place of a call that fails or is cancelled', () => {
    marbles(({ cold, expectObservable }) => {
      const [tool] = through(
        limitConcurrency(1),
        fakeTool('t', () => cold('---#')),
      );

      expectObservable(briefly(tool.invoke()), '^!').toBe('');
      expectObservable(briefly(tool.invoke())).toBe('----#');
      expectObservable(briefly(tool.invoke())).toBe('-------#');
    });
  });

  it('lets one call follow another with no queue at all', () => {
    marbles(({ cold, expectObservable }) => {
      const server = fakeTool('t', () => cold('--(r|)', { r }));
      const [tool] = through(limitConcurrency(1, { maxQueued: 0 }), server);
      const twice$ = concat(tool.invoke().pipe(take(1)), tool.invoke());
      expectObservable(briefly(twice$)).toBe('--r-(r|)');
    });
  });

  it('drops a waiting call when its signal aborts', async () => {
    const gate$ = new Subject();
    const server = fakeTool('t', () => gate$);
    const [tool] = through(limitConcurrency(1), server);
    const first = lastValueFrom(tool.invoke());
    const controller = new AbortController();
    const second = errorOf(tool.invoke({}, { signal: controller.signal }));
    controller.abort();
    gate$.next(r);
    await first;
    expect((await second).code).to.equal('aborted');
    expect(server.calls).to.have.length(1);
  });

  it('works off a long queue of instant calls without growing the stack', async () => {
    const gate$ = new Subject();
    const server = fakeTool('t', ({ n }) => (n === 0 ? gate$ : of(r)));
    const [tool] = through(limitConcurrency(1, { maxQueued: Infinity }), server);
    const calls$ = range(5000).pipe(mergeMap((n) => tool.invoke({ n })));
    const answered = lastValueFrom(calls$.pipe(count()));
    gate$.next(r);
    expect(await answered).to.equal(5000);
  });

  it('never passes the limit, and answers every call that stays', () => {
    const ms = fc.nat(6);
    const plans = fc.array(fc.record({ at: ms, takes: ms, leaves: fc.option(ms, { freq: 2 }) }));
    const law = fc.property(fc.integer({ min: 1, max: 3 }), plans, (limit, calls) => {
      let running = 0;
      let peak = 0;
      const answered = new Set();
      const server = fakeTool('t', ({ takes }) =>
        defer(() => {
          peak = Math.max(peak, ++running);
          return timer(takes).pipe(
            tap({ complete: () => running--, unsubscribe: () => running-- }),
            last(),
            map(() => r),
          );
        }),
      );
      marbles(() => {
        const [tool] = through(limitConcurrency(limit), server);
        for (const call of calls) {
          const left$ = call.leaves === null ? of() : timer(call.at + call.leaves);
          timer(call.at)
            .pipe(
              mergeMap(() => tool.invoke(call)),
              takeUntil(left$),
            )
            .subscribe(() => answered.add(call));
        }
      });
      expect(peak).to.be.at.most(limit);
      expect(calls.filter((call) => call.leaves === null && !answered.has(call))).to.deep.equal([]);
    });
    fc.assert(law, { seed: 6 });
  });

  it('refuses limits that make no sense', () => {
    for (const limit of [0, -1, 1.5, NaN, '2', undefined]) {
      expect(() => limitConcurrency(limit)).to.throw(/limit of limitConcurrency must be/);
    }
    expect(() => limitConcurrency(1, { maxQueued: -1 })).to.throw(/maxQueued/);
  });
});
