import { expect } from 'chai';
import { Cookies } from '../../src/transports/http/cookies.js';
import { cookieJar } from '../../src/transports/node/cookieJar.js';

describe('Cookies', () => {
  const url = new URL('http://127.0.0.1/mcp');
  let cookies;
  const take = (token) => cookies.take(['lane=1'], url, { token }, { note() {} });
  const sent = (token) => cookies.headerFor(url, { token });
  beforeEach(() => (cookies = new Cookies(async () => cookieJar())));

  it('belong to an account through its refreshes', async () => {
    await take({ value: 'first', accountId: 'ada' });
    expect(sent({ value: 'second', accountId: 'ada' })).to.equal('lane=1');
    expect(sent({ value: 'first', accountId: 'bob' })).to.equal(undefined);
    expect(sent({})).to.equal(undefined);
  });

  it('are kept for the 1,000 credentials that were used last', async () => {
    for (let user = 0; user < 1000; user++) await take({ accountId: `${user}` });
    sent({ accountId: '0' });
    await take({ accountId: 'one more' });
    expect(['0', '1', '2'].map((accountId) => sent({ accountId }))).to.eql([
      'lane=1',
      undefined,
      'lane=1',
    ]);
  });
});
