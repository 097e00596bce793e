import { expect } from 'chai';
import { durableCalls } from '../../src/durable/index.js';
import { mergeSources } from '../../src/index.js';
import { createStoreHandler } from '../../src/remote/index.js';
import { singleProcess } from '../../src/storage/index.js';
import { protectedWorkshop } from '../features/issuer.js';
import { clientOf } from '../oauth/support.js';
import { cleanUp, open } from '../support/servers.js';
import { pageOf } from './support.js';

describe('a page whose connection has only ever been listed from the cache', () => {
  afterEach(cleanUp);

  it("shows another replica's sign-out and sign-in without a call, and its server sleeps again", async () => {
    const host = await protectedWorkshop();
    const storage = singleProcess(new Map());
    const settings = { catalogCache: { storage, key: 'ada' }, initialized: false };
    const elsewhere = clientOf(host, storage, {}, {}, settings);
    await elsewhere.signIn();
    await elsewhere.call();
    const { mcp } = clientOf(host, storage, {}, {}, { ...settings, idleMs: 20 });
    const calls = durableCalls(mergeSources(open({}), mcp), { storage, key: 'ada' });
    const page = pageOf(createStoreHandler(() => calls));
    const asleep = ({ connections, tools }) =>
      connections.shop.state === 'idle' && tools.length > 0;
    expect(await page.live()).to.satisfy(asleep);

    await elsewhere.shop.signOut();
    await page.when(({ connections, tools }) => connections.shop.authorizationUrl && !tools.length);
    await elsewhere.signIn();
    await page.when(asleep);
  });
});
