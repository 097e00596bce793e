// The manual as a user has it: in the installed tarball, with its programs run as they are printed.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { codeFrom, INSTALL_MS, newProject, tarball, type Project } from './project.js';

const blocks = [
  ...readFileSync('docs/getting-started.md', 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms),
].map(([, language, text]) => ({ language, text }));
const written = (wanted) =>
  blocks.filter(({ language }) => language === wanted).map(({ text }) => text);

describe('the manual, in a project that has followed its install step', () => {
  let project: Project;
  const shell = (line) => project.run('sh', '-ec', line);

  before(async function () {
    this.timeout(INSTALL_MS);
    project = newProject('lesson');
    const [install] = written('sh');
    await shell(install.replace(/path\/to\/\S+/, `'${await tarball()}'`));
    for (const code of written('ts')) project.write(/^\/\/ (\S+)/.exec(code)[1], code);
  });

  for (const step of written('console').flatMap((text) => text.split(/^\$ /m).slice(1))) {
    const [command, ...lines] = step.trim().split('\n');
    it(`prints what the lesson shows for ${command}`, async () => {
      const output = await shell(command);
      // A test runner's report has timings, so the lesson shows none.
      if (lines.length === 0) expect(output).to.match(/pass 1$/m);
      else expect(output).to.equal(lines.join('\n'));
    });
  }

  const fromReadme = (text) => {
    project.write('readme.ts', codeFrom('README.md', text));
    return project.run('tsx', 'readme.ts');
  };

  it("runs the README's streams", async () => {
    expect(await fromReadme('streamTool')).to.match(
      /^connecting\n.*ready\n.*progress\n.*progress\n.*result$/ms,
    );
  });

  it("finishes the README's approval in a second process", async () => {
    expect(await fromReadme('durableCalls')).to.equal('waiting');
    expect(existsSync(project.path('approved.txt'))).to.equal(false);
    expect(await fromReadme('durableCalls')).to.equal('done');
    expect(readFileSync(project.path('approved.txt'), 'utf8')).to.equal('Hello');
  });

  it('links to no file that the tarball lacks', () => {
    const root = project.path('node_modules/rxmcp');
    const pages = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter(
      (name) => name.endsWith('.md') && !/^(dist|node_modules)\//.test(name),
    );
    expect(pages).to.include.members(['README.md', 'CHANGELOG.md', 'docs/getting-started.md']);
    const broken = pages.flatMap((page) =>
      [...readFileSync(join(root, page), 'utf8').matchAll(/\]\((?!\w+:)([^)#]+)[^)]*\)/g)]
        .filter(([, target]) => !existsSync(join(root, dirname(page), target)))
        .map(([link]) => `${page} ${link}`),
    );
    expect(broken).to.deep.equal([]);
  });
});
