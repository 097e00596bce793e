import { readFileSync } from 'node:fs';
import { packageOf } from './entries.js';

/** The dependencies that are CommonJS and `require` modules of Node. */
const NEED_REQUIRE = ['cross-spawn', 'dotenv', 'https-proxy-agent', 'undici', 'ws', 'yaml'];

const CHECK = 'requireCheck.js';
const WRAPPER = '\0load/';
const needsRequire = (id) => NEED_REQUIRE.includes(packageOf(id));

/** A Rolldown plugin that has `requireCheck.js` run before each of those dependencies loads. */
export const checkRequire = {
  name: 'check-require',
  buildStart() {
    const source = readFileSync(new URL(CHECK, import.meta.url));
    this.emitFile({ type: 'asset', fileName: CHECK, source });
  },
  // An `import()` of such a package gets a chunk, so that there is a place for the check.
  resolveDynamicImport: (id) => (needsRequire(id) ? WRAPPER + id : null),
  load(id) {
    if (!id.startsWith(WRAPPER)) return null;
    const from = JSON.stringify(id.slice(WRAPPER.length));
    return `export * from ${from}; export { default } from ${from};`;
  },
  banner: ({ imports }) => (imports.some(needsRequire) ? `import './${CHECK}';` : ''),
};
