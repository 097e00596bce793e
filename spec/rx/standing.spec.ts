import { expect } from 'chai';
import { map, throttleTime, throwError } from 'rxjs';
import { mapDistinct, onDemand, together } from '../../src/rx/standing.js';
import { marbles } from '../support/marbles.js';

describe('together', () => {
  it('merges its sources until one of them ends', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const other$ = cold('--b---d');
      expectObservable(together(cold('-a-c|'), other$)).toBe('-abc|');
      expectSubscriptions(other$.subscriptions).toBe('^---!');
    });
  });

  it('starts no source after one has failed', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const [failed$, other$] = [throwError(() => 'error'), cold('a')];
      expectObservable(together(failed$, other$)).toBe('#');
      expectSubscriptions(other$.subscriptions).toBe([]);
    });
  });
});

describe('onDemand', () => {
  it('gives what the operator gives, and ends it with its subscriber', () => {
    marbles(({ cold, expectObservable }) => {
      const throttled = onDemand(throttleTime(3, undefined, { leading: true, trailing: true }));
      expectObservable(cold('-abc-d|').pipe(throttled)).toBe('-a--c--d');
      expectObservable(cold('-ab').pipe(throttled), '^--!').toBe('-a');
    });
  });

  it('builds the operator once, and not for a silent source', () => {
    let built = 0;
    const counted = onDemand((values$) => (built++, values$.pipe(map(String))));
    marbles(({ cold, expectObservable }) => {
      expectObservable(cold('---').pipe(counted)).toBe('');
      expectObservable(cold('-ab').pipe(counted)).toBe('-ab');
    });
    expect(built).to.equal(1);
  });
});

describe('mapDistinct', () => {
  it('leaves out repeats, and fails with what its function throws', () => {
    marbles(({ cold, expectObservable }) => {
      const lower = (letter) => {
        if (letter === 'x') throw 'error';
        return [letter.toLowerCase()];
      };
      const distinct = mapDistinct(lower, ([a], [b]) => a === b);
      const lists = { a: ['a'], b: ['b'] };
      expectObservable(cold('aAbBa|').pipe(distinct)).toBe('a-b-a|', lists);
      expectObservable(cold('axb').pipe(distinct)).toBe('a#', lists);
    });
  });
});
