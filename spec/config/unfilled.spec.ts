import { expect } from 'chai';
import { parse, refusal } from './support.js';

const url = 'https://example.com/mcp';
const load = (a, env = {}) => parse({ mcpServers: { a } }, { env });
const CANNOT = 'has a placeholder that rxmcp cannot fill in';

describe('a placeholder that cannot be filled in', () => {
  const forms = [
    '$KEY',
    '%API_KEY%',
    '{{USER_ID}}',
    '{{ env.KEY }}',
    '${{ secrets.KEY }}',
    '${process.env.KEY}',
    '${user_config.key}',
    '${localEnv:KEY}',
    '${KEY:?unset}',
    '{env:KEY}',
    '<YOUR_API_KEY>',
  ];

  it('is a mistake wherever it would be sent', async () => {
    for (const form of forms) {
      for (const [place, entry] of Object.entries({
        'headers.A': { url, headers: { A: `Bearer ${form}` } },
        url: { url: `${url}?key=${form}` },
        'env.A': { command: 'x', env: { A: form } },
        'args[0]': { command: 'x', args: [`--key=${form}`] },
      })) {
        const message = await refusal(() => load(entry, { KEY: 'k' }));
        expect(message, form).to.contain(`a.${place}: ${CANNOT}`).and.not.contain(form);
      }
    }
  });

  it("is a mistake in each host's file, with that host's advice", async () => {
    const headers = { A: '${KEY}' };
    const authProvider = () => ({});
    for (const [file, advice] of [
      [{ context_servers: { a: { url, headers } } }, 'have no placeholders'],
      [{ mcp_servers: { a: { url, http_headers: headers } } }, 'have no placeholders'],
      [{ mcp: { a: { type: 'remote', url, headers } } }, '{env:NAME}'],
      [{ mcpServers: { a: { httpUrl: `${url}/$UNSET/x` } } }, 'and set it'],
      [{ mcpServers: { a: { url, oauth: { clientId: '{{ID}}' } } } }, '${NAME}'],
      [`spring.ai.mcp.client.sse.connections.a.url=${url}/{{KEY}}`, '${NAME}'],
    ]) {
      const message = await refusal(() => parse(file, { env: { KEY: 'k' }, authProvider }));
      expect(message).to.contain(CANNOT).and.contain(advice);
    }
  });

  it('is a mistake after a flag or a shell that starts no script', async () => {
    for (const entry of [
      { command: 'node', args: ['server.js', '-p', '{{PORT}}'] },
      { command: 'docker', args: ['run', '-e', 'KEY=$KEY'] },
      { command: 'cmd', args: ['/c', 'npx', 'x', '$KEY'] },
    ]) {
      expect(await refusal(() => load(entry))).to.contain(CANNOT);
    }
  });

  it('is not text that only looks like one', () => {
    for (const entry of [
      { url: `${url}/caf%C3%A9%2FABC%20?$filter=a`, headers: { A: 'pa$word', B: '{"a":{"b":1}}' } },
      { command: 'sh', args: ['-c', 'exec x "${1:-a}" $PWD {{X}}'] },
      { command: 'cmd', args: ['/c', 'npx', 'x', '%TOKEN%'] },
      {
        command: 'docker',
        args: ['ps', '--format', '{{.ID}}'],
        env: { A: 'Hello {{name}}', B: '<key>a</key>' },
      },
    ]) {
      expect(load(entry).warnings).to.deep.equal([]);
    }
  });

  it('is left to a program that gets the variable', () => {
    const { connections, warnings } = load({ command: 'x', args: ['$A_B'], env: { A_B: 'k' } });
    expect(connections.a.args).to.deep.equal(['$A_B']);
    expect(warnings.join()).to.contain('stays as text');
  });

  it('can be sent on purpose through a variable or a default', () => {
    const headers = { A: '${TEXT}', B: '${UNSET:-{{B_B}}}' };
    expect(load({ url, headers }, { TEXT: '$A_A' }).connections.a.headers).to.deep.equal({
      A: '$A_A',
      B: '{{B_B}}',
    });
  });
});
