import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { transformSync } from 'rolldown/utils';

/** Writes one ES module for each source file, so that a page's bundler can drop what the page does not use. */
export function writeModules() {
  for (const file of readdirSync('src', { recursive: true })) {
    // The command exists only as a bundle.
    if (!/(?<!\.d)\.ts$/.test(file) || /^cli[\\/]/.test(file)) continue;
    const source = join('src', file);
    const options = { target: 'es2022', tsconfig: false };
    const { code, errors } = transformSync(source, readFileSync(source, 'utf8'), options);
    if (errors.length > 0) throw new AggregateError(errors, `Could not compile ${source}`);

    const target = join('dist', file.replace(/ts$/, 'js'));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, code);
  }
}
