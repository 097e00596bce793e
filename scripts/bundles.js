import { isBuiltin } from 'node:module';
import { resolve } from 'node:path';
import { esmExternalRequirePlugin } from 'rolldown/plugins';
import { checkRequire } from './checkRequire.js';
import { entries, manifest, packageOf, sourceOf } from './entries.js';

/**
 * The dependencies that are copied into the bundles. All others stay the user's own, so that their
 * fixes arrive without a release of ours.
 */
const INLINED = [
  // Their roots load over a hundred files on Node, of which we need a few functions.
  'fp-ts',
  'io-ts',
  // Every start would load their files for one function.
  '@noble/hashes',
  'json-with-bigint',
  // Its build for Node is UMD, whose other files a server's bundler leaves out.
  'jsonc-parser',
];

/** Only the command uses these, so it contains them and all that they import, and users do not install them. */
const COMMAND_ONLY = [
  'cli-truncate',
  'commander',
  'env-paths',
  'log-update',
  'open',
  'string-width',
];

/** These have no CommonJS build, so ours contains them. */
const ESM_ONLY = ['@exodus/bytes', 'stemmer'];

const INSTALLED = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });

const isBare = (id) => /^[\w@]/.test(id) && !/^\w:[\\/]/.test(id);
const input = Object.fromEntries(entries.map(({ name, source }) => [name, source]));

/** Unlike Rolldown's `external` option, this lets other plugins see an import first. */
const externalBut = (inlined) => ({
  name: 'external',
  resolveId(id, importer) {
    if (!importer || !isBare(id) || inlined.includes(packageOf(id))) return null;
    const isInstalled = isBuiltin(id) || INSTALLED.includes(packageOf(id));
    return isInstalled || !importer.includes('node_modules') ? { id, external: true } : null;
  },
});

/** All entry points are bundled together, so they share one copy of each module. */
const bundle = ({ platform, inlined, input, output, plugins = [] }) => ({
  input,
  plugins: [...plugins, externalBut(inlined)],
  // Neither Node's nor a browser's: dependencies resolve to their plain ES modules.
  platform: 'neutral',
  tsconfig: false,
  transform: { target: 'es2022' },
  resolve: {
    mainFields: ['module', 'main'],
    extensionAlias: { '.js': ['.ts', '.js'] },
    alias: Object.fromEntries(
      Object.entries(manifest.imports).map(([id, files]) => [
        id,
        resolve(sourceOf(files[platform])),
      ]),
    ),
  },
  preserveEntrySignatures: 'strict',
  output: {
    chunkFileNames: '[name]-[hash].js',
    comments: { legal: true, annotation: true, jsdoc: false },
    minifyInternalExports: false,
    // A group takes in what its module imports statically. Each `import()` still starts another file.
    codeSplitting: {
      groups: [
        // Fakes use the error codes too, and must not load the protocol for them.
        { name: 'core', test: /src[\\/](index|model[\\/]rpcCodes)\.ts$/, priority: 1 },
        { name: 'session', test: /wireConnector\.ts$/ },
      ],
    },
    ...output,
  },
});

const commonJs = (platform) =>
  bundle({
    platform,
    inlined: [...INLINED, ...ESM_ONLY],
    input,
    // Jest has no `import()` either.
    output: { dir: `dist/cjs/${platform}`, format: 'cjs', dynamicImportInCjs: false, strict: true },
  });

/** Rolldown's options for each bundled build. */
export const bundles = [
  bundle({
    platform: 'node',
    inlined: [...INLINED, ...COMMAND_ONLY],
    input: { ...input, cli: 'src/cli/main.ts' },
    // commander is CommonJS, and an ES module has no `require` for Node's modules.
    plugins: [checkRequire, esmExternalRequirePlugin({ external: [/^node:/] })],
    output: { dir: 'dist/node', format: 'esm', sourcemap: true },
  }),
  commonJs('node'),
  commonJs('browser'),
];
