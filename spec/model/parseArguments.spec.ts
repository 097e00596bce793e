import { expect } from 'chai';
import { parseArguments } from '../../src/model/parseArguments.js';

describe('parseArguments', () => {
  it('reads an object, also one that is encoded twice or follows a byte order mark', () => {
    for (const text of ['{"a":1}', JSON.stringify('{"a":1}'), '\ufeff {"a":1}\n']) {
      expect(parseArguments(text), text).to.deep.equal({ a: 1 });
    }
  });

  it('takes nothing as no arguments', () => {
    for (const text of [undefined, null, '', ' \n', 'null', '""']) {
      expect(parseArguments(text), String(text)).to.deep.equal({});
    }
  });

  it('gives undefined for anything else', () => {
    for (const text of ['{"a":', '[]', '1', 'true', '"words"', 'words']) {
      expect(parseArguments(text), text).to.equal(undefined);
    }
  });
});
