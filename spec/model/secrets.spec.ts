import { expect } from 'chai';
import fc from 'fast-check';
import { Subscription } from 'rxjs';
import { Secrets } from '../../src/model/secrets.js';

describe('Secrets', () => {
  it('leaves no secret in a text, however they overlap, and no text without one changed', () => {
    const word = (minLength) =>
      fc.string({ unit: fc.constantFrom('a', 'b', 'é'), minLength, maxLength: 9 });
    fc.assert(
      fc.property(fc.array(word(4), { maxLength: 5 }), fc.array(word(0)), (values, parts) => {
        const secrets = new Secrets(values.map((value) => ['key', value]));
        const text = parts.flatMap((part, index) => [part, values[index] ?? '']).join('');
        const masked = secrets.redact(text);
        for (const value of values) expect(masked).not.to.include(value);
        expect(masked === text).to.equal(!values.some((value) => text.includes(value)));
      }),
      { seed: 4 },
    );
  });

  it('masks the start of a secret that a message has cut short', () => {
    const secrets = new Secrets([['key', 'sk-0123456789abcdef']]);
    expect(secrets.redact('wait… expected "sk-0123456…", not sk…')).to.equal(
      'wait… expected "***…", not sk…',
    );
  });

  it('masks keys and numbers in data', () => {
    const secrets = new Secrets([['PIN', '12345678']]);
    expect(secrets.redactData({ 12345678: [12345678, 7] })).to.deep.equal({ '***': ['***', 7] });
  });

  it("keeps each request's value while it is open, and afterwards the latest 256", () => {
    const secrets = new Secrets([]);
    const request = new Subscription();
    for (let n = 1000; n < 2000; n++) secrets.note('authorization', `Bearer t-${n}`, request);
    expect(secrets.redact('t-1000 t-1999')).to.equal('*** ***');
    request.unsubscribe();
    secrets.note('token', 'one more');
    expect(secrets.redact('t-1000 t-1999')).to.equal('t-1000 ***');
  });
});

describe('the start of a secret before an ellipsis', () => {
  it('is masked among many, and no longer once its value is forgotten', () => {
    const secrets = new Secrets([]);
    const token = (n) => `token-${n}-of-a-user-with-a-long-one`;
    for (let n = 1000; n < 1400; n++) secrets.note('token', token(n));
    expect(secrets.redact('Working… got token-1399-of… and token-…')).to.equal(
      'Working… got ***… and token-…',
    );
    expect(secrets.redact('got token-1000-of…')).to.equal('got token-1000-of…');
  });
});
