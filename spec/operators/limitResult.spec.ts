import { expect } from 'chai';
import { of } from 'rxjs';
import { resultText } from '../../src/model/resultText.js';
import { limitResult } from '../../src/index.js';
import { fakeTool, textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { briefly, resultOf, through } from './policyKit.js';

const text = (text) => ({ type: 'text', text });
const image = (bytes) => ({ type: 'image', mimeType: 'image/png', data: btoa('x'.repeat(bytes)) });

function limited(result, options = { maxChars: 5, maxMediaBytes: 30 }) {
  const server = fakeTool('t', () => of({ type: 'result', result }));
  return resultOf(through(limitResult(options), server)[0].invoke());
}

describe('limitResult', () => {
  it('passes progress on, and trims the result with a note', () => {
    marbles(({ cold, expectObservable }) => {
      const values = { p: { type: 'progress', progress: 1 }, r: textResult('abcdefgh') };
      const server = fakeTool('t', () => cold('-p-(r|)', values));
      const [tool] = through(limitResult({ maxChars: 3 }), server);
      expectObservable(briefly(tool.invoke())).toBe('-p-(r|)', {
        p: 'p',
        r: 'abc\n[Trimmed: these are the first 3 of 8 characters.]',
      });
    });
  });

  it('leaves a result at the limits as it is', async () => {
    const result = { content: [text('12345'), image(30)] };
    expect(await limited(result)).to.equal(result);
  });

  it('counts all blocks together, embedded resources too, and keeps the other fields', async () => {
    const resource = { type: 'resource', resource: { uri: 'a:b', text: 'defg' } };
    expect(await limited({ content: [text('abc'), image(3), resource], isError: true })).to.eql({
      content: [text('abc\nd\n[Trimmed: these are the first 5 of 8 characters.]'), image(3)],
      isError: true,
    });
  });

  it('leaves a large structured value alone when the model gets short text', async () => {
    const result = { content: [text('ok')], structuredContent: { rows: Array(99).fill(1) } };
    expect(await limited(result)).to.equal(result);
  });

  it('trims the structured value for the model when there is no text, but not for code', async () => {
    const structuredContent = { rows: [1, 2, 3] };
    const result = await limited({ content: [], structuredContent });
    expect(resultText(result)).to.match(/^\{"row\n\[Trimmed/);
    expect(result.structuredContent).to.equal(structuredContent);
  });

  it('leaves out whole the media that do not fit', async () => {
    const blob = { type: 'resource', resource: { uri: 'a:b', blob: image(21).data } };
    const result = await limited({ content: [image(21), blob, image(9)], structuredContent: {} });
    expect(result.content).to.deep.equal([
      text('{}\n[Trimmed: 1 of 3 attachments left out as too large.]'),
      image(21),
      image(9),
    ]);
  });

  it('does not cut a character in half', async () => {
    const result = await limited({ content: [text('😀😀😀')] });
    expect(resultText(result)).to.match(/^😀😀\n\[Trimmed/);
  });

  it('keeps 20,000 characters by default, takes a bare number, and refuses nonsense', async () => {
    const result = await limited({ content: [text('x'.repeat(1e6))] }, {});
    expect(resultText(result)).to.include('first 20000 of 1000000');
    expect(() => limitResult({ maxChars: -1 })).to.throw(/maxChars/);
    expect(resultText(await limited(result, 2))).to.match(/^xx\n/);
  });
});
