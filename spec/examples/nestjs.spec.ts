import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from 'chai';
import ts from 'typescript';

const TSCONFIG = 'examples/nestjs/tsconfig.json';

describe('the NestJS example', function () {
  this.timeout(60_000);

  it('runs its own and its inherited handlers, and ends with the app', async () => {
    const { stdout, stderr } = await promisify(execFile)(
      process.execPath,
      ['--import', 'tsx', 'examples/nestjs/main.ts'],
      { env: { ...process.env, TSX_TSCONFIG_PATH: TSCONFIG, NO_COLOR: '1' }, timeout: 50_000 },
    );
    expect(stderr).to.equal('');
    for (const line of [
      '[McpService] everything logs at info: "Roots updated: 1 root(s)',
      '[McpService] trigger_long_running_operation is at 2 of 2',
      'I was sent 1 message(s).',
      '[McpService] Declined a question from everything',
      '[McpService] The MCP client is closed',
    ]) {
      expect(stdout).to.include(line);
    }
  });

  it('type-checks under experimentalDecorators, where a method that does not fit is an error', () => {
    const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: () => expect.fail(TSCONFIG) };
    const { options, fileNames } = ts.getParsedCommandLineOfConfigFile(TSCONFIG, {}, host);
    const files = [...fileNames, 'spec/examples/nestjs.types.ts'];
    const program = ts.createProgram(files, options);
    const problems = files
      .flatMap((file) => program.getSemanticDiagnostics(program.getSourceFile(file)))
      .map(({ file, messageText }) => [
        file.fileName,
        ts.flattenDiagnosticMessageText(messageText, '\n'),
      ]);
    expect(options.experimentalDecorators).to.equal(true);
    expect(problems).to.eql([]);
  });
});
