// Runs a suite in Chromium and in Firefox. Playwright drives only its own build of Firefox, so Puppeteer drives the system's.
import { expect } from 'chai';
import { launch } from 'puppeteer-core';
import { listen } from '../../examples/backend/listen.js';
import { bundle } from './bundle.js';
import { findBrowser, launchChromium } from './chromium.js';

const BROWSERS = {
  Chromium: launchChromium,
  Firefox: () =>
    launch({
      browser: 'firefox',
      executablePath: findBrowser('FIREFOX', ['firefox-esr', 'firefox']),
      timeout: 100_000,
    }),
};

/** Serves a page that has these entry points as globals. `api` takes the requests under /api/. */
export async function serveBundle(entries: Record<string, string>, api?) {
  const { chunks } = await bundle(entries);
  const entry = chunks.find(({ isEntry }) => isEntry)!.fileName;
  // tsx wraps named functions in this helper, also those that are sent to the page.
  const html = `<script>__name = (fn) => fn</script><script type="module" src="/${entry}"></script>`;
  return listen((request, response) => {
    if (request.url!.startsWith('/api/')) return api(request, response);
    const chunk = chunks.find(({ fileName }) => request.url === `/${fileName}`);
    response.setHeader('Content-Type', `text/${chunk ? 'javascript' : 'html'}; charset=utf-8`);
    response.end(chunk?.code ?? html);
  });
}

/** Defines a suite for each browser. A page that a test opens is closed after it, and fails it on an error. */
export function inEachBrowser(title: string, suite: (openPage) => void) {
  for (const [name, start] of Object.entries(BROWSERS))
    describe(`${title} in ${name}`, () => {
      let browser;
      const pages = [];
      const errors = [];
      before(async () => (browser = await start()));
      afterEach(async () => {
        for (const page of pages.splice(0)) if (!page.isClosed()) await page.close();
        expect(errors.splice(0)).to.deep.equal([]);
      });
      after(() => browser?.close());

      suite(async (url: string) => {
        const page = await browser.newPage();
        pages.push(page);
        // Firefox reports a request that CORS has blocked as an error, even if the page has caught it.
        page.on(
          'pageerror',
          (error) => /Cross-Origin Request Blocked/.test(error) || errors.push(error),
        );
        await page.goto(url);
        return page;
      });
    });
}
