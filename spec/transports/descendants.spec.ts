import { expect } from 'chai';
import { descendantsIn, parseTable } from '../../src/transports/stdio/descendants.js';

describe('descendantsIn', () => {
  const fileTime = (second) => (BigInt(second) + 11_644_473_600n) * 10_000_000n;
  const listing = (...rows) =>
    rows.map(([parent, pid, second]) => `${parent} ${pid} ${fileTime(second)}\r\n`).join('');

  it('finds children and their children', () => {
    const table = parseTable('    0     0\n   11    12\n    1    10\n   10    11\n    1    13\n');
    expect(descendantsIn(table, { pid: 10, startedAt: 5000 })).to.deep.equal([11, 12]);
  });

  it("leaves out the children of other processes that have had a member's id", () => {
    const table = parseTable(
      listing([10, 20, 1], [20, 21, 6], [10, 30, 6], [30, 31, 5], [30, 32, 9], [10, 40, 9]),
    );
    const root = { pid: 10, startedAt: 5000, endedAt: 8000 };
    expect(descendantsIn(table, root)).to.deep.equal([30, 32]);
  });
});
