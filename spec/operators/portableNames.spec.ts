import { expect } from 'chai';
import fc from 'fast-check';
import { map } from 'rxjs';
import { portableNames } from '../../src/index.js';
import { fakeTool } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { resultOf, through } from './policyKit.js';

const SAFE = /^[a-zA-Z_][a-zA-Z0-9_]{0,63}$/;
const namesOf = (tools) => tools.map((tool) => tool.name);
const rename = (names, operator = portableNames()) =>
  namesOf(through(operator, ...names.map((name) => fakeTool(name))));

describe('portableNames', () => {
  it('keeps a tool whose name fits, and replaces punctuation', () => {
    const tool = fakeTool('get_time');
    expect(through(portableNames(), tool)[0]).to.equal(tool);
    expect(rename(['files.read', 'a-b c', '3d'])).to.deep.equal(['files_read', 'a_b_c', '_3d']);
  });

  it('gives Chinese names distinct names that do not depend on the other tools', () => {
    const [weather, time] = rename(['查天气', '查时间']);
    expect(weather)
      .to.match(/^tool_[0-9a-f]{8}$/)
      .and.not.equal(time);
    expect(rename(['查时间'])).to.deep.equal([time]);
    expect(rename(['météo_查'])[0]).to.match(/^meteo_[0-9a-f]{8}$/);
  });

  it('keeps long names apart after cutting them', () => {
    const long = 'x'.repeat(70);
    const names = rename([`get_${long}`, `delete_${long}`, `${long}_a`, `${long}_b`]);
    expect(new Set(names).size).to.equal(4);
    for (const name of names) expect(name).to.match(SAFE);
  });

  it("calls each renamed tool on its own connection, under the server's name", async () => {
    const servers = ['a', 'b'].map((connection) => fakeTool('查', { connection }));
    const tools = through(portableNames(), ...servers);
    await resultOf(tools[1].invoke());
    expect(tools[0].name).to.not.equal(tools[1].name);
    expect(tools[1].definition.name).to.equal('查');
    expect(servers.map(({ calls }) => calls.length)).to.deep.equal([0, 1]);
  });

  it('prefers the tool that has the name already', () => {
    expect(rename(['a-b', 'a_b'])[1]).to.equal('a_b');
  });

  it('never moves a name, and does not repeat an unchanged list', () => {
    marbles(({ cold, expectObservable }) => {
      const [early, late] = [fakeTool('a-b'), fakeTool('a_b')];
      const lists = { a: [early], b: [early], c: [late, early], d: [late] };
      const names$ = cold('a-b-c-d|', lists).pipe(
        portableNames(),
        map((tools) =>
          namesOf(tools)
            .join()
            .replace(/[0-9a-f]{8}/, '#'),
        ),
      );
      expectObservable(names$).toBe('a---c-d|', { a: 'a_b', c: 'a_b_#,a_b', d: 'a_b_#' });
    });
  });

  it('gives any names, over any refreshes, one safe name each', () => {
    const alike = fc.string({ unit: fc.constantFrom('a', '_', '-', '1', '查'), maxLength: 3 });
    const name = fc.oneof(alike, fc.string({ unit: 'binary', maxLength: 90, size: 'max' }));
    const law = fc.property(fc.array(fc.uniqueArray(name)), (lists) => {
      const operator = portableNames();
      const given = new Map();
      for (const list of lists) {
        rename(list, operator).forEach((portable, index) => {
          expect(portable)
            .to.match(SAFE)
            .and.equal(given.get(list[index]) ?? portable);
          given.set(list[index], portable);
        });
      }
      expect(new Set(given.values()).size).to.equal(given.size);
    });
    fc.assert(law, { seed: 6, numRuns: 50 });
  });

  it('steps around a real tool that has the name it would give', () => {
    const [digested] = rename(['查']);
    const names = rename(['查', digested]);
    expect(names[1]).to.equal(digested);
    expect(names[0]).to.match(SAFE).and.not.equal(digested);
  });
});
