import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';

const OUT = '.cache/docs';
const pages = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

describe('the README and the docs', () => {
  it('hold code that compiles, as do the examples', () => {
    rmSync(OUT, { recursive: true, force: true });
    mkdirSync(OUT, { recursive: true });
    for (const page of pages) {
      const text = readFileSync(page, 'utf8');
      for (const { 1: extension, 2: code, index } of text.matchAll(/^```(tsx?)\n(.*?)^```/gms)) {
        const line = text.slice(0, index).split('\n').length;
        writeFileSync(
          `${OUT}/${page.replace('/', '-')}-line${line}.${extension}`,
          `${code}export {};\n`,
        );
      }
    }
    expect(readdirSync(OUT)).to.have.length.above(pages.length);
    // The NestJS example has compiler options of its own, and its spec compiles it with those.
    const config = {
      extends: '../../tsconfig.json',
      include: ['.', '../../examples', '../../src/**/*.d.ts'],
      exclude: ['../../examples/nestjs'],
    };
    writeFileSync(`${OUT}/tsconfig.json`, JSON.stringify(config));
    const { stdout, status } = spawnSync('npx', ['tsc', '-p', OUT], { encoding: 'utf8' });
    expect(stdout).to.equal('');
    expect(status).to.equal(0);
  });

  it('link to files that exist', () => {
    const broken = pages.flatMap((page) =>
      [...readFileSync(page, 'utf8').matchAll(/\]\((?!\w+:)([^)#]+)[^)]*\)/g)]
        .map(([, target]) => join(dirname(page), target))
        .filter((path) => !existsSync(path)),
    );
    expect(broken).to.deep.equal([]);
  });
});
