import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { protectedWorkshop, reply } from '../features/issuer.js';
import { cleanUp, failure, until, warningsOf } from '../support/servers.js';
import { clientOf, kindsIn, refused, remote } from './support.js';

describe('oauth(): a rotated token', () => {
  let host, map, storage, ada;
  const onceAt = (pattern, hook) => {
    host.hooks.issuer = ({ url }, response) =>
      pattern.test(url.pathname) && ((host.hooks.issuer = undefined), hook(response));
  };
  /** Gives a function that ends the outage. */
  const failWritesFromRefreshOn = (fail: () => unknown) => {
    onceAt(/token/, () => void (storage.set = fail));
    host.expireTokens();
    return () => (storage.set = remote(map).set);
  };
  const expectSignedInByOneRefresh = async () => {
    expect(await clientOf(host, map).call()).to.equal(0);
    expect(host.tokenRequests()).to.eql(['authorization_code', 'refresh_token']);
  };

  beforeEach(async () => {
    host = await protectedWorkshop();
    map = new Map();
    storage = remote(map);
    ada = clientOf(host, storage);
    await ada.signIn();
  });
  afterEach(cleanUp);

  for (const [how, fail] of Object.entries({
    rejects: () => Promise.reject(new Error('down')),
    'gives false': () => false,
  })) {
    it(`is used and kept while a write ${how}, and another process waits for it`, async () => {
      const recover = failWritesFromRefreshOn(fail);
      expect(await ada.call()).to.equal(0);
      expect(warningsOf(ada.mcp).join()).to.include('not saved yet');
      await Promise.all([expectSignedInByOneRefresh(), delay(50).then(recover)]);
    });
  }

  it('is saved before close() resolves, if the storage comes back', async () => {
    const recover = failWritesFromRefreshOn(() => false);
    await ada.call();
    void delay(50).then(recover);
    await ada.mcp.close();
    storage.set = () => false;
    await expectSignedInByOneRefresh();
  });

  it('is saved before close() resolves, if the refresh is under way', async () => {
    let closed;
    onceAt(/token/, () => ((closed = ada.mcp.close()), delay(50)));
    host.expireTokens();
    await refused(ada.call(), '', 'closed');
    await closed;
    const stored = [...map.values()].join();
    expect(stored).not.to.include('refreshId');
    await expectSignedInByOneRefresh();
  });

  it('is not asked for once the client closes, which does not wait for discovery', async () => {
    onceAt(/well-known/, () => (void ada.mcp.close(), new Promise(() => undefined)));
    host.expireTokens();
    await refused(ada.call(), '', 'closed');
    await ada.mcp.close();
    expect(host.tokenRequests()).to.eql(['authorization_code']);
  });

  it('is not asked for while the storage takes no writes', async () => {
    storage.set = () => false;
    host.expireTokens();
    await failure(ada.shop.callTool('watches', {}, { timeoutMs: 50 }));
    await until(() => ada.status().error?.message.includes('its storage failed'));
    expect(host.tokenRequests()).to.eql(['authorization_code']);
    storage.set = remote(map).set;
  });

  it('is revoked, and not saved, if the user has signed out meanwhile', async () => {
    const recover = failWritesFromRefreshOn(() => false);
    await ada.call();
    await clientOf(host, map, {}, {}, { initialized: false }).shop.signOut();
    recover();
    await until(() => host.requestsTo('/revoke').length === 4);
    expect(kindsIn(map)).not.to.include('oauth-tokens');
  });

  for (const [status, body] of [
    [200, '<html>Back soon</html>'],
    [403, '<html>Blocked</html>'],
    [404, { error: 'Not Found' }],
    [401, { error: 'Unauthorized' }],
    [400, { error: 'server_error' }],
  ]) {
    it(`is asked for again after a ${status} with ${JSON.stringify(body)}`, async () => {
      onceAt(/token/, (response) => reply(response, status, body));
      host.expireTokens();
      expect(await ada.call()).to.equal(0);
      expect(kindsIn(map)).to.eql(['oauth-tokens']);
    });
  }

  for (const [status, error] of [
    [200, 'bad_refresh_token'],
    [403, 'invalid_grant'],
  ]) {
    it(`is given up after a ${status} with the OAuth error ${error}`, async () => {
      onceAt(/token/, (response) => reply(response, status, { error }));
      host.expireTokens();
      await refused(ada.call(), 'sign in');
    });
  }

  it('is asked for at the known endpoint while a page hides all metadata', async () => {
    host.hooks.issuer = host.hooks.workshop = ({ url }, response) =>
      /well-known|resource/.test(url.pathname) && response.writeHead(200).end('<html>');
    host.expireTokens();
    expect(await ada.call()).to.equal(0);
  });
});
