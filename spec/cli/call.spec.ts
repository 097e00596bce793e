import { expect } from 'chai';
import { cleanUp, serveFaulty } from '../support/servers.js';
import { faulty, rxmcp, scripted, start } from './support.js';

describe('rxmcp call', () => {
  let http;
  before(async () => (http = await serveFaulty('http')));
  after(cleanUp);

  it('sends arguments and context, and prints only the result', async () => {
    const { code, out, err } = await rxmcp([
      'call',
      'echo',
      '{"q":"青岛"}',
      '--context',
      'a=b=c',
      '--context',
      'n:=1',
      http.url,
    ]);
    expect({ code, err }).to.deep.equal({ code: 0, err: '' });
    expect(JSON.parse(out)).to.nested.include({
      'arguments.q': '青岛',
      '_meta.a': 'b=c',
      '_meta.n': 1,
    });
  });

  it("reads arguments from stdin, and takes the server's name for a tool", async () => {
    const { out } = await rxmcp(['call', 'my-tool', '-', ...faulty('--tools', 'my-tool')], {
      input: '\uFEFF{"q":1}\r\n',
    });
    expect(JSON.parse(out)).to.deep.include({ tool: 'my-tool', arguments: { q: 1 } });
  });

  it('tells failures apart', async () => {
    expect(await rxmcp(['call', 'fail', http.url])).to.include({ code: 1, out: '' });
    const asJson = await rxmcp(['call', 'fail', '--json', http.url]);
    expect([asJson.code, JSON.parse(asJson.out).isError]).to.deep.equal([1, true]);
    expect(await rxmcp(['call', 'nothing', http.url])).to.include({ code: 2, out: '' });
    expect(await rxmcp(['call', 'crash', ...faulty()])).to.include({ code: 3, out: '' });
  });

  it('draws progress on a terminal only', async () => {
    const argv = ['call', 'progress', '{"steps":2,"delayMs":1}', http.url];
    expect((await rxmcp(argv, { columns: 80 })).err).to.match(/█{12}░{12} 50%/);
    expect((await rxmcp(argv)).err).to.equal('');
  });

  it('cancels at the server when interrupted', async () => {
    const call = start(['call', 'progress', '{"steps":100000,"delayMs":10}', http.url], {
      columns: 80,
    });
    await call.stderr.shows(/%/);
    expect(await call.interrupt()).to.include({ code: 130, out: '' });
    const stats = JSON.parse((await rxmcp(['call', 'stats', http.url])).out);
    expect(stats.cancelled).to.equal(1);
  });

  it('lets no control character through', async () => {
    const result = await rxmcp(['call', 'steer', ...scripted()], { columns: 80 });
    expect(result.out).to.match(/^result\\u001b]0;title/);
    expect(result.err).to.contain('server info: log');
    const refused = await rxmcp(['call', '天气', ...scripted()]);
    expect(refused.code).to.equal(1);
    expect(refused.err).to.contain('refused');
    for (const steering of ['\u001b]', '\u001b[2J', '\u0007', '\u009b', '\r', '\u202e']) {
      expect(result.out + result.err + refused.err).to.not.contain(steering);
    }
  });

  describe('when the server asks', () => {
    const form = (properties, required = []) => ({
      message: 'Who?',
      requestedSchema: { type: 'object', properties, required },
    });
    const ask = (questions, input) =>
      start(['call', 'ask', JSON.stringify({ questions }), ...scripted()], { input });

    it('asks for each field until the answer fits', async () => {
      const properties = {
        name: { type: 'string', title: 'Name' },
        age: { type: 'integer', minimum: 1 },
        sure: { type: 'boolean' },
        size: {
          type: 'string',
          oneOf: [
            { const: 's', title: 'Small' },
            { const: 'l', title: 'Large' },
          ],
        },
        tags: { type: 'array', items: { type: 'string', enum: ['a', 'b', 'c'] } },
        city: { type: 'string', default: '青岛' },
        note: { type: 'string' },
      };
      const typed = ['y', '', 'Ann', 'old', '0', '30', 'no', 'x', '2', 'a, 3', '', ''];
      const { out, err } = await ask([form(properties, ['name'])], `${typed.join('\n')}\n`).done;
      expect(JSON.parse(out)).to.deep.equal([
        {
          action: 'accept',
          content: { name: 'Ann', age: 30, sure: false, size: 'l', tags: ['a', 'c'], city: '青岛' },
        },
      ]);
      expect(err).to.contain('server asks:\n  Who?').and.contain('2) l: Large');
      expect(err.match(/That will not do/g)).to.have.length(4);
    });

    it('takes questions in turn, and cancels at the end of the input', async () => {
      const visit = {
        mode: 'url',
        message: 'Sign in',
        url: 'https://example.com/a',
        elicitationId: '1',
      };
      const { out, err } = await ask(
        [form({}), visit, form({ a: { type: 'string' } })],
        '\nn\ny\ny\n',
      ).done;
      expect(JSON.parse(out).map(({ action }) => action)).to.deep.equal([
        'decline',
        'accept',
        'cancel',
      ]);
      expect(err).to.contain('https://example.com/a');
    });

    it('can be interrupted at the prompt', async () => {
      const call = ask([form({})], null);
      await call.stderr.shows(/Accept\? \(y\/n\): $/);
      expect((await call.interrupt()).code).to.equal(130);
    });
  });
});
