// server-everything, directly and through the gateway. It speaks only the legacy protocol, so the
// modern server behind the gateway is a second gateway in front of it.
import { expect } from 'chai';
import { cleanUp, everything, until } from '../support/servers.js';
import { connect, gateway, HOSTS } from './support.js';

const ALL = { elicitation: { form: { applyDefaults: true }, url: {} }, sampling: {} };
const DOCUMENT = 'demo://resource/static/document/architecture.md';
const LEVEL = 'io.modelcontextprotocol/logLevel';

/** What differs by design (names, the protocol's own fields) or from run to run (times). */
function comparable(value) {
  const own = ['_meta', 'ttlMs', 'cacheScope', 'resultType', 'execution'];
  const json = JSON.stringify(value, (key, each) => (own.includes(key) ? undefined : each));
  return JSON.parse(
    json.replace(/\b(ev\+)+|\b(ev_)+/g, '').replace(/\d+:\d\d:\d\d(\s[AP]M)?/g, 'TIME'),
  );
}

/** Does all that a host can do with the server, and gives what it saw. `depth` is the number of gateways in between. */
async function explore(kind, entry, depth) {
  const host = HOSTS[kind](ALL);
  const isModern = kind.endsWith('modern');
  const heard = { questions: [], progress: [], logs: [], updates: [] };
  const answer = (method, result) =>
    host.client.setRequestHandler(host.key(method), ({ params }) => {
      heard.questions.push({ method, ...params, mode: params.mode ?? 'form' });
      return result;
    });
  answer('elicitation/create', { action: 'accept', content: { name: 'Ada', integer: 7 } });
  answer('sampling/createMessage', {
    role: 'assistant',
    model: 'm',
    content: { type: 'text', text: 'Hi' },
  });
  const note = (method, list) =>
    host.client.setNotificationHandler(host.key(method), ({ params }) => void list.push(params));
  note('notifications/progress', heard.progress);
  note('notifications/message', heard.logs);
  note('notifications/resources/updated', heard.updates);
  const client = await connect(host, entry);

  const uri = (own) => 'ev+'.repeat(depth) + own;
  const prompt = (own) => 'ev_'.repeat(depth) + own;
  const call = (name, args = {}, _meta = undefined) =>
    client.callTool({ name: depth ? name.replaceAll('-', '_') : name, arguments: args, _meta });
  const { tools } = await until(async () => {
    const listed = await client.listTools();
    // The server adds these after its handshake.
    return listed.tools.some(({ name }) => /trigger.elicitation.request$/.test(name)) && listed;
  });
  const links = await call('get-resource-links', { count: 2 });
  const seen = {
    tools: tools.map((tool) => ({ ...tool, name: tool.name.replaceAll('-', '_') })),
    results: [
      await call('echo', { message: 'Hello' }),
      await call('get-sum', { a: 'one' }),
      await call('get-tiny-image'),
      await call('get-annotated-message', { messageType: 'error', includeImage: true }),
      await call('get-structured-content', { location: 'Chicago' }),
      await call('get-resource-reference', { resourceId: 2 }),
      await call(
        'trigger-long-running-operation',
        { duration: 0.3, steps: 3 },
        { progressToken: 'p' },
      ),
      await call('trigger-elicitation-request'),
      await call('trigger-sampling-request', { prompt: 'Greet me' }),
      links,
    ],
    linked: await client.readResource({ uri: links.content.at(-1).uri }),
    resources: await client.listResources(),
    templates: await client.listResourceTemplates(),
    document: await client.readResource({ uri: uri(DOCUMENT) }),
    missing: await client.readResource({ uri: uri('demo://none') }).catch(({ code }) => code),
    prompts: await client.listPrompts(),
    filled: await client.getPrompt({ name: prompt('args-prompt'), arguments: { city: 'Oslo' } }),
    refused: await client.getPrompt({ name: prompt('args-prompt') }).catch(({ code }) => code),
    completions: [
      await client.complete({
        ref: { type: 'ref/prompt', name: prompt('completable-prompt') },
        argument: { name: 'department', value: 'S' },
      }),
      await client.complete({
        ref: { type: 'ref/resource', uri: uri('demo://resource/dynamic/text/{resourceId}') },
        argument: { name: 'resourceId', value: '1' },
      }),
    ],
  };

  // It logs once at a random level when this is switched on, and a modern host hears that only during the call.
  await until(async () => {
    await call('toggle-simulated-logging', {}, isModern ? { [LEVEL]: 'debug' } : undefined);
    return heard.logs.length > 0;
  });
  const [{ level, data }] = heard.logs;
  expect(data.toLowerCase()).to.contain(level);

  if (isModern) await client.listen({ resourceSubscriptions: [uri(DOCUMENT)] });
  else await client.subscribeResource({ uri: uri(DOCUMENT) });
  await call('toggle-subscriber-updates');
  await until(() => heard.updates.length > 0);
  return comparable({ ...seen, ...heard, logs: undefined, updates: heard.updates[0] });
}

describe('server-everything through the gateway', () => {
  afterEach(cleanUp);

  const directly = {};
  before(async () => {
    directly['SDK 1.x'] = await explore('SDK 1.x', everything(), 0);
    directly['SDK 2.x'] = await explore('SDK 2.x, legacy', everything(), 0);
    const { questions, progress } = directly['SDK 1.x'];
    expect([questions.length, progress.length]).to.deep.equal([2, 3]);
  });

  for (const kind of Object.keys(HOSTS)) {
    for (const [transport, flags] of Object.entries({ stdio: [], HTTP: ['--http', '0'] })) {
      for (const [era, depth] of Object.entries({ legacy: 1, modern: 2 })) {
        it(`looks the same to ${kind} on ${transport}, with a ${era} server behind`, async () => {
          const ev = depth === 1 ? everything() : gateway({ ev: everything() });
          const seen = await explore(kind, gateway({ ev }, ...flags), depth);
          const expected = directly[kind.split(',')[0]];
          for (const part of Object.keys(expected))
            expect(seen[part], part).to.deep.equal(expected[part]);
        });
      }
    }
  }

  it('lists no tool that would ask what the host cannot answer', async () => {
    const names = async (entry) => {
      const { tools } = await (await connect(HOSTS['SDK 1.x']({}), entry)).listTools();
      return tools.map(({ name }) => name.replaceAll('-', '_'));
    };
    const served = await names(gateway({ ev: everything() }));
    expect(served).to.contain('echo').and.not.contain('trigger_sampling_request');
    expect(served).to.not.contain('trigger_elicitation_request');
  });
});
