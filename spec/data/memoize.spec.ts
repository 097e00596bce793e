import { expect } from 'chai';
import fc from 'fast-check';
import { memoizeItems } from '../../src/data/memoize.js';

describe('memoizeItems', () => {
  it('computes each item once, in any series of lists', () => {
    const items = Array.from({ length: 6 }, (_, id) => ({ id }));
    const property = fc.property(fc.array(fc.shuffledSubarray(items)), (lists) => {
      const made = new Map();
      const wrapAll = memoizeItems((item) => {
        expect(made.has(item)).to.equal(false);
        return made.set(item, { item }).get(item);
      });
      for (const list of lists) {
        expect(wrapAll(list)).to.have.ordered.members(list.map((item) => made.get(item)));
      }
    });
    fc.assert(property, { seed: 1 });
  });

  it('tries again for an item that gave nothing', () => {
    const answers = [undefined, 'late'];
    const [item, ask] = [{}, memoizeItems(() => answers.shift())];
    expect([ask([item]), ask([item]), ask([item])]).to.deep.equal([
      [undefined],
      ['late'],
      ['late'],
    ]);
  });

  it('is not misled by a list that its caller changes', () => {
    const [a, b] = [{ id: 'a' }, { id: 'b' }];
    const [list, ids] = [[a], memoizeItems(({ id }: typeof a) => id)];
    ids(list);
    list[0] = b;
    expect(ids(list)).to.deep.equal(['b']);
  });
});
