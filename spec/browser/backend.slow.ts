import { expect } from 'chai';
import { startBackend } from '../examples/backend.js';
import { INSTALL_MS } from '../interop/conda.js';
import { redisServer, startRedis } from '../storage/processes.js';
import { cleanUp, onCleanUp, until } from '../support/servers.js';
import { launchChromium } from './chromium.js';

describe('examples/backend in Chromium, as two replicas on Redis', () => {
  let backend, page, doneBefore;
  const errors = [];
  const killed = new Set();
  const button = (name) => page.getByRole('button', { name, exact: true });
  const says = (text) => page.getByRole('log').getByText(text);
  const doneSince = () => backend.done().slice(doneBefore);

  /** Reloads the page, then kills the replica that has made the call, and then the other. `isOpen` must hold throughout. */
  async function disrupt(isOpen) {
    await isOpen();
    await page.reload();
    await isOpen();
    const started = () => backend.printed(/^Replica (\d+) is up/);
    const caller = backend.printed(/^Replica (\d+) calls/).at(-1);
    const other = started().find((pid) => pid !== caller && !killed.has(pid));
    for (const pid of [caller, other]) {
      const count = started().length;
      process.kill(Number(pid), 'SIGKILL');
      killed.add(pid);
      await until(() => started().length > count);
    }
  }

  before(async function () {
    this.timeout(INSTALL_MS);
    await redisServer();
    backend = await startBackend({ REDIS_URL: await startRedis() });
    const browser = await launchChromium();
    onCleanUp(() => browser.close());
    page = await browser.newPage({ viewport: { width: 1366, height: 650 } });
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => errors.push(error));
    await page.goto(backend.url.replace('127.0.0.1', 'localhost'));
    await page.waitForURL(backend.url);
    await button('Add server').click();
    await button('Sign in').click();
    await page.getByText('delete_drafts').waitFor();
  });
  beforeEach(() => (doneBefore = backend.done().length));
  afterEach(() => expect(errors).to.deep.equal([]));
  after(cleanUp);

  it('keeps an approval through a reload and killed replicas, and runs the tool once', async () => {
    await page.getByLabel('Message').fill('Please delete my drafts');
    await page.keyboard.press('Enter');
    await disrupt(() => button('Approve').waitFor());
    expect(doneSince()).to.deep.equal([]);
    await button('Approve').dblclick();
    await says('Deleted 3 drafts.').waitFor();
    expect(doneSince()).to.deep.equal(['Deleted 3 drafts.']);
  });

  it('keeps a form through the same, and books once', async () => {
    await button('Book a room').click();
    await disrupt(() => says('Which room?').waitFor());
    await page.getByLabel('Room').and(page.locator('select')).selectOption('Borealis');
    await page.getByLabel('People').fill('7');
    await button('Submit').click();
    await says('Booked Borealis for 7.').waitFor();
    expect(doneSince()).to.deep.equal(['Booked Borealis for 7.']);
  });

  it('keeps a task through the same, and builds once', async () => {
    await button('Build the report').click();
    await disrupt(() => says(/Page \d+ of/).waitFor());
    await says('Built a report').waitFor();
    expect(doneSince()).to.deep.equal(['Began a report.', 'Built a report of 15 pages.']);
    expect(await page.getByRole('log').getByText('done', { exact: true }).count()).to.equal(3);
  });

  it('denies a tool, cancels a task at its server, and signs out', async () => {
    await button('Delete my drafts').click();
    await button('Deny').click();
    await button('Build the report').click();
    await says(/Page \d+ of/).waitFor();
    await button('Cancel').click();
    await says('That was not done.').nth(1).waitFor();
    await until(() => doneSince().length === 2);
    expect(doneSince()).to.deep.equal(['Began a report.', 'Stopped the report.']);
    await button('Sign out').click();
    await button('Sign in').waitFor();
  });
});
