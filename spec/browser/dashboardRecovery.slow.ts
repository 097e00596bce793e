import { expect } from 'chai';
import {
  button,
  call,
  choose,
  control,
  latestCall,
  page,
  region,
  server,
  SERVERS,
  shows,
  startExample,
  stopExample,
  toggle,
  url,
  useDashboard,
} from './dashboardPage.js';

describe('examples/dashboard, when servers go down', () => {
  useDashboard();

  it('closes the dialog of a server that goes down', async () => {
    await call('deploy');
    await page.getByRole('dialog').waitFor();
    await control('builds', 'stop');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await latestCall().getByText('failed').waitFor();
  });

  it('closes a question that no request is open for, when its server or the example stops', async () => {
    for (const stop of [() => control('data', 'stop'), stopExample]) {
      await control('data', 'start');
      await server('data').getByRole('button', { name: 'Stop' }).waitFor();
      await shows('data', 'ready');
      await choose('export_table');
      await page.selectOption('[name=table]', 'customers');
      await button('Call').click();
      await page.getByRole('dialog').waitFor();
      await stop();
      await page.getByRole('dialog').waitFor({ state: 'detached' });
      await latestCall().getByText('failed', { exact: true }).waitFor();
    }
    await startExample(new URL(url).port);
  });

  const quickCalls = { builds: 'run_build', data: 'summarize', notes: 'search_notes' };
  for (const [name, tool] of Object.entries(quickCalls)) {
    it(`shows the ${name} server go and come back`, async () => {
      await toggle(name, 'Stop');
      await shows(name, 'reconnecting');
      expect(await page.getByRole('status').getByText('ready').count()).to.equal(2);
      await toggle(name, 'Start');
      await shows(name, 'ready');
      await call(tool, tool === 'run_build' ? { seconds: '0' } : {});
      await latestCall().getByText('done').waitFor();
    });
  }

  it('fails a call whose SSE stream drops, and does not run it again', async () => {
    await call('add_note', { text: 'Dropped midway', seconds: '120' });
    await latestCall().getByText('Making a backup').waitFor();
    await toggle('notes', 'Stop');
    await latestCall().getByText('failed', { exact: true }).waitFor();
    await toggle('notes', 'Start');
    await shows('notes', 'ready');

    await call('search_notes', { query: 'midway' });
    await latestCall().getByText('done').waitFor();
    expect(await latestCall().locator('p').textContent()).to.equal('Dropped midway');
  });

  it("keeps the form and its input when an earlier server's tools arrive", async () => {
    await control('builds', 'stop');
    await page.reload();
    await region('Call a tool').getByRole('heading', { name: 'export_table' }).waitFor();
    await page.fill('[name=seconds]', '1');
    await toggle('builds', 'Start');
    await server('builds').getByText('2 tools').waitFor();

    await button('Call').click();
    await latestCall().getByText('table: "orders", seconds: 1').waitFor();
    await latestCall().getByText('Exported orders.').waitFor();
  });

  it('shows the same Start and Stop in two tabs', async () => {
    const other = await page.context().newPage();
    await other.goto(url);
    await server('notes', other).getByRole('button', { name: 'Stop' }).waitFor();
    await toggle('notes', 'Stop');
    await toggle('notes', 'Start', other);
    await server('notes').getByRole('button', { name: 'Stop' }).waitFor();
    await shows('notes', 'ready');
  });

  it('recovers from a restart of the example, with the input kept', async () => {
    await page.fill('[name=branch]', 'typed-before');
    await page.fill('[name=seconds]', '0');
    await stopExample();
    for (const name of SERVERS) {
      await server(name).getByText('The example is not running').waitFor();
      await shows(name, 'reconnecting');
    }
    await startExample(new URL(url).port);
    for (const name of SERVERS) await server(name).getByText('2 tools').waitFor();

    await button('Call').click();
    await latestCall().getByText('Built typed-before for web.').waitFor();
    for (const tool of ['summarize', 'search_notes']) {
      await call(tool);
      await latestCall().getByText('done').waitFor();
    }
  });
});
