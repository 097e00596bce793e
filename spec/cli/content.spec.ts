import { expect } from 'chai';
import { parseCommandLine } from '../../src/cli/commandLine.js';
import { useFolder } from '../config/support.js';
import { direct } from '../conformance/gateway.js';
import { rxmcp, start } from './support.js';

describe('the commands for content', () => {
  const folder = useFolder();
  let url, stop;
  before(async () => ({ url, stop } = await direct()));
  after(() => stop());
  const run = (...argv) => rxmcp([...argv, '-H', 'Authorization: none', url]);

  it('lists resources, templates and prompts', async () => {
    const { code, out } = await run('resources');
    expect(code).to.equal(0);
    expect(out).to.match(/^URI +TYPE +DESCRIPTION\nserver\+test:\/\/static-text /);
    expect(out).to.contain('server+test://template/{id}/data');
    const [first] = JSON.parse((await run('prompts', '--json')).out);
    expect(first).to.include({ name: 'server_test_simple_prompt', server: 'server' });
  });

  it("reads by the listed name or the server's own", async () => {
    expect(await run('read', 'server+test://static-text')).to.include({
      code: 0,
      out: 'Some text.\n',
    });
    expect((await run('read', 'test://template/7/data')).out).to.equal('Data for 7\n');
    expect(await run('read', 'test://none')).to.include({ code: 1, out: '' });
  });

  it('writes binary contents as bytes, but not to a terminal', async () => {
    const argv = ['read', 'test://static-binary', '-H', 'Authorization: none', url];
    const chunks = [];
    const running = start(argv);
    running.stdout.on('chunk', (chunk) => chunks.push(chunk));
    await running.done;
    expect(Buffer.concat(chunks).toString('base64')).to.equal('iVBORw0KGgo=');
    expect((await rxmcp(argv, { columns: 80 })).out)
      .to.contain('static-binary')
      .and.not.contain('PNG');
  });

  it('fills in a prompt', async () => {
    const { out } = await run('prompt', 'test_prompt_with_arguments', '{"arg1":"a","arg2":2}');
    expect(out).to.equal('user: With a and 2.\n');
    expect((await run('prompt', 'x', '{"a":[]}')).code).to.equal(2);
  });

  it('says when what is missing may be on a server that failed', async () => {
    const config = folder.write('mcp.json', {
      mcpServers: { gone: { command: folder.path('none') } },
    });
    const { code, err } = await rxmcp(['read', 'file:///a.json', config]);
    expect(code).to.equal(3);
    expect(err).to.contain('It may be on a server that failed: gone.');
    expect((await rxmcp(['prompts', config])).code).to.equal(3);
  });

  it('tells a resource from a server', () => {
    const [page, server] = ['https://a.example/b.json', 'http://127.0.0.1/mcp'];
    expect(parseCommandLine(['read', page, server])).to.deep.include({
      words: ['read', page],
      urls: [server],
    });
    expect(parseCommandLine(['read', 'mcp.json', page])).to.deep.include({
      words: ['read', page],
      urls: [],
    });
    expect(parseCommandLine(['read', server, 'a:b'])).to.deep.include({
      words: ['read', 'a:b'],
      urls: [server],
    });
  });
});
