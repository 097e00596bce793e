import { expect } from 'chai';
import { signIn } from '../../src/oauth/index.js';
import { fileStorage } from '../../src/storage/index.js';
import { clientOf, paramOf, refused } from '../oauth/support.js';
import { cleanUp, scratchFile, warningsOf } from '../support/servers.js';
import { SHOP, workshopBehindOidcProvider } from './oidcProvider.js';

const REGISTERED = 'registration_create.success';

describe('oauth() with oidc-provider', () => {
  // Each provider prints advice on its development defaults.
  const { warn, info } = console;
  before(() => Object.assign(console, { warn() {}, info() {} }));
  after(() => Object.assign(console, { warn, info }));
  afterEach(cleanUp);

  for (const dpop of [false, true]) {
    for (const [who, options] of Object.entries({ registered: {}, confidential: SHOP })) {
      it(`signs in, refreshes for two clients and revokes (${who} client, ${dpop ? 'DPoP' : 'bearer'})`, async () => {
        const host = await workshopBehindOidcProvider({ dpop });
        const folder = scratchFile('storage');
        const ada = clientOf(host, fileStorage(folder), options);
        await ada.shop.finishAuth(await host.agree(await ada.page()));
        const replica = clientOf(host, fileStorage(folder), options, { protocol: 'legacy' });
        await replica.call();

        for (const round of [1, 2]) {
          await host.expireTokens();
          host.changeNonce();
          await Promise.all([ada, replica, ada, replica].map(({ call }) => call()));
          expect(host.count('grant.success')).to.equal(1 + round);
        }
        expect(host.count('grant.revoked')).to.equal(0);
        expect(await host.liveTokens()).to.eql([true, true]);

        await ada.shop.signOut();
        expect(await host.liveTokens()).to.eql([false, false]);
        await refused(replica.call(), 'sign in');
        expect(warningsOf(ada.mcp)).to.eql([]);
        expect(host.count(REGISTERED)).to.equal(options.clientId ? 0 : 1);
      });
    }
  }

  it('registers one client for sign-ins on a loopback port, and another once that is lost', async () => {
    const host = await workshopBehindOidcProvider();
    const ada = clientOf(host, new Map(), { redirectUrl: 'http://127.0.0.1/callback' });
    const open = async (page) => (await fetch(await host.agree(page))).text();
    await signIn(ada.shop, { open });
    expect([await ada.shop.signOut(), await ada.shop.signOut()]).to.eql([true, false]);
    await signIn(ada.shop, { open });
    await ada.shop.signOut();
    expect(host.count(REGISTERED)).to.equal(1);

    await host.forgetClient(paramOf(ada.status().authorizationUrl, 'client_id'));
    await ada.shop.signOut();
    await signIn(ada.shop, { open });
    expect([host.count(REGISTERED), await ada.call()]).to.eql([2, 0]);
  });
});
