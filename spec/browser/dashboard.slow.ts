import { expect } from 'chai';
import {
  button,
  call,
  choose,
  latestCall,
  page,
  region,
  rows,
  server,
  shows,
  toggle,
  url,
  useDashboard,
} from './dashboardPage.js';

describe('examples/dashboard', () => {
  useDashboard();

  const listed = () => region('Tools').locator('code').allTextContents();

  it('finds tools by name, description and server', async () => {
    expect(await listed()).to.have.length(6);
    const searches = {
      EXPORT_: ['export_table'],
      releases: ['deploy'],
      'release a version': ['deploy'],
      'searching my notes': ['search_notes', 'add_note'],
      summari: ['summarize'],
      data: ['summarize', 'export_table'],
      '(': [],
    };
    for (const [query, found] of Object.entries(searches)) {
      await page.getByRole('searchbox').fill(query);
      // The results come one render after the query.
      await page.evaluate('new Promise((done) => requestIdleCallback(done))');
      expect(await listed()).to.deep.equal(found);
    }
  });

  it("calls a tool with the form's values, and shows its logs", async () => {
    await page.selectOption('[name=target]', 'ios');
    await page.uncheck('[name=tests]');
    await call('run_build', { branch: 'größe', seconds: '0' });
    await latestCall().getByText('Built größe for ios.').waitFor();
    await latestCall()
      .getByText('branch: "größe", target: "ios", seconds: 0, tests: false')
      .waitFor();
    await page.getByRole('log').getByText('größe was built without its tests').waitFor();
  });

  it('takes other values as JSON, and says when they are not', async () => {
    await call('summarize', { values: '[1,' });
    await page.getByRole('alert').getByText('values must be JSON.').waitFor();
    await call('summarize', { values: '[1, 2]' });
    await latestCall().getByText('2 values, sum 3, mean 1.5').waitFor();
  });

  it("marks a tool's error", async () => {
    await call('search_notes', { query: 'nothing like it' });
    await latestCall().getByText('failed').waitFor();
    await latestCall().getByText('No such note.').waitFor();
  });

  it('shows progress, and cancels one call of two', async () => {
    await call('run_build', { seconds: '120' });
    await call('export_table', { seconds: '20' });
    await latestCall().locator('progress:not(:indeterminate):not([value="0"])').waitFor();
    await server('data').getByText('1 in flight').waitFor();
    await latestCall().getByRole('button', { name: 'Cancel' }).click();
    await latestCall().getByText('cancelled').waitFor();
    await server('data').getByText('0 in flight').waitFor();
    await server('builds').getByText('1 in flight').waitFor();
  });

  it('does not keep a note whose call is cancelled', async () => {
    await call('add_note', { text: 'Second thoughts', seconds: '120' });
    await latestCall().getByText('Making a backup').waitFor();
    await button('Cancel').click();
    await call('search_notes', { query: 'thoughts' });
    await latestCall().getByText('No such note.').waitFor();
    expect(await page.getByRole('log').textContent()).to.not.contain('Second thoughts');
  });

  it('answers, declines and dismisses an elicitation in a dialog', async () => {
    const dialog = page.getByRole('dialog', { name: 'builds asks' });
    await call('deploy');
    await dialog.getByLabel('environment').selectOption('production');
    await dialog.getByLabel('Traffic').fill('25');
    await dialog.getByRole('button', { name: 'Accept' }).click();
    await latestCall().getByText('Version 2.4.0 serves 25% of production.').waitFor();

    await call('deploy');
    await dialog.getByRole('button', { name: 'Decline' }).click();
    await latestCall().getByText('stays put (decline)').waitFor();
    await latestCall().getByText('failed').waitFor();

    await call('deploy');
    await dialog.press('Escape');
    await latestCall().getByText('stays put (cancel)').waitFor();
    await latestCall().getByText('failed').waitFor();
    await dialog.waitFor({ state: 'detached' });
  });

  it('shows a URL question in full, and opens it only when told to', async () => {
    const dialog = page.getByRole('dialog', { name: 'data asks' });
    await choose('export_table');
    await page.selectOption('[name=table]', 'customers');
    await call('export_table', { seconds: '0' });
    await dialog.getByText(`${url}terms`, { exact: true }).waitFor();
    await dialog.getByText('Your call of export_table is waiting.').waitFor();
    await button('Decline').click();
    await latestCall().getByText('Nothing exported (decline).').waitFor();
    expect(page.context().pages()).to.have.length(1);

    await button('Call').click();
    const [tab] = await Promise.all([
      page.context().waitForEvent('page'),
      button('Open in a new tab').click(),
    ]);
    await tab.getByText('Keep customers private.').waitFor();
    expect(await tab.evaluate('[window.opener, document.referrer]')).to.deep.equal([null, '']);
    await latestCall().getByText('Exported customers.').waitFor();
  });

  it('does not offer to open a URL that is no web page', async () => {
    await page.route('**/mcp', async (route) => {
      if (!route.request().postData()?.includes('tools/call')) return route.continue();
      const response = await route.fetch();
      const body = (await response.text()).replace(`${url}terms`, 'javascript:void(0)');
      await route.fulfill({ response, body });
    });
    await choose('export_table');
    await page.selectOption('[name=table]', 'customers');
    await button('Call').click();
    await page.getByRole('dialog').getByText('javascript:void(0)').waitFor();
    expect(await page.getByRole('dialog').getByRole('button').allTextContents()).to.deep.equal([
      'Decline',
    ]);
  });

  it('keeps the longest build running past the timeout of 20 seconds', async () => {
    await page.uncheck('[name=tests]');
    await call('run_build', { seconds: '120' });
    await latestCall()
      .getByText(/Installing|^failed$/)
      .waitFor({ timeout: 60_000 });
    expect(await latestCall().locator('.badge').textContent()).to.equal('running');
  });

  it('keeps the row of a long call that ends after 20 others', async () => {
    await call('run_build', { seconds: '120' });
    await choose('summarize');
    for (let count = 1; count <= 21; count++) {
      await page.fill('[name=values]', `[${count}]`);
      await button('Call').click();
      await latestCall().getByText(`sum ${count},`).waitFor();
    }
    await button('Cancel').click();
    await rows().last().getByText('cancelled').waitFor();
    expect(await rows().count()).to.equal(20);
  });

  it("shows a server's markup as text", async () => {
    const markup = '<img src="data:," onerror="document.title=1"><b>bold</b>';
    await call('add_note', { text: markup });
    await latestCall().getByText(`Saved: ${markup}`).waitFor();
    await page.getByRole('log').getByText(`New note: ${markup}`).waitFor();

    await call('deploy', { version: markup });
    await page.getByRole('dialog').getByText(`Where should version ${markup} go?`).waitFor();
    expect(await page.locator('img, b').count()).to.equal(0);
  });

  // `SCREENSHOT=docs/dashboard.png npm run test:browser` saves this scene.
  it('fits a busy scene into the window, and into a phone', async () => {
    await call('add_note', { text: 'Ship on Thursday' });
    await latestCall().getByText('done').waitFor();
    await call('deploy');
    await page.getByRole('button', { name: 'Accept' }).click();
    await latestCall().getByText('serves 10% of staging').waitFor();
    await toggle('notes', 'Stop');
    await shows('notes', 'reconnecting');
    await call('export_table', { seconds: '15' });
    await call('run_build');
    await latestCall()
      .getByText(/Testing|Uploading|Built main/)
      .waitFor();
    await page.mouse.move(0, 0);
    await page.screenshot({ path: process.env.SCREENSHOT, animations: 'disabled' });

    const size = () =>
      page.locator('html').evaluate((html) => [html.scrollWidth, html.scrollHeight]);
    expect(await size()).to.deep.equal([1200, 800]);
    await page.setViewportSize({ width: 375, height: 700 });
    expect((await size())[0]).to.equal(375);
  });
});
