import { expect } from 'chai';
import fc from 'fast-check';
import { of, toArray } from 'rxjs';
import { defaultPrefixGenerator, noPrefix, prefixTools, serverPrefix } from '../../src/index.js';
import { fakeTool } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { names, now } from '../support/virtual.js';

const tool = (connection, name) => fakeTool(name, { connection });
const named = (tools, generator?) =>
  now(of(tools).pipe(prefixTools(generator))).map(({ name }) => name);
const [a, b, c] = ['a', 'b', 'c'].map((connection) => tool(connection, 'search'));

describe('prefixTools', () => {
  it("withdraws a name that would have been a late server's, and never moves one", () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source$ = cold('-1-2-3-4|', { 1: [b], 2: [a, b], 3: [a, c], 4: [a, b, c] });
      expectObservable(names(source$.pipe(prefixTools()))).toBe('-1-2-3-4|', {
        1: 'search',
        2: 'a_search b_search',
        3: 'a_search alt_1_search',
        4: 'a_search b_search alt_1_search',
      });
      expectSubscriptions(source$.subscriptions).toBe('^-------!');
    });
  });

  it('gives all subscribers the same names and objects', () => {
    const operator = prefixTools();
    const [, first] = now(of([a, b]).pipe(operator));
    expect(now(of([b]).pipe(operator))[0]).to.equal(first);
  });

  it('fails on a duplicate in the first list, naming the tool and both connections', () => {
    let error;
    of([a, b])
      .pipe(prefixTools(noPrefix()))
      .subscribe({ error: (thrown) => (error = thrown) });
    expect(error.code).to.equal('duplicate-tool');
    expect(error.message).to.match(/"search".*connection "a".*connection "b"/);
  });

  it('leaves out a later duplicate, even after the first holder has gone', () => {
    const lists = now(of([b], [a, b], [a], [a, b]).pipe(prefixTools(noPrefix()), toArray()));
    expect(lists).to.deep.equal([[b], [], [b]]);
  });

  it('leaves out a tool for which the generator throws or gives no name', () => {
    const generator = ({ name }) => ({ a: 'kept', b: '' })[name] ?? expect.fail();
    expect(named([a, b, c], generator)).to.deep.equal(['kept']);
  });

  it('shows a custom generator the handshake', () => {
    const generator = ({ initializeResult: { serverInfo } }, { name }) =>
      `${serverInfo.name}_v${serverInfo.version}_${name}`;
    expect(named([a], generator)).to.deep.equal(['a_v1.0.0_search']);
  });
});

describe('defaultPrefixGenerator', () => {
  it('keeps letters and digits of any script', () => {
    const given = ['my-special-tool', '查天气', '查时间', 'a.b', 'a-b', '__proto__'];
    expect(named(given.map((name) => tool('s', name)))).to.deep.equal([
      'my_special_tool',
      '查天气',
      '查时间',
      'a_b',
      'alt_1_a_b',
      '__proto__',
    ]);
  });

  it('is unique after cutting from the start', () => {
    const tools = ['get_', 'delete_'].map((verb) => tool('s', verb + 'x'.repeat(70)));
    expect(named(tools)).to.deep.equal(['x'.repeat(64), `alt_1_${'x'.repeat(58)}`]);
  });

  it('steps around a real tool called alt_1_search', () => {
    expect(named([a, tool('a', 'alt_1_search'), b])).to.deep.equal([
      'search',
      'alt_1_search',
      'alt_2_search',
    ]);
  });

  it('gives unique, short names that never reach another tool, under any order of arrival and removal', () => {
    const name = fc.oneof(
      fc.constantFrom(
        's',
        's-',
        's_',
        'alt_1_s',
        'alt_2_s_',
        'x'.repeat(64),
        `y${'x'.repeat(64)}`,
        `alt_1_${'x'.repeat(58)}`,
        `${'𠀀'.repeat(40)}z`,
      ),
      fc.string({ unit: 'grapheme', minLength: 1, maxLength: 70 }),
    );
    const list = fc.uniqueArray(fc.tuple(fc.constantFrom('a', 'b', 'c'), name), {
      selector: String,
    });
    fc.assert(
      fc.property(fc.array(list), (lists) => {
        const operator = prefixTools(defaultPrefixGenerator());
        const ownerOf = new Map();
        for (const pairs of lists) {
          const tools = now(of(pairs.map((pair) => tool(...pair))).pipe(operator));
          expect(new Set(tools.map((each) => each.name)).size).to.equal(pairs.length);
          for (const { name, connection, definition } of tools) {
            const key = `${connection.name}/${definition.name}`;
            expect(name.length).to.be.within(1, 64);
            expect(name).to.match(/^[\p{L}\p{N}_]+$/u);
            expect(ownerOf.get(name) ?? key).to.equal(key);
            ownerOf.set(name, key);
          }
        }
      }),
      { seed: 2, numRuns: 150 },
    );
  });
});

describe('serverPrefix', () => {
  it('does not depend on the order of arrival', () => {
    expect(named([b, a], serverPrefix())).to.deep.equal(['b_search', 'a_search']);
  });

  it('keeps long names apart within 64 characters', () => {
    const tools = ['one', 'two'].map((start) => tool(start + 's'.repeat(27), 't'.repeat(40)));
    const [one, two] = named(tools, serverPrefix());
    expect(one).to.equal(`${'s'.repeat(14)}_${'t'.repeat(40)}_f41a85cf`);
    expect(two).to.have.length(64).and.not.equal(one);
  });
});
