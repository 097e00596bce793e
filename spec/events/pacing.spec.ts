import { expect } from 'chai';
import { defer, map, of } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { polling } from '../../src/events/polling.js';
import { Position } from '../../src/events/position.js';

const event = (eventId) => ({ type: 'event', eventId, cursor: null });

describe('polling', () => {
  it('waits as the server says, at least a second, and not at all while it gets further', () =>
    new TestScheduler((actual, expected) => expect(actual).to.eql(expected)).run(
      ({ expectObservable }) => {
        const batches = [
          { cursor: 'a', nextPollMs: 5000 },
          { cursor: 'b', nextPollMs: 0 },
          { cursor: 'c', hasMore: true },
          { cursor: 'c', hasMore: true },
          { cursor: 'd', nextPollMs: 1e12 },
        ];
        const position = new Position(null);
        const poll$ = defer(() => of({ events: [], ...batches.shift() }));
        const cursors$ = polling(poll$, position).pipe(
          map((batch) => (position.take(batch), batch.cursor)),
        );
        expectObservable(cursors$, '^ 60s !').toBe('a 4999ms b 999ms (cc) 996ms d');
      },
    ));
});

describe('the position of a watch', () => {
  it('reports a loss once, however many pages it takes, and the next loss again', () => {
    const position = new Position('a');
    const gaps = [
      [true, true],
      [true, false],
      [false, false],
      [true, false],
    ].map(
      ([truncated, hasMore]) =>
        position.take({ events: [], cursor: 'b', truncated, hasMore }).length,
    );
    expect(gaps).to.eql([1, 0, 0, 1]);
  });

  it('remembers the latest 10,000 events, and no more', () => {
    const position = new Position(null);
    position.take({
      events: Array.from({ length: 10_001 }, (_, n) => event(`${n}`)),
      cursor: null,
    });
    expect(position.take({ events: [event('1'), event('0')], cursor: null })).to.eql([event('0')]);
  });
});
