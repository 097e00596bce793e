import { cpSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect } from 'chai';
import { entries, manifest } from '../../scripts/entries.js';
import { createProject, INSTALL_MS, node24, type Project } from './project.js';

const peers = Object.keys(manifest.peerDependenciesMeta);
const oldestOf = (peer: string) => manifest.peerDependencies[peer].replace('>=', '');

/** The specs that run a framework's or a provider's own code. */
const SPECS = [
  'adapters/aiSdk',
  'adapters/langchain',
  'adapters/llamaindex',
  'adapters/openaiAgents',
  'chat/aiSdkModel',
  'chat/openAiModel',
].map((name) => `spec/${name}.spec.ts`);

/** The agent loops for the oldest peers. LangChain's ranges would admit a LangGraph that needs a newer core. */
const OF_THEIR_TIME = [
  'langchain@1.0.1',
  '@langchain/langgraph@1.0.0',
  '@langchain/langgraph-checkpoint@1.0.0',
  '@llamaindex/workflow@1.1.24',
];

/** What those specs need beside the frameworks, in the versions that this repository has. */
const testTools = ['chai', 'zod', '@modelcontextprotocol/sdk'].map(
  (name) => `${name}@${manifest.devDependencies[name]}`,
);

/** Runs those specs in a project. What they import from src/ leads to the installed package. */
async function runSpecs(project: Project, ...more: string[]) {
  cpSync('spec', project.path('spec'), { recursive: true });
  for (const folder of ['spec', 'src']) project.write(`${folder}/package.json`, { type: 'module' });
  for (const { source, specifier } of entries)
    project.write(source, `export * from '${specifier}';`);

  const mocha = resolve('node_modules/mocha/bin/mocha.js');
  const options = ['--timeout', '60000', '--exit', '--reporter', 'dot', ...more];
  const loader = ['--import', import.meta.resolve('tsx/esm')];
  expect(await project.run('node', ...loader, mocha, ...options, ...SPECS)).to.match(
    /[1-9]\d+ passing/,
  );
}

describe('the optional peers', () => {
  it('have no upper bound, so that their next major version cannot block an install', () => {
    for (const peer of peers) expect(manifest.peerDependencies[peer]).to.match(/^>=[\d.]+$/);
  });

  describe('in their latest versions, on Node 24,', () => {
    let project: Project;

    before(async function () {
      this.timeout(INSTALL_MS);
      const latest = [
        ...peers,
        'langchain',
        '@llamaindex/workflow',
        '@ai-sdk/openai',
        'typescript',
        '@types/node',
      ];
      const packages = [...latest.map((name) => `${name}@latest`), ...testTools];
      project = await createProject('latest', { packages, nodeBin: await node24() });
    });

    it('pass the specs of the adapters and the models', async function () {
      this.test.title += ` (${peers.map((peer) => `${peer} ${project.versionOf(peer)}`).join(', ')})`;
      await runSpecs(
        project,
        'spec/durable/adapters.spec.ts',
        'spec/adapters/openaiResponses.latest.ts',
      );
    });

    it('accept the types of the adapters and the models, in the latest TypeScript', async () => {
      const code = readFileSync('spec/package/apps/types/frameworks.ts', 'utf8');
      const files = ['frameworks.mts', 'frameworks.cts'];
      for (const file of files) project.write(file, code);
      const options = ['--module', 'nodenext', '--strict', '--skipLibCheck', '--types', 'node'];
      await project.run('tsc', '--noEmit', ...options, ...files);
    });
  });

  describe('in the oldest versions that package.json allows', () => {
    let project: Project;

    before(async function () {
      this.timeout(INSTALL_MS);
      const oldest = [...peers, 'rxjs'].map((peer) => `${peer}@${oldestOf(peer).replace('^', '')}`);
      const packages = [...oldest, ...OF_THEIR_TIME, ...testTools];
      // The first LangGraph asks for a core that is one patch newer.
      const overrides = { '@langchain/core': oldestOf('@langchain/core') };
      project = await createProject('oldest', { packages, overrides });
    });

    // With any `wrapToolCall` middleware, that `langchain` ends the run at bad arguments, before a tool sees them.
    it('pass the specs of the adapters and the models', () =>
      runSpecs(project, '--invert', '--fgrep', 'langChainTools tells the model which argument'));
  });
});
