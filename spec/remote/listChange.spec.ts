import { expect } from 'chai';
import fc from 'fast-check';
import { applyChange, listChange } from '../../src/remote/listChange.js';

describe('a change of a list', () => {
  const members = { id: fc.nat(6), a: fc.nat(1), b: fc.array(fc.nat(1), { maxLength: 1 }) };
  const entry = fc.record(members, { requiredKeys: ['id'], noNullPrototype: true });
  const list = fc.uniqueArray(entry, { selector: ({ id }) => id });

  it('gives the next list after passing through JSON, and keeps the entries that are equal', () => {
    const property = fc.property(list, list, (before, next) => {
      const change = listChange(before, next, 'id');
      const result = applyChange(before, change && JSON.parse(JSON.stringify(change)));
      expect(result).to.deep.equal(next);
      for (const old of before)
        if (next.some((each) => JSON.stringify(each) === JSON.stringify(old)))
          expect(result).to.include(old);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
