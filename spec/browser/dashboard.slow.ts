import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect } from 'chai';
import type { Browser, Page } from 'playwright-core';
import { launchChromium } from './chromium.js';

describe('examples/dashboard', () => {
  let example: ChildProcess;
  let url: string;
  let browser: Browser;
  let page: Page;
  let errors: Error[];

  const region = (name: string) => page.getByRole('region', { name, exact: true });
  const server = (name: string) => page.getByRole('article', { name });
  const shows = (name: string, state: string) =>
    server(name).getByRole('status').getByText(state, { exact: true }).waitFor();
  const toggle = (name: string, label: string) =>
    server(name).getByRole('button', { name: label }).click();
  const latestCall = () => region('Calls').getByRole('listitem').first();
  const listed = () => region('Tools').locator('code').allTextContents();

  async function call(tool: string, fields: Record<string, string> = {}) {
    await region('Tools').getByRole('button', { name: tool }).click();
    for (const [name, value] of Object.entries(fields)) await page.fill(`[name=${name}]`, value);
    await page.getByRole('button', { name: 'Call', exact: true }).click();
  }

  before(async () => {
    example = spawn(process.execPath, ['--import', 'tsx', 'examples/dashboard/main.ts'], {
      env: { ...process.env, PORT: '0' },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    for await (const line of createInterface(example.stdout!)) {
      url = line.replace('Dashboard: ', '');
      break;
    }
    expect(url, 'the address that the example prints').to.match(/^http:\/\/127\.0\.0\.1:/);
    browser = await launchChromium();
  });

  beforeEach(async () => {
    errors = [];
    page = await browser.newPage({
      viewport: { width: 1200, height: 800 },
      deviceScaleFactor: 1.5,
    });
    page.on('pageerror', (error) => errors.push(error));
    const names = ['builds', 'data', 'notes'];
    for (const name of names) await page.request.post(`${url}servers/${name}/start`);
    await page.goto(url);
    for (const name of names) {
      await shows(name, 'ready');
      await server(name).getByText('2 tools').waitFor();
    }
  });

  afterEach(async () => {
    await page.close();
    expect(errors).to.deep.equal([]);
  });

  after(async () => {
    await browser?.close();
    if (example.kill()) await once(example, 'exit');
  });

  it('finds tools by name, description and server', async () => {
    expect(await listed()).to.have.length(6);
    const searches = {
      EXPORT_: ['export_table'],
      releases: ['deploy'],
      data: ['export_table', 'summarize'],
      '(': [],
    };
    for (const [query, found] of Object.entries(searches)) {
      await page.getByRole('searchbox').fill(query);
      expect(await listed()).to.deep.equal(found);
    }
  });

  it("calls a tool with the form's values, and shows its logs", async () => {
    await page.selectOption('[name=target]', 'ios');
    await page.uncheck('[name=tests]');
    await call('run_build', { branch: 'größe', seconds: '0' });
    await latestCall().getByText('Built größe for ios.').waitFor();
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

    await call('deploy');
    await dialog.press('Escape');
    await latestCall().getByText('stays put (cancel)').waitFor();
    await dialog.waitFor({ state: 'detached' });
  });

  it('closes the dialog of a server that goes down', async () => {
    await call('deploy');
    await page.getByRole('dialog').waitFor();
    await page.request.post(`${url}servers/builds/stop`);
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await latestCall().getByText('failed').waitFor();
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
      .getByText(/(67|83)%|Built main/)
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
