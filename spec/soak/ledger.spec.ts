import { expect } from 'chai';
import { audit, OUTCOME } from './ledger.js';

const { open, answered, interrupted, failed, misdelivered } = OUTCOME;

describe("the soak's audit", () => {
  it('accepts an answer that ran once, and an interruption that ran once or never', () => {
    expect(audit(Uint8Array.of(answered, interrupted, interrupted), [0, 1])).to.deep.equal({
      answered: 1,
      interrupted: 2,
      lost: 0,
      duplicated: 0,
      misdelivered: 0,
    });
  });

  it('counts a call that hangs, fails, or has an answer without a run as lost', () => {
    expect(audit(Uint8Array.of(open, failed, answered), [0, 1])).to.include({ lost: 3 });
  });

  it('counts a second run whatever the caller saw, and a wrong answer', () => {
    const report = audit(Uint8Array.of(answered, interrupted, misdelivered), [0, 1, 2, 1, 0]);
    expect(report).to.include({ duplicated: 2, misdelivered: 1 });
  });
});
