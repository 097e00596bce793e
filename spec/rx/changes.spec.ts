import { expect } from 'chai';
import { change, waitingChanges } from '../../src/rx/changes.js';

describe('changes', () => {
  it('are made in turn, and those who wait go on after all that they lead to', () => {
    const log = [];
    change(() => {
      expect(waitingChanges()).to.equal(undefined);
      change(() => (log.push('second'), change(() => log.push('third'))));
      waitingChanges().subscribe({ complete: () => log.push('follower') });
      log.push('first');
    });
    expect(log).to.deep.equal(['first', 'second', 'third', 'follower']);
    expect(waitingChanges()).to.equal(undefined);
  });

  it('go on after one that throws', () => {
    expect(() => change(() => expect.fail('broken'))).to.throw('broken');
    let isMade = false;
    change(() => (isMade = true));
    expect(isMade).to.equal(true);
  });
});
