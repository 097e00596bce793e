import { expect } from 'chai';
import { concatMap, NEVER, of, timer } from 'rxjs';
import { convertContext, interceptCalls, pickKeys } from '../../src/index.js';
import { fakeTool } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, CALL, now, outcome } from '../support/virtual.js';

const through = (tool, ...operators) => now(of([tool]).pipe(...operators))[0];

describe('interceptCalls', () => {
  it('subscribes to the tool when next is subscribed, and passes an unsubscribe on', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const reply$ = cold('-p---(r|)', CALL);
      const delaying = interceptCalls((_, next) => timer(2).pipe(concatMap(() => next())));
      const call$ = outcome(
        through(
          fakeTool('t', () => reply$),
          delaying,
        ).invoke(),
      );
      expectObservable(call$).toBe('---p---(r|)');
      expectObservable(call$, '-^---!').toBe('----p');
      expectSubscriptions(reply$.subscriptions).toBe(['--^----!', '---^-!']);
    });
  });

  it('runs the interceptor applied last first, and only at subscription', () => {
    const tool = fakeTool('t');
    const add = (mark) =>
      interceptCalls((call, next) =>
        next({ ...call, args: { seen: (call.args.seen ?? '') + mark } }),
      );
    const call$ = through(tool, add('a'), add('b')).invoke();
    expect(tool.calls).to.deep.equal([]);
    call$.subscribe();
    expect(tool.calls[0].args).to.deep.equal({ seen: 'ba' });
  });

  it('fails only the call when the interceptor throws', () => {
    const throwing = interceptCalls(() => expect.fail('no'));
    expect(now(outcome(through(fakeTool('t'), throwing).invoke()))).to.equal('!no');
  });

  it('ends a call that it is holding when the signal aborts', () => {
    marbles(({ expectObservable }) => {
      const controller = new AbortController();
      at(3, () => controller.abort());
      const call$ = through(
        fakeTool('t'),
        interceptCalls(() => NEVER),
      ).invoke({}, { signal: controller.signal });
      expectObservable(outcome(call$)).toBe('---(e|)', { e: '!aborted' });
    });
  });

  it('does not let new options undo a converter that has run', () => {
    const tool = fakeTool('t');
    const rebuild = interceptCalls((call, next) =>
      next({ ...call, options: { context: call.options.context } }),
    );
    through(tool, convertContext(), rebuild, convertContext(pickKeys('a')))
      .invoke({}, { context: { a: 1, secret: 2 } })
      .subscribe();
    expect(tool.calls[0].meta).to.deep.equal({ a: 1 });
  });
});
