import { expect } from 'chai';
import { map, NEVER } from 'rxjs';
import { ConnectionState } from '../../src/connection/connectionState.js';
import { closedError } from '../../src/model/errors.js';
import { marbles } from '../support/marbles.js';
import { at } from '../support/virtual.js';
import { ChangeQueue } from '../../src/rx/changeQueue.js';

const STATES = { i: 'idle', c: 'connecting', x: 'closed' };
const states = ({ snapshots }) => snapshots.pipe(map((snapshot) => snapshot.state));

describe("a connection's state", () => {
  it('follows only the latest run, and none after closing', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const state = new ConnectionState(new ChangeQueue());
      const run$ = cold('---s', { s: { type: 'sleep' } });
      at(1, () => state.start(run$));
      at(2, () => state.start(run$));
      at(7, () => state.close(closedError()));
      at(8, () => state.start(run$));
      expectObservable(states(state)).toBe('icc--i-(x|)', STATES);
      expectSubscriptions(run$.subscriptions).toBe(['-^!', '--^----!']);
    });
  });

  it('shows all subscribers one order when one of them closes it', () => {
    const state = new ConnectionState(new ChangeQueue());
    const seen = [];
    states(state).subscribe((now) => now === 'connecting' && state.close(closedError()));
    states(state).subscribe((state) => seen.push(state));
    state.start(NEVER);
    expect(seen).to.deep.equal(['idle', 'connecting', 'closed']);
  });
});
