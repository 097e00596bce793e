import { expect } from 'chai';
import { Cookies } from '../../src/transports/http/cookies.js';
import { cookieJar } from '../../src/transports/node/cookieJar.js';

describe('Cookies', () => {
  const url = new URL('http://127.0.0.1/mcp');
  let cookies;
  const take = (token) => cookies.take(['lane=1'], url, { token }, { note() {} });
  const sent = (token) => cookies.headerFor(url, { token });
  beforeEach(() => (cookies = new Cookies(async () => cookieJar())));

  it('belong to a sign-in through its refreshes', async () => {
    await take({ value: 'first', signInId: 'ada' });
    expect(sent({ value: 'second', signInId: 'ada' })).to.equal('lane=1');
    expect(sent({ value: 'first', signInId: 'bob' })).to.equal(undefined);
    expect(sent({})).to.equal(undefined);
  });

  it('are kept for the 1,000 credentials that were used last', async () => {
    for (let user = 0; user < 1000; user++) await take({ value: `${user}` });
    sent({ value: '0' });
    await take({ value: 'one more' });
    expect(['0', '1', '2'].map((value) => sent({ value }))).to.eql(['lane=1', undefined, 'lane=1']);
  });
});
