import { expect } from 'chai';
import { of, throwError } from 'rxjs';
import { andThen, AtHand, failWith, whenSettled } from '../../src/rx/single.js';
import { marbles } from '../support/marbles.js';

const upper = (text) => text.toUpperCase();

describe('andThen', () => {
  it('goes on from a value at hand, at each subscription', () => {
    marbles(({ expectObservable }) => {
      const letters = ['a', 'b'];
      const next$ = new AtHand(() => letters.shift()).pipe(andThen(upper));
      expect(letters).to.have.length(2);
      expectObservable(next$).toBe('(A|)');
      expectObservable(next$, '-^').toBe('-(B|)');
    });
  });

  it('waits for a stream at any step', () => {
    marbles(({ cold, expectObservable }) => {
      const later = andThen(() => cold('--(b|)'));
      expectObservable(new AtHand(() => 'a').pipe(later, andThen(upper))).toBe('--(B|)');
      expectObservable(new AtHand(() => cold('-(a|)')).pipe(later)).toBe('---(b|)');
      expectObservable(cold('-(a|)').pipe(andThen(upper))).toBe('-(A|)');
    });
  });

  it('fails with what a step throws', () => {
    marbles(({ expectObservable }) => {
      const fail = andThen(() => {
        throw 'error';
      });
      expectObservable(new AtHand(() => 'a').pipe(fail)).toBe('#');
    });
  });
});

describe('whenSettled', () => {
  it("outlasts its source, and does not catch its own continuation's error", () => {
    marbles(({ cold, expectObservable }) => {
      const settle = whenSettled(
        () => cold('-b-#'),
        () => of('r'),
      );
      expectObservable(cold('-(a|)').pipe(settle)).toBe('--b-#');
      expectObservable(cold('-#').pipe(settle)).toBe('-(r|)');
    });
  });

  it('completes with a source that has no value, and fails with one that errors late', () => {
    marbles(({ cold, expectObservable }) => {
      const settle = whenSettled(() => cold('-b'));
      expectObservable(cold('--|').pipe(settle)).toBe('--|');
      expectObservable(cold('-a--#').pipe(settle)).toBe('--b-#');
    });
  });

  it('ends the continuation with its subscriber', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const next$ = cold('-');
      expectObservable(cold('-(a|)').pipe(whenSettled(() => next$)), '^--!').toBe('');
      expectSubscriptions(next$.subscriptions).toBe('-^-!');
    });
  });
});

describe('failWith', () => {
  it('ends the source at the error, and never starts it after one', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source$ = cold('-a---b');
      expectObservable(source$.pipe(failWith(cold('---#')))).toBe('-a-#');
      expectObservable(source$.pipe(failWith(throwError(() => 'error')))).toBe('#');
      expectSubscriptions(source$.subscriptions).toBe('^--!');
    });
  });
});
