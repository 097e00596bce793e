import { writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { parseCommandLine } from '../../src/cli/commandLine.js';
import { headersOf, inputsOf } from '../../src/cli/secretOptions.js';
import { useFolder } from '../config/support.js';
import { faulty, rxmcp } from './support.js';

describe("the command's options", () => {
  const folder = useFolder();
  const url = 'http://127.0.0.1:1/mcp';

  it('has help for each command, with only its own options', async () => {
    const { out } = await rxmcp(['help', 'login']);
    expect(out)
      .to.match(/^Usage: rxmcp login/)
      .and.contain('--no-browser')
      .and.not.contain('--watch');
    expect((await rxmcp(['login', '-h'])).out).to.equal(out);
  });

  for (const [argv, config, words] of [
    [['status', '.mcp.json'], '.mcp.json', ['status']],
    [['serve', '--search', 'servers'], 'servers', ['serve']],
    [['--search', 'serve', 'a.yaml'], 'a.yaml', ['serve']],
    [['tools', 'a.toml', 'read'], 'a.toml', ['tools', 'read']],
    [['types', 'tools.ts', 'a.json'], 'a.json', ['types', 'tools.ts']],
    [['call', 'x', '{"file":"b.json"}', 'a.json'], 'a.json', ['call', 'x', '{"file":"b.json"}']],
    [['-c', 'status', 'tools', 'to.json'], 'status', ['tools', 'to.json']],
    [['tools', 'to.json', url], undefined, ['tools', 'to.json']],
  ]) {
    it(`finds the config file in "${argv.join(' ')}"`, () => {
      const line = parseCommandLine(argv);
      expect([line.flags.config, line.words]).to.deep.equal([config, words]);
    });
  }

  it('takes headers and inputs from files and variables', () => {
    writeFileSync(folder.path('h'), '\ufeff# mine\r\nA: 1\r\n\r\nB: x:y\r\n', 'utf16le');
    writeFileSync(folder.path('i'), '\ufeffkey = a=b\n');
    const io = { env: { TOKEN: 'Bearer t' } };
    const headers = headersOf({ header: [`@${folder.path('h')}`], headerEnv: ['C=TOKEN'] }, io);
    expect(Object.fromEntries(headers)).to.deep.equal({ A: '1', B: 'x:y', C: 'Bearer t' });
    const inputs = inputsOf({ input: [`@${folder.path('i')}`], inputEnv: ['t=TOKEN'] }, io);
    expect(Object.fromEntries(inputs)).to.deep.equal({ key: 'a=b', t: 'Bearer t' });
  });

  for (const [argv, expected] of [
    [['tools', '--header-env', 'A=s3cret', url], 'a variable for "A" that is not set'],
    [['tools', '-H', '@missing', url], 'missing cannot be read (ENOENT)'],
    [['tools', '--token=s3cret', url], "Unknown option '--token'."],
    [['tools', '--json=s3cret', url], "Unknown option '--json'."],
    [['tools', '--no-browser', url], '--no-browser works only with "login"'],
  ]) {
    it(`refuses "${argv.join(' ')}"`, async () => {
      const { code, err } = await rxmcp(argv);
      expect(code).to.equal(2);
      expect(err).to.contain(expected).and.not.contain('s3cret');
    });
  }

  it('traces each message, without secrets', async () => {
    const args = JSON.stringify({ text: 'from-the-env', password: 'hunter2' });
    const { err } = await rxmcp([
      'call',
      'echo',
      args,
      '--trace',
      '-e',
      'KEY=from-the-env',
      ...faulty(),
    ]);
    expect(err).to.match(
      /^-> server {.*"tools\/call".*"arguments":{"text":"\*\*\*","password":"\*\*\*"}/m,
    );
    expect(err)
      .to.match(/^<- server {.*"result"/m)
      .and.not.contain('from-the-env');
  });
});

describe('rxmcp call', () => {
  it('keeps the digits of large integers', async () => {
    const server = ['--', process.execPath, 'spec/gateway/talker.mjs'];
    const { out } = await rxmcp(['call', 'raw', '{"id":9007199254740993}', ...server]);
    expect(out).to.contain('"id":9007199254740993');
    const json = await rxmcp(['call', 'raw', '{"id":-9007199254740993}', '--json', ...server]);
    expect(json.out).to.contain('"id": -9007199254740993');
  });
});
