import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect } from 'chai';
import { codeFrom } from './project.js';

const OUT = '.cache/docs';
const pages = [
  'README.md',
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  'bench/README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const files = () => readdirSync(OUT).filter((name) => /\.tsx?$/.test(name));
const holding = (text) =>
  files().filter((name) => readFileSync(`${OUT}/${name}`, 'utf8').includes(text));
const run = (name, env = {}) =>
  spawnSync(process.execPath, ['--import', 'tsx', `${OUT}/${name}`], {
    encoding: 'utf8',
    env: { ...process.env, TSX_TSCONFIG_PATH: `${OUT}/tsconfig.json`, ...env },
  });

/** A heading's anchor, as GitHub makes it. */
const anchorsOf = (page) =>
  [...readFileSync(page, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe('the README and the docs', () => {
  it('hold code that compiles, as do the examples', () => {
    rmSync(OUT, { recursive: true, force: true });
    mkdirSync(OUT, { recursive: true });
    for (const page of pages) {
      const text = readFileSync(page, 'utf8');
      for (const { 1: extension, 2: code, index } of text.matchAll(/^```(tsx?)\n(.*?)^```/gms)) {
        const line = text.slice(0, index).split('\n').length;
        // A block that begins with its file's name may be imported by another.
        const name = /^\/\/ ([\w.]+\.ts)\n/.exec(code)?.[1];
        writeFileSync(
          `${OUT}/${name ?? `${page.replace('/', '-')}-line${line}.${extension}`}`,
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

  it('hold marble tests that pass', () => {
    const tests = holding('new TestScheduler(');
    expect(tests).to.have.length.above(2);
    for (const name of tests) expect(run(name), name).to.include({ stderr: '', status: 0 });
  });

  it('begin with a script that survives a first npx of 15 s', () => {
    const server = resolve('node_modules/.bin/mcp-server-filesystem');
    const npx = `#!/bin/sh\nsleep 15\nexec "${server}" .\n`;
    writeFileSync(`${OUT}/npx`, npx, { mode: 0o755 });
    const script = holding('server-filesystem').find((name) => name.startsWith('README'));
    const { stdout, stderr, status } = run(script, { PATH: `${resolve(OUT)}:${process.env.PATH}` });
    expect({ stderr, status }).to.deep.equal({ stderr: '', status: 0 });
    expect(stdout).to.include('[FILE] package.json');
  });

  it('begin durable calls with an approval that a second process gives', () => {
    const folder = resolve(OUT, 'approve');
    mkdirSync(folder);
    const server = resolve('node_modules/.bin/mcp-server-filesystem');
    writeFileSync(`${folder}/npx`, `#!/bin/sh\nexec "${server}" .\n`, { mode: 0o755 });
    writeFileSync(`${folder}/approve.mjs`, codeFrom('docs/durable.md', 'hello.txt'));
    const env = {
      ...process.env,
      PATH: `${folder}:${process.env.PATH}`,
      TSX_TSCONFIG_PATH: resolve('tsconfig.json'),
    };
    const approve = (...args) =>
      execFileSync(process.execPath, ['--import', 'tsx', 'approve.mjs', ...args], {
        cwd: folder,
        env,
        encoding: 'utf8',
      });
    const file = `${folder}/hello.txt`;

    const waiting = approve();
    expect(existsSync(file)).to.equal(false);
    const done = approve('yes');
    expect(readFileSync(file, 'utf8')).to.equal('Hello');
    expect(readFileSync('docs/durable.md', 'utf8')).to.include(
      `${waiting}$ node approve.mjs yes\n${done}`,
    );
    rmSync(file);
    expect([approve('yes'), existsSync(file)]).to.deep.equal([done, false]);
  });

  it('link to headings that exist', () => {
    const broken = pages.flatMap((page) =>
      [...readFileSync(page, 'utf8').matchAll(/\]\((?!\w+:)([^)#]*)#([^)]*)\)/g)]
        .filter(
          ([, file, anchor]) =>
            !anchorsOf(file ? join(dirname(page), file) : page).includes(anchor),
        )
        .map(([link]) => `${page} ${link}`),
    );
    expect(broken).to.deep.equal([]);
  });

  it('list every function and class that is exported', () => {
    const listed = readFileSync('docs/api.md', 'utf8');
    const missing = [...readFileSync('spec/exports.txt', 'utf8').matchAll(/^\S+ (\w+)$/gm)]
      .map(([, name]) => name)
      .filter((name) => !listed.includes(`\`${name}\``));
    expect(missing).to.deep.equal([]);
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
