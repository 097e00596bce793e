import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { bundle, bundleSource } from './bundle.js';

const NODE_ONLY =
  /platform\.node|browser-external|node_modules\/(undici|ws|cross-spawn|pidtree|signal-exit)\//;

describe('a Vite bundle', () => {
  const entries = {
    rxmcp: '/dist/client/',
    'rxmcp/store': '/dist/store/reducer.js',
    'rxmcp/chat': '/dist/chat/',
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
  const BUDGETS = [
    ['the core', `import { ${CORE} } from 'rxmcp'; globalThis.api = [${CORE}];`, 125],
    ['every export', `import * as api from 'rxmcp'; globalThis.api = api;`, 133],
  ] as const;

  for (const [what, source, kB] of BUDGETS) {
    it(`of ${what}, with RxJS and the SDK, stays under ${kB} kB gzipped`, async function () {
      const { chunks, modules } = await bundleSource(source);
      expect(modules.join()).to.include('/rxjs/').and.include('/@modelcontextprotocol/client/');
      const bytes = chunks.reduce((sum, chunk) => sum + gzipSync(chunk.code).length, 0);
      this.test!.title += ` (${(bytes / 1000).toFixed(1)} kB)`;
      expect(bytes).to.be.below(kB * 1000);
    });
  }
});
