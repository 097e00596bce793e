import { expect } from 'chai';
import fc from 'fast-check';
import { printable, table, toJson } from '../../src/cli/text.js';

const unit = fc.oneof(fc.nat(0xa0), fc.constantFrom(0x1b, 0x5b, 0x6d, 0x202e, 0x9752));
const anyText = fc.array(unit).map((codes) => String.fromCharCode(...codes));
const controls = (text) => text.replace(/[\n\t]/g, '').match(/[\p{Cc}\u202e]/gu);

describe("the command's text", () => {
  it('holds no controls', () => {
    fc.assert(
      fc.property(anyText, (text) => controls(printable(text)) === null),
      { seed: 5 },
    );
    expect(printable('\u001b[31mred\u001b[0m\r\n\u0007青\t')).to.equal('red\n\\u0007青\t');
  });

  it('loses nothing as JSON', () => {
    fc.assert(
      fc.property(anyText, (text) => {
        const json = printable(toJson({ [text]: text }, 2));
        expect(JSON.parse(json)).to.deep.equal({ [text]: text });
      }),
      { seed: 5 },
    );
  });

  it('is aligned and cut by its width on screen', () => {
    const rows = [
      ['天气', '青岛青岛青岛青岛青岛青岛'],
      ['abcde', 'two\nlines'],
    ];
    expect(table(rows, 20)).to.equal('天气   青岛青岛青岛…\nabcde  two lines');
  });
});
