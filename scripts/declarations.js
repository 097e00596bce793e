import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { manifest } from './entries.js';

const COMMON_JS = 'dist/cjs/types';

/** Replaces each `#name` with the path of its file for Node, since `node10` resolution knows no `imports`. */
function resolveImports(file) {
  const path = join(COMMON_JS, file);
  const code = readFileSync(path, 'utf8').replace(/(?<=(?:from |import\()['"])#\w+/g, (name) => {
    const target = relative(dirname(join('dist', file)), manifest.imports[name].node);
    return `./${target.replaceAll('\\', '/')}`;
  });
  writeFileSync(path, code);
}

/**
 * Writes the declarations twice. TypeScript reads the copy below dist/cjs as CommonJS, so a CommonJS
 * file may import it, and there it refers to the same copies of the peers' types as that file does.
 */
export function writeDeclarations() {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  // `npm run typecheck` checks the types.
  const options = ['--noCheck', '--emitDeclarationOnly', '--outDir', COMMON_JS];
  execFileSync(process.execPath, [tsc, '-p', 'tsconfig.build.json', ...options], {
    stdio: 'inherit',
  });
  rmSync(join(COMMON_JS, 'cli'), { recursive: true });
  for (const file of readdirSync(COMMON_JS, { recursive: true })) {
    if (file.endsWith('.d.ts')) resolveImports(file);
  }
  cpSync(COMMON_JS, 'dist', { recursive: true });
}
