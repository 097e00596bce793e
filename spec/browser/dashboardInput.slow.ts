import { expect } from 'chai';
import type { Locator } from 'playwright-core';
import {
  button,
  call,
  choose,
  control,
  latestCall,
  page,
  region,
  rows,
  server,
  shows,
  useDashboard,
} from './dashboardPage.js';

describe('examples/dashboard, by keyboard, screen reader, mouse and phone', () => {
  useDashboard();

  const hasFocus = (element: Locator) => element.and(page.locator(':focus')).waitFor();
  const announcement = () => region('Calls').getByRole('status');

  async function expectOnScreen(element: Locator) {
    const { y, height } = (await element.boundingBox())!;
    expect(Math.round(y), 'top').to.be.at.least(0);
    expect(Math.floor(y + height), 'bottom').to.be.at.most(page.viewportSize()!.height);
  }

  it('gives the focus back to Call when a dialog closes', async () => {
    await choose('deploy');
    await hasFocus(region('Call a tool'));
    const ways = [
      () => button('Accept').press('Enter'),
      () => button('Decline').press('Enter'),
      () => page.keyboard.press('Escape'),
    ];
    for (const close of ways) {
      await button('Call').press('Enter');
      await page.getByRole('dialog').waitFor();
      await close();
      await page.getByRole('dialog').waitFor({ state: 'detached' });
      await hasFocus(button('Call'));
    }
  });

  it('moves the focus from Cancel to its row, when it is pressed or its call ends', async () => {
    await call('run_build', { seconds: '120' });
    await button('Cancel').press('Enter');
    await hasFocus(latestCall());

    await button('Call').click();
    await button('Cancel').focus();
    await control('builds', 'stop');
    await latestCall().getByText('failed', { exact: true }).waitFor();
    await hasFocus(latestCall());
  });

  it('announces each result, also a repeated one, and no progress', async () => {
    await call('run_build', { seconds: '120' });
    await latestCall().getByText('Checking out').waitFor();
    expect(await announcement().textContent()).to.equal('');
    await button('Cancel').click();
    await announcement().getByText('run_build cancelled.').waitFor();

    await call('summarize');
    const result = announcement().getByText('summarize done. 3 values, sum 18, mean 6');
    const first = await result.elementHandle();
    await button('Call').click();
    await page.waitForFunction((element) => !element!.isConnected, first);
    await result.waitFor();
  });

  it('takes a double click, or a held Enter, as one', async () => {
    await page.fill('[name=seconds]', '120');
    await button('Call').dblclick();
    expect(await rows().count()).to.equal(1);

    await page.focus('[name=branch]');
    for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down('Enter');
    await page.keyboard.up('Enter');
    expect(await rows().count()).to.equal(2);

    await server('notes').getByRole('button', { name: 'Stop' }).dblclick({ delay: 150 });
    await shows('notes', 'reconnecting');
    await server('notes').getByRole('button', { name: 'Start' }).waitFor();
  });

  /** Presses a key twice, with times that say so however slow the machine is. */
  async function pressTwice(key: 'Enter' | ' ') {
    const session = await page.context().newCDPSession(page);
    const code = key === 'Enter' ? 13 : 32;
    const event = { key, windowsVirtualKeyCode: code, timestamp: Date.now() / 1000 };
    const press = () => [
      session.send('Input.dispatchKeyEvent', {
        ...event,
        type: 'keyDown',
        text: String.fromCharCode(code),
      }),
      session.send('Input.dispatchKeyEvent', { ...event, type: 'keyUp' }),
    ];
    await Promise.all([...press(), ...press()]);
  }

  it('takes a double Enter or space as one', async () => {
    const presses = [
      [page.locator('[name=branch]'), 'Enter'],
      [button('Call'), 'Enter'],
      [button('Call'), ' '],
    ] as const;
    for (const [index, [element, key]] of presses.entries()) {
      await page.fill('[name=seconds]', String(100 + index));
      await element.focus();
      await pressTwice(key);
      expect(await rows().count()).to.equal(index + 1);
    }

    await call('deploy');
    await button('Accept').focus();
    await pressTwice('Enter');
    await latestCall().getByText('serves 10% of staging').waitFor();
    await hasFocus(button('Call'));
    expect(await rows().count()).to.equal(4);
  });

  it('lets no stray key answer a question, and says who is waited for', async () => {
    await call('run_build', { seconds: '120' });
    for (const tool of ['export_table', 'deploy']) {
      await choose(tool);
      if (tool === 'export_table') await page.selectOption('[name=table]', 'customers');
      await button('Call').click();
      await hasFocus(page.getByRole('dialog'));
      for (const key of ['Enter', 'Space']) await page.keyboard.press(key);
      await page.locator('.calls li').first().getByText('Waiting for your answer').waitFor();
      expect(await page.getByText('Waiting for your answer').count()).to.equal(1);
      await button('Decline').click();
      await latestCall().getByText('(decline)').waitFor();
    }
    expect(page.context().pages()).to.have.length(1);
  });

  it('shows the focus on Call and Accept', async () => {
    async function expectRing(element: Locator) {
      await page.keyboard.press('Tab');
      await element.focus();
      const [style, ring, fill, offset] = await element.evaluate((it) => {
        const computed = it.ownerDocument.defaultView.getComputedStyle(it);
        const { outlineStyle, outlineColor, backgroundColor, outlineOffset } = computed;
        return [outlineStyle, outlineColor, backgroundColor, outlineOffset];
      });
      expect([style, offset]).to.deep.equal(['solid', '2px']);
      expect(ring).to.not.equal(fill);
    }
    await expectRing(button('Call'));
    await call('deploy');
    await page.getByRole('dialog').waitFor();
    await expectRing(button('Accept'));
  });

  it("has Call in view in a laptop's window", async () => {
    for (const height of [650, 560]) {
      await page.setViewportSize({ width: 1366, height });
      const isOnTop = await button('Call').evaluate((it) => {
        const { left, bottom } = it.getBoundingClientRect();
        return it.ownerDocument.elementFromPoint(left + 20, bottom - 2) === it;
      });
      expect(isOnTop, `at a height of ${height}`).to.equal(true);
    }
  });

  it('asks for a field that was cleared, and does not use its default', async () => {
    for (const [tool, field] of [
      ['run_build', 'branch'],
      ['export_table', 'seconds'],
      ['summarize', 'values'],
    ] as const) {
      await call(tool, { [field]: '' });
      await hasFocus(page.locator(`[name=${field}]:invalid`));
    }
    expect(await rows().count()).to.equal(0);
  });

  it('brings the form and the result on screen in a narrow window', async () => {
    await page.setViewportSize({ width: 375, height: 600 });
    for (const tool of ['run_build', 'summarize']) {
      await choose(tool);
      await expectOnScreen(region('Call a tool'));
      if (tool === 'run_build') await page.fill('[name=seconds]', '0');
      await button('Call').click();
      await latestCall().getByText('done').waitFor();
      await expectOnScreen(latestCall());
    }
  });
});
