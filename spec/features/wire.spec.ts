import { expect } from 'chai';
import { BehaviorSubject } from 'rxjs';
import { onElicitation } from '../../src/index.js';
import { cleanUp, failure, jsonOf, open, until } from '../support/servers.js';
import { hostWorkshop, HTTP_ROUTES, listen } from './hosting.js';
import { record } from './support.js';

async function connect(route, settings = {}, guard?) {
  const host = await hostWorkshop(guard);
  const mcp = open({ connections: { shop: { ...HTTP_ROUTES[route](host), ...settings } } });
  const sent = (method) => host.requests.filter(({ body }) => body?.method === method);
  await mcp.ready();
  return { ...host, mcp, sent, shop: mcp.connection('shop') };
}

describe('what features put on the wire', () => {
  afterEach(cleanUp);

  describe('Mcp-Param headers', () => {
    const mirrored = ({ headers }) =>
      Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('mcp-param-')));

    it('mirror the declared arguments in a form that the server accepts', async () => {
      const { shop, sent } = await connect('modern HTTP');
      const calls = [
        { region: 'eu', shard: 7, options: { dry: false }, query: 'not mirrored' },
        { region: '青岛\r\n' },
        {},
      ];
      for (const args of calls) expect(jsonOf(await shop.callTool('route', args))).to.eql(args);
      expect(sent('tools/call').map(mirrored)).to.eql([
        { 'mcp-param-region': 'eu', 'mcp-param-shard': '7', 'mcp-param-dry': 'false' },
        { 'mcp-param-region': '=?base64?6Z2S5bKbDQo=?=' },
        {},
      ]);
    });

    it('are not sent in the legacy era', async () => {
      const { shop, sent } = await connect('legacy HTTP');
      await shop.callTool('route', { region: 'eu' });
      expect(sent('tools/call').map(mirrored)).to.eql([{}]);
    });
  });

  describe('capabilities', () => {
    it('are advertised exactly when something answers them', async () => {
      const advertised = async (settings) => {
        const { sent } = await connect('legacy HTTP', settings);
        const { extensions, ...capabilities } = sent('initialize')[0].body.params.capabilities;
        return capabilities;
      };
      expect(await advertised({})).to.eql({});
      const handlers = [onElicitation(() => ({ action: 'cancel' }))];
      const both = await advertised({ handlers, roots: [] });
      expect(both).to.have.keys('elicitation', 'roots');
      expect(both.elicitation).to.have.keys('form', 'url');
    });

    it('that a server lacks give empty lists and clear errors, without a request', async () => {
      const { origin, requests } = await listen(({ body }, response) => {
        const result = {
          resultType: 'complete',
          supportedVersions: ['2026-07-28'],
          capabilities: {},
        };
        response.setHeader('content-type', 'application/json');
        response.end(JSON.stringify({ jsonrpc: '2.0', id: body.id, result }));
      });
      const bare = open({ connections: { bare: { url: origin } } }).connection('bare');
      const lists = [bare.resources(), bare.resourceTemplates(), bare.prompts()];
      expect(await Promise.all(lists)).to.eql([[], [], []]);
      const ref = { type: 'ref/prompt', name: 'a' } as const;
      const attempts = {
        resources: () => bare.readResource('a://b'),
        'resources.subscribe': () => bare.watchResource('a://b', String),
        prompts: () => bare.getPrompt('a'),
        completions: () => bare.complete({ ref, argument: { name: 'a', value: '' } }),
        logging: () => bare.setLogLevel('info'),
      };
      for (const [capability, attempt] of Object.entries(attempts)) {
        expect((await failure(attempt())).message).to.include(`the capability "${capability}"`);
      }
      expect(requests).to.have.length(1);
    });
  });

  describe('a change of roots', () => {
    for (const [route, rootChangeNotification, count] of [
      ['legacy HTTP', true, 1],
      ['legacy HTTP', false, 0],
      ['modern HTTP', true, 0],
    ] as const) {
      it(`is announced ${count} times on ${route} with rootChangeNotification: ${rootChangeNotification}`, async () => {
        const roots = new BehaviorSubject([]);
        const { shop, sent } = await connect(route, { roots, rootChangeNotification });
        roots.next([{ uri: 'file:///new' }]);
        roots.next([{ uri: 'file:///new' }]);
        const answer = jsonOf(await shop.callTool('ask', { question: 'roots' }));
        expect(answer.roots).to.eql([{ uri: 'file:///new' }]);
        expect(sent('notifications/roots/list_changed')).to.have.length(count);
      });
    }
  });

  describe('the log level', () => {
    it('is set on each legacy session', async () => {
      const { shop, sent } = await connect('legacy HTTP', { logLevel: 'error' });
      await shop.setLogLevel('info');
      await shop.reconnect();
      const levels = sent('logging/setLevel').map(({ body }) => body.params.level);
      expect(levels).to.eql(['error', 'info', 'info']);
    });

    it('goes with each modern request', async () => {
      const { shop, sent } = await connect('modern HTTP', { logLevel: 'error' });
      await shop.callTool('log');
      await shop.getPrompt('greet', { name: 'Ada' });
      for (const { body } of [sent('tools/call')[0], sent('prompts/get')[0]]) {
        expect(body.params._meta).to.include({ 'io.modelcontextprotocol/logLevel': 'error' });
      }
    });
  });

  for (const route of Object.keys(HTTP_ROUTES)) {
    it(`a watch on ${route} outlives a restart of the server`, async () => {
      const reconnect = { initialDelayMs: 10 };
      const { mcp, shop, workshop, restart } = await connect(route, { reconnect });
      const watch = record(mcp.async.connection('shop').watchResource('workshop://counter'));
      const counts = () => watch.values.map(({ contents }) => contents[0]['text']);
      await until(() => counts().length === 1);
      restart();
      await until(() => counts().length >= 2);
      expect(workshop.watches.size).to.equal(1);
      await shop.callTool('count');
      await until(() => counts().at(-1) === '1');
      expect(watch.errors).to.eql([]);
    });
  }
});
