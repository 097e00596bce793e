import { expect } from 'chai';
import { ChangeQueue } from '../../src/rx/changeQueue.js';

describe('a change queue', () => {
  it('makes changes in turn, and lets those who wait go on after all that they lead to', () => {
    const queue = new ChangeQueue();
    const log = [];
    queue.change(() => {
      expect(queue.afterChanges()).to.equal(undefined);
      queue.notify(() => log.push('subscriber'));
      queue.change(() => (log.push('second'), queue.change(() => log.push('third'))));
      queue.afterChanges().subscribe({ complete: () => log.push('call') });
      queue.batch(() => log.push('first'));
    });
    expect(log).to.deep.equal(['first', 'subscriber', 'second', 'third', 'call']);
    expect(queue.afterChanges()).to.equal(undefined);
  });
});
