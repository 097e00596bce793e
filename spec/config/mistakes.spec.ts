import { expect } from 'chai';
import fc from 'fast-check';
import { loadConfig } from '../../src/config/index.js';
import { sampleOptions, samples } from './samples.js';
import { parse, refusal, useFolder } from './support.js';

const refuse = (input, options?) => refusal(() => parse(input, options));
const range = (length) => Array.from({ length }, (_, index) => index);

describe('a mistake in a config', () => {
  const folder = useFolder();

  it('is listed with all others, by file and key, without its value', async () => {
    const path = folder.write('mcp.json', {
      mcpServers: {
        a: { comand: 's3cret' },
        b: { command: 'x', args: 's3cret', env: { K: ['s3cret'], L: '${MISSING}' } },
        c: { url: 'h/?key=s3cret', headers: { 'A: s3cret': '', B: 's3cret\nx' } },
        d: { type: 's3cret', url: 'http://h' },
        e: { command: 'x', url: 'http://h' },
        f: 's3cret',
        g: { transport: { type: 'sse' } },
        h: { command: '${command:pick}', envFile: 'missing.env' },
      },
    });
    const message = await refusal(() => loadConfig(path, { env: {} }));
    expect(message)
      .to.match(/^The configuration has 13 mistakes:/)
      .and.not.contain('s3cret');
    for (const part of [
      'a: needs a "command" or a "url". Its keys: comand.',
      'b.args: must be a list',
      'b.env.K: must be text, not a list',
      'b.env.L: MISSING is not set',
      'c.url: must be a complete URL',
      'c.headers.B: must be one line',
      'c.headers: has a header whose name is not valid',
      'd.type: must be one of: stdio, http, sse, ws',
      'e: has both',
      'f: must be a map',
      'g: has no "url"',
      'h.command: only an editor',
      `h.envFile: ${folder.path('missing.env')} does not exist`,
    ]) {
      expect(message).to.contain(`${path}: mcpServers.${part}`);
    }
  });

  it("is named by Spring's key or variable", async () => {
    const message = await refuse(
      `spring.ai.mcp.client:
  type: s3cret
  stdio.servers-configuration: classpath:missing.json
  stdio.connections:
    a: { args: [x, "\${NO}"], env: s3cret }
    b: { command: x, "args[1]": y }
    c: { command: x, args: [{ s3cret: y }] }
  sse.connections:
    d: { sse-endpoint: /s3cret }
    e: { url: "http://h", headers: { Key:s3cret } }`,
      { env: { SPRING_AI_MCP_CLIENT_ENABLED: 's3cret' } },
    );
    expect(message).to.not.contain('s3cret');
    for (const part of [
      'environment: SPRING_AI_MCP_CLIENT_ENABLED: must be one of: true, false',
      'config: spring.ai.mcp.client.type: must be one of: SYNC, ASYNC',
      'missing.json does not exist',
      'connections.a: has no "command"',
      'connections.a.args[1]: NO is not set',
      'connections.a.env: must be a map',
      'connections.b.args[1]: the items of a list must be numbered',
      'connections.c.args[0]: a list holds only text',
      'connections.d: has no "url"',
      'connections.e: has a header whose name',
    ]) {
      expect(message).to.contain(part);
    }
  });

  for (const [text, expected] of [
    ['{\n "a": "s3cret"\n "b": s3cret\n}', 'config:3:2: a "," is missing'],
    ['{\n "a": "C:\\s3cret" }', 'config:2:7: a backslash in text must be doubled'],
    ['{\n “a”: “s3cret” }', 'config:2:2: this is not JSON'],
    ['{ "a": "s3cret"', 'config:1:16: a "}" is missing'],
    ['a:\n\tb: s3cret', 'config:2:1: YAML does not allow tabs'],
    ['a: 1\nb: x: s3cret', 'config:2:4: check the indentation'],
    ['a: *s3cret', 'config:1:4: no anchor has this name'],
    ['a: !s3cret x', 'must be quoted'],
    ['a: s3cret\na: 2', 'config:2:1: this key is given twice'],
    ['', 'config: is empty'],
    ['// s3cret', 'config: is empty'],
    ['["s3cret"]', 'must hold a map'],
    ['{"mcpServer":{}}', 'names no MCP servers. Put the servers under "mcpServers"'],
    ['{"mcpServers":[]}', 'mcpServers: must be a map'],
  ]) {
    it(`is explained for ${JSON.stringify(text)}`, async () => {
      expect(await refuse(text))
        .to.contain(expected)
        .and.not.contain('s3cret');
    });
  }

  it('may be the path itself', async () => {
    expect(await refusal(() => loadConfig(folder.path('no.json')))).to.contain(
      'no.json: does not exist',
    );
    expect(await refusal(() => loadConfig(folder.path()))).to.contain('is not a regular file');
    expect(await refusal(() => loadConfig(undefined))).to.contain('must be given as a path');
    expect(await refuse(Buffer.from('{}'))).to.contain('must be text or a map');
  });

  it('may be size', async () => {
    const path = folder.write('big.json', Buffer.alloc(16 * 2 ** 20 + 1, ' '));
    expect(await refusal(() => loadConfig(path))).to.contain('larger than 16 MiB');
    expect(await refuse('a: 1\n'.repeat(300_000))).to.contain('larger than 1 MiB');
    expect(await refuse(`{"a":${'['.repeat(100_000)}`)).to.contain('nested too deeply');
    expect(await refuse(`a: ${'['.repeat(3000)}${']'.repeat(3000)}`)).to.contain(
      'nested too deeply',
    );
  });

  it('may be an alias bomb or a cycle', async () => {
    const bomb = (seed, wrap) =>
      [
        `a0: &a0 ${seed}`,
        ...range(12).map((n) => `a${n + 1}: &a${n + 1} ${wrap(Array(9).fill(`*a${n}`))}`),
      ].join('\n');
    const loop = { mcpServers: {} };
    loop.mcpServers.a = loop;
    for (const input of [
      bomb('[x]', (aliases) => `[${aliases}]`),
      bomb('[]', (aliases) => `[${aliases}]`),
      bomb('{}', (aliases) => `{ <<: [${aliases}] }`),
      'spring: &a { b: *a }',
      loop,
    ]) {
      expect(await refuse(input)).to.contain('aliases');
    }
  });

  it('may be a placeholder cycle or bomb', async () => {
    const name = 'spring.ai.mcp.client.name=${a0}\n';
    expect(await refuse(`${name}a0=\${b}\nb=\${a0}`)).to.contain('cycle (a0 → b → a0)');
    expect(
      await refuse({ servers: { s: { command: 'x', env: { A: '${B}', B: '${A}' } } } }),
    ).to.contain('cycle');
    const doubling = (length) =>
      range(length)
        .map((n) => `a${n}=\${a${n + 1}}\${a${n + 1}}\n`)
        .join('');
    expect(await refuse(`${name}${doubling(50)}a50=x`)).to.contain('more than 1 MiB');
    expect(await refuse(`${name}${doubling(500)}`)).to.contain('nest more than 64');
    expect(await refuse(`${name}${doubling(50)}a50=`)).to.contain('is empty');
  });

  it('is never any other kind of error', () => {
    const texts = Object.values(
      samples({ node: 'n', script: 's', http: 'http://h', sse: 'http://h' }),
    ).map(([, text]) => text);
    const noise = fc.string({
      unit: fc.constantFrom(...'{}[]:,"$\\\n -#&*!=.', 'null'),
      maxLength: 3,
    });
    fc.assert(
      fc.property(
        fc.constantFrom(...texts),
        fc.nat(500),
        fc.nat(20),
        noise,
        (text, at, cut, added) => {
          try {
            parse(text.slice(0, at) + added + text.slice(at + cut), sampleOptions);
          } catch (error) {
            expect(error.code, error.stack).to.equal('config');
          }
        },
      ),
      { seed: 5, numRuns: 300 },
    );
  });
});
