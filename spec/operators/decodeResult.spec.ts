import { expect } from 'chai';
import * as t from 'io-ts';
import { lastValueFrom, of } from 'rxjs';
import { z } from 'zod';
import { decodeResult } from '../../src/index.js';
import { textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { errorOf } from './policyKit.js';

const codecs = {
  'io-ts': { Days: t.type({ days: t.array(t.number) }), Text: t.string, Count: t.number },
  zod: { Days: z.object({ days: z.array(z.number()) }), Text: z.string(), Count: z.number() },
};
const structured = (structuredContent) => ({
  ...textResult('see below').result,
  structuredContent,
});

describe('decodeResult', () => {
  for (const [library, { Days, Text, Count }] of Object.entries(codecs)) {
    describe(`with ${library}`, () => {
      it('emits the value of a result', () => {
        marbles(({ cold, expectObservable, expectSubscriptions }) => {
          const call$ = cold('--(r|)', { r: structured({ days: [1] }) });
          expectObservable(call$.pipe(decodeResult(Days))).toBe('--(v|)', { v: { days: [1] } });
          expectSubscriptions(call$.subscriptions).toBe('^-!');
        });
      });

      it('passes progress on, and adds the value to the result event', () => {
        marbles(({ cold, expectObservable }) => {
          const p = { type: 'progress', progress: 1, progressToken: 1 };
          const r = textResult('{"days":[1]}');
          expectObservable(cold('-p-(r|)', { p, r }).pipe(decodeResult(Days))).toBe('-p-(v|)', {
            p,
            v: { ...r, value: { days: [1] } },
          });
        });
      });

      it('reads text as JSON, then as it is', async () => {
        const read = (text, codec) =>
          lastValueFrom(of(textResult(text).result).pipe(decodeResult(codec)));
        expect(await read('42', Count)).to.equal(42);
        expect(await read('42', Text)).to.equal('42');
        expect(await read('sunny', Text)).to.equal('sunny');
      });

      it('says where a value does not fit', async () => {
        for (const result of [structured({ days: [1, 'x'] }), textResult('{"days":[1,"x"]}')]) {
          const error = await errorOf(of(result).pipe(decodeResult(Days)));
          expect(error.code).to.equal('protocol');
          expect(error.message).to.match(/days\.1: .*expected number/);
        }
      });
    });
  }

  it("fails with the tool's text on a result with isError", async () => {
    const result = { ...textResult('no such file').result, isError: true };
    const error = await errorOf(of(result).pipe(decodeResult(t.string)));
    expect(error).to.include({ code: 'tool-error', message: 'no such file', cause: result });
  });

  it('awaits an async schema and emits its output', async () => {
    const Length = z.string().transform(async (text) => text.length);
    expect(await lastValueFrom(of(textResult('abc').result).pipe(decodeResult(Length)))).to.equal(
      3,
    );
  });

  it('does not take a result for an event because of a key called type', async () => {
    const result = { ...structured(false), type: 'progress' };
    expect(await lastValueFrom(of(result).pipe(decodeResult(t.boolean)))).to.equal(false);
  });
});
