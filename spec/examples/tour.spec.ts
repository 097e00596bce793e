import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from 'chai';

describe('the tour', () => {
  it('resolves the clash, reads both files, shows progress, cancels, and exits by itself', async () => {
    const { stdout, stderr } = await promisify(execFile)(process.execPath, [
      '--import',
      'tsx',
      'examples/tour/main.ts',
    ]);
    expect(stdout)
      .to.match(/ read_text_file +It is snowing/)
      .and.match(/alt_1_read_text_file +It is sunny/);
    expect(stdout).to.match(/#\] 5\/5\n.*completed.*2\/10\n.*"cancelled"/s);
    expect(stderr).to.equal('');
  }).timeout(60_000);
});
