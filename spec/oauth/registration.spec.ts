import { expect } from 'chai';
import { signIn } from '../../src/oauth/index.js';
import { protectedWorkshop, reply } from '../features/issuer.js';
import { cleanUp } from '../support/servers.js';
import { clientOf, paramOf, refused, visit } from './support.js';

describe('oauth(): the client that it registers', () => {
  let host, storage;
  const registered = () => host.requestsTo('/register').map(({ body }) => body);
  const forgetClients = () => {
    host.hooks.issuer = ({ url }, response) =>
      /token|revoke/.test(url.pathname) && reply(response, 401, { error: 'invalid_client' });
  };

  beforeEach(async () => {
    host = await protectedWorkshop();
    storage = new Map();
  });
  afterEach(cleanUp);

  it('is one for a sign-in on a free port, a sign-out and the next sign-in', async () => {
    const ada = clientOf(host, storage, { redirectUrl: 'http://127.0.0.1/callback' });
    async function open(page) {
      expect(registered()[0].redirect_uris).to.include(paramOf(page, 'redirect_uri'));
      await (await fetch(page)).text();
    }
    await signIn(ada.shop, { open });
    expect([await ada.shop.signOut(), await ada.shop.signOut()]).to.eql([true, false]);
    await signIn(ada.shop, { open });
    expect(registered()).to.have.length(1);
  });

  it('is none for the sign-out of a connection that was never used', async () => {
    await clientOf(host, storage, {}, {}, { initialized: false }).shop.signOut();
    expect(host.requests).to.eql([]);
  });

  it('is kept when the user declines', async () => {
    const ada = clientOf(host, storage);
    await refused(
      ada.shop.finishAuth(`error=access_denied&state=${paramOf(await ada.page(), 'state')}`),
    );
    await ada.shop.finishAuth(await visit((await ada.shop.beginAuth()).authorizationUrl));
    expect(await ada.shop.beginAuth()).to.equal(undefined);
    expect(registered()).to.have.length(1);
  });

  for (const isSignedIn of [true, false]) {
    it(`is replaced if the server has lost it by the sign-out of ${isSignedIn ? 'a user' : 'nobody'}`, async () => {
      const ada = clientOf(host, storage);
      const lost = paramOf(await ada.page(), 'client_id');
      if (isSignedIn) await ada.signIn();
      forgetClients();
      await ada.shop.signOut();
      expect(paramOf(ada.status().authorizationUrl, 'client_id')).not.to.equal(lost);
    });
  }
});
