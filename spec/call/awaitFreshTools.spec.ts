import { NEVER } from 'rxjs';
import { awaitFreshTools } from '../../src/call/awaitFreshTools.js';
import { Freshness } from '../../src/connection/freshness.js';
import { marbles } from '../support/marbles.js';
import { at, CALL } from '../support/virtual.js';

describe('awaitFreshTools', () => {
  const run = (fetch: string | undefined, expected: string) =>
    marbles(({ cold, expectObservable }) => {
      const freshness = new Freshness();
      if (fetch !== undefined) {
        at(1, () => freshness.announced++);
        at(1, () => (fetch ? cold(fetch) : NEVER).pipe(freshness.covering()).subscribe());
      }
      const r = { ...CALL.r, lease: { freshness }, announced: 0 };
      const held$ = cold('--p-(r|)', { ...CALL, r }).pipe(awaitFreshTools());
      expectObservable(held$).toBe(expected, CALL);
    });

  it('adds no delay when nothing has changed', () => run(undefined, '--p-(r|)'));
  it('holds the result, but not progress, until the list has come', () =>
    run('------|', '--p----(r|)'));
  it('holds it for a second at most', () => run('', '--p- 1s (r|)'));
});
