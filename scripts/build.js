// Writes dist/. docs/toolchains.md says which tool gets which part of it.
// With --no-types it leaves out the declarations, which take most of the time.
import { chmodSync, copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { build } from 'rolldown';
import { bundles } from './bundles.js';
import { writeDeclarations } from './declarations.js';
import { manifest } from './entries.js';
import { writeModules } from './modules.js';
import { notices } from './notices.js';

const { values } = parseArgs({ options: { 'no-types': { type: 'boolean' } } });

rmSync('dist', { recursive: true, force: true });
writeModules();

const outputs = await Promise.all(bundles.map((options) => build(options)));
const moduleIds = outputs.flatMap(({ output }) => output.flatMap((file) => file.moduleIds ?? []));
writeFileSync('dist/THIRD-PARTY-LICENSES.md', notices(moduleIds));
writeFileSync('dist/cjs/package.json', '{ "type": "commonjs" }\n');
// `open` looks for this script beside itself, for a Linux that has none.
copyFileSync(new URL('xdg-open', import.meta.resolve('open')), 'dist/node/xdg-open');
chmodSync(manifest.bin.rxmcp, 0o755);

if (!values['no-types']) writeDeclarations();
