import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { bundle, bundleSource, loadedAtOnce } from './bundle.js';

const NODE_ONLY =
  /\.node\.js|browser-external|node_modules\/(undici|ws|cross-spawn|pidtree|signal-exit)\//;

describe('a Vite bundle', () => {
  const entries = {
    rxmcp: '/dist/client/',
    'rxmcp/store': '/dist/store/reducer.js',
    'rxmcp/chat': '/dist/chat/',
    'rxmcp/storage': '/dist/storage/',
    'rxmcp/oauth': '/dist/oauth/',
    'rxmcp/search': '/dist/search/',
    'rxmcp/content': '/dist/content/',
    'rxmcp/durable': '/dist/durable/runner',
    'rxmcp/remote': '/dist/remote/createStoreHandler',
    'rxmcp/testing': '/dist/testing/',
  };

  for (const [entry, built] of Object.entries(entries)) {
    it(`of ${entry} comes from dist/ and needs nothing of Node`, async () => {
      const { modules, nodeImports } = await bundle({ api: entry });
      const ours = modules.filter((id) => !id.includes('node_modules'));
      expect(ours.join('\n')).to.include(built).and.not.include('/src/');
      expect(nodeImports).to.deep.equal([]);
      expect(modules.filter((id) => NODE_ONLY.test(id))).to.deep.equal([]);
    });
  }

  it('notices a Node module', async () => {
    const { nodeImports } = await bundle({ api: 'node:fs' });
    expect(nodeImports).to.have.length(1);
  });

  const CORE = `createClient, createAsyncClient, createSyncClient, McpClientError,
    filterTools, prefixTools, convertContext, interceptCalls, onLogging, onSampling, onElicitation`;
  const core = () => bundleSource(`import { ${CORE} } from 'rxmcp'; globalThis.api = [${CORE}];`);
  const everyExport = () => bundle({ api: 'rxmcp' });

  /** Checks the gzipped size of these chunks, and puts it in the test's title. */
  function expectBelow(kB: number, chunks, test) {
    const bytes = chunks.reduce((sum, chunk) => sum + gzipSync(chunk.code).length, 0);
    test.title += ` (${(bytes / 1000).toFixed(1)} kB)`;
    expect(bytes).to.be.below(kB * 1000);
  }

  it('of the core loads under 56 kB gzipped before its first connection, with RxJS but not the SDK', async function () {
    const first = loadedAtOnce((await core()).chunks);
    const modules = first.flatMap((chunk) => chunk.moduleIds).join();
    expect(modules).to.include('/rxjs/').and.not.include('/@modelcontextprotocol/');
    expectBelow(56, first, this.test);
  });

  it('of the remote store stays under 15 kB gzipped, with RxJS and none of the MCP client', async function () {
    const { chunks } = await bundleSource(
      `import { createRemoteStore } from 'rxmcp/remote'; globalThis.api = createRemoteStore;`,
    );
    const modules = chunks.flatMap((chunk) => chunk.moduleIds).join();
    expect(modules).to.include('/rxjs/').and.include('/eventsource/');
    expect(modules).not.to.match(/@modelcontextprotocol|dist\/(client|call|connection|session)\//);
    expectBelow(15, chunks, this.test);
  });

  for (const [what, build, kB] of [
    ['the core', core, 148],
    ['every export', everyExport, 160],
  ]) {
    it(`of ${what} stays under ${kB} kB gzipped with all that loads later, the SDK included`, async function () {
      const { chunks, modules } = await build();
      expect(modules.join()).to.include('/rxjs/').and.include('/@modelcontextprotocol/client/');
      expectBelow(kB, chunks, this.test);
    });
  }
});
