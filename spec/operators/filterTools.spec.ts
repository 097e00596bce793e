import { expect } from 'chai';
import { of } from 'rxjs';
import { filterTools, prefixTools, serverPrefix } from '../../src/index.js';
import { fakeTool } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { names, now } from '../support/virtual.js';

const [read, remove, write] = ['read', 'remove', 'write'].map((name) => fakeTool(name));

describe('filterTools', () => {
  it('keeps what the predicate accepts, and does not repeat an unchanged list', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source$ = cold('-a-b-c--', { a: [read], b: [read, remove], c: [read, write] });
      const expected = '    -a---c';
      const subscription = '^------!';
      const kept$ = source$.pipe(filterTools((_, tool) => tool.name !== 'remove'));
      expectObservable(names(kept$), subscription).toBe(expected, { a: 'read', c: 'read write' });
      expectSubscriptions(source$.subscriptions).toBe(subscription);
    });
  });

  it("shows the predicate the server's own name", () => {
    const kept$ = of([read, write]).pipe(
      prefixTools(serverPrefix()),
      filterTools((_, tool) => tool.name === 'read'),
    );
    expect(now(names(kept$))).to.equal('fake_read');
  });

  it('leaves out a tool for which the predicate throws, or is async', () => {
    const throwing = filterTools((_, { name }) => name === 'read' || expect.fail());
    expect(now(names(of([read, write]).pipe(throwing)))).to.equal('read');
    expect(now(of([read]).pipe(filterTools(async () => false)))).to.deep.equal([]);
  });

  it('gives frozen lists of the same tool objects', () => {
    const kept = now(of([read]).pipe(filterTools(() => true)));
    expect(Object.isFrozen(kept)).to.equal(true);
    expect(kept[0]).to.equal(read);
  });
});
