import { expect } from 'chai';
import { map, NEVER } from 'rxjs';
import { Machine } from '../../src/connection/machine.js';
import { closedError } from '../../src/model/errors.js';
import { marbles } from '../support/marbles.js';
import { at } from '../support/virtual.js';

const STATES = { i: 'idle', c: 'connecting', x: 'closed' };
const states = ({ snapshots }) => snapshots.pipe(map(({ state }) => state));

describe("a connection's machine", () => {
  it('follows only the latest run, and none after closing', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const machine = new Machine();
      const run$ = cold('---s', { s: { type: 'sleep' } });
      at(1, () => machine.start(run$));
      at(2, () => machine.start(run$));
      at(7, () => machine.close(closedError()));
      at(8, () => machine.start(run$));
      expectObservable(states(machine)).toBe('icc--i-(x|)', STATES);
      expectSubscriptions(run$.subscriptions).toBe(['-^!', '--^----!']);
    });
  });

  it('shows all subscribers one order when one of them closes it', () => {
    const machine = new Machine();
    const seen = [];
    states(machine).subscribe((state) => state === 'connecting' && machine.close(closedError()));
    states(machine).subscribe((state) => seen.push(state));
    machine.start(NEVER);
    expect(seen).to.deep.equal(['idle', 'connecting', 'closed']);
  });
});
