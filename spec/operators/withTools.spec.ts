import { expect } from 'chai';
import { map, pipe } from 'rxjs';
import { localTool, requireApproval, withTools } from '../../src/index.js';
import { fakeTool } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { errorOf, through } from './policyKit.js';

const clock = localTool({ name: 'clock', run: () => 'noon' });

describe('withTools', () => {
  it('adds its tools to each list, and does not repeat an unchanged one', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const search = fakeTool('search');
      const source$ = cold('a-b-c|', { a: [], b: [search], c: [search] });
      const names$ = source$.pipe(
        withTools(clock),
        map((tools) => tools.map(({ name }) => name)),
      );
      expectObservable(names$).toBe('a-b--|', { a: ['clock'], b: ['search', 'clock'] });
      expectSubscriptions(source$.subscriptions).toBe('^----!');
    });
  });

  it('puts them under the operators that follow', async () => {
    const [tool] = through(
      pipe(
        withTools(clock),
        requireApproval(() => false),
      ),
    );
    expect(await errorOf(tool.invoke())).to.include({ code: 'denied', connection: 'local' });
  });
});
