import { PassThrough } from 'node:stream';
import { InMemoryTransport } from '@modelcontextprotocol/client';
import { createMcpHandler, inputRequired, Server } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { expect } from 'chai';
import { createContent } from '../../src/content/index.js';
import { askCaller, durableCalls } from '../../src/durable/index.js';
import { onElicitation, onSampling, requireApproval } from '../../src/index.js';
import { createMcpServer } from '../../src/server/index.js';
import { cleanUp, failure, onCleanUp, open, until } from '../support/servers.js';
import { HOSTS, MODERN } from './support.js';

const ALL = { elicitation: {}, sampling: {} };
const ADA = { action: 'accept', content: { name: 'Ada' } };
const REPLY = { role: 'assistant', model: 'm', content: { type: 'text', text: 'Hi' } };
const FORM = {
  message: 'Who?',
  requestedSchema: { type: 'object', properties: { name: { type: 'string' } } },
};
const QUESTIONS = {
  who: { method: 'elicitation/create', params: FORM },
  say: {
    method: 'sampling/createMessage',
    params: { messages: [{ role: 'user', content: REPLY.content }], maxTokens: 9 },
  },
};

/** A client of a server whose tool and prompt ask the questions that `ask` names, and give the answers as text. */
function clientOf(protocol, log = [], operators = []) {
  function newServer() {
    const server = new Server(
      { name: 's', version: '1' },
      { capabilities: { tools: {}, prompts: {} } },
    );
    const asking =
      (reply) =>
      ({ params }, { mcpReq: { inputResponses, signal } }) => {
        const keys = params.arguments.ask?.split(' ') ?? [];
        if (keys.length > 0 && !inputResponses) {
          signal.addEventListener('abort', () => log.push('cancelled'));
          return inputRequired({
            inputRequests: Object.fromEntries(keys.map((key) => [key, QUESTIONS[key]])),
          });
        }
        log.push('ran');
        return reply({ type: 'text', text: JSON.stringify(inputResponses ?? {}) });
      };
    server.setRequestHandler('tools/list', () => ({
      tools: [{ name: 't', inputSchema: { type: 'object' } }],
    }));
    server.setRequestHandler(
      'tools/call',
      asking((text) => ({ content: [text] })),
    );
    server.setRequestHandler(
      'prompts/get',
      asking((content) => ({ messages: [{ role: 'user', content }] })),
    );
    return server;
  }
  const transport = () => {
    const [near, far] = InMemoryTransport.createLinkedPair();
    serveStdio(newServer, { transport: far });
    return near;
  };
  const handlers = [onElicitation(askCaller), onSampling(askCaller)];
  return open({ connections: { s: { transport, protocol } }, handlers, operators });
}

const TRANSPORTS = {
  stdio(factory) {
    const [up, down] = [new PassThrough(), new PassThrough()];
    const served = serveStdio(factory, { transport: new StdioServerTransport(up, down) });
    onCleanUp(() => served.close());
    return new StdioServerTransport(down, up);
  },
  HTTP(factory, { Http }) {
    const handler = createMcpHandler(factory);
    onCleanUp(() => handler.close());
    return new Http(new URL('http://127.0.0.1/mcp'), {
      fetch: (...parts) => handler.fetch(new Request(...parts)),
    });
  },
};

async function hostOf(kind, transport, factory, { capabilities = ALL, elicit = () => ADA } = {}) {
  const host = HOSTS[kind](capabilities);
  const { client, key } = host;
  if (capabilities.elicitation)
    client.setRequestHandler(key('elicitation/create'), ({ params }, more) => elicit(params, more));
  if (capabilities.sampling) client.setRequestHandler(key('sampling/createMessage'), () => REPLY);
  await client.connect(TRANSPORTS[transport](factory, host));
  onCleanUp(() => client.close());
  return client;
}
const call = (client, ask?) => client.callTool({ name: 't', arguments: { ask } });
const answersIn = ({ content }) => JSON.parse([content].flat()[0].text);

const SOURCES = {
  'a client': (mcp) => mcp,
  'durable calls': (mcp, storage) => durableCalls(mcp, { storage, key: 'ada' }),
};

/** One request of a modern host on HTTP, to a server of its own. */
async function send(factory, more = {}, headers = {}) {
  const own = 'io.modelcontextprotocol/';
  const _meta = { [`${own}protocolVersion`]: MODERN, [`${own}clientCapabilities`]: ALL };
  const params = { name: 't', arguments: { ask: 'who' }, _meta, ...more };
  const request = new Request('http://127.0.0.1/mcp', {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      'mcp-protocol-version': MODERN,
      'mcp-method': 'tools/call',
      'mcp-name': 't',
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
  });
  const { result, error } = await (await createMcpHandler(factory).fetch(request)).json();
  return result ?? error;
}
const answering = ({ inputRequests, requestState }, answer = ADA) => ({
  requestState,
  inputResponses: { [Object.keys(inputRequests)[0]]: answer },
});
const INVALID = { code: -32602, data: { reason: 'invalid_request_state' } };

describe('questions through createMcpServer', () => {
  afterEach(cleanUp);

  for (const [what, sourceOf] of Object.entries(SOURCES)) {
    for (const kind of Object.keys(HOSTS)) {
      for (const transport of Object.keys(TRANSPORTS)) {
        for (const protocol of ['legacy', 'modern']) {
          it(`go from a ${protocol} server behind ${what} to ${kind} on ${transport}`, async () => {
            const [asked, log, storage] = [[], [], new Map()];
            const mcp = clientOf(protocol, log, [requireApproval(askCaller)]);
            const elicit = ({ message }) => (asked.push(message), ADA);
            const host = await hostOf(
              kind,
              transport,
              () => createMcpServer(sourceOf(mcp, storage)),
              { elicit },
            );
            expect(answersIn(await call(host, 'who say'))).to.deep.equal({ who: ADA, say: REPLY });
            expect(asked).to.deep.equal([
              'Allow the tool "t" to run with these arguments?\n{\n  "ask": "who say"\n}',
              'Who?',
            ]);
            expect(log).to.deep.equal(['ran']);
          });
        }
      }

      it(`leave a call of ${what} unsent if ${kind} declines the approval, or cannot be asked`, async () => {
        const log = [];
        const source = sourceOf(clientOf('modern', log, [requireApproval(askCaller)]), new Map());
        for (const options of [{ elicit: () => ({ action: 'decline' }) }, { capabilities: {} }]) {
          for (const transport of Object.keys(TRANSPORTS)) {
            const result = await call(
              await hostOf(kind, transport, () => createMcpServer(source), options),
            );
            expect(result.isError).to.equal(true);
            expect(result.content[0].text).to.contain('not approved');
          }
        }
        expect(log).to.deep.equal([]);
      });
    }

    it(`of ${what} are declined for a host that cannot answer`, async () => {
      const source = sourceOf(clientOf('modern'), new Map());
      const hosts = ['SDK 1.x', 'SDK 2.x, modern'].map((kind) =>
        hostOf(kind, 'stdio', () => createMcpServer(source), { capabilities: {} }),
      );
      const [legacy, modern] = await Promise.all(hosts);
      for (const host of [legacy, modern])
        expect(answersIn(await call(host, 'who'))).to.deep.equal({ who: { action: 'decline' } });
      expect((await call(legacy, 'say')).isError).to.equal(true);
      expect(await failure(call(modern, 'say'))).to.include({ code: -32021 });
    });

    it(`of ${what} are answered only by the caller and for the call that was asked, and run it once`, async () => {
      const [log, storage] = [[], new Map()];
      const mcp = clientOf('modern', log);
      const context = ({ headers }) => ({ user: headers.get('x-user') });
      const factory = () => createMcpServer(sourceOf(mcp.view(), storage), { context });
      const ada = { 'x-user': 'ada' };
      const round = await send(factory, {}, ada);
      const answer = answering(round);
      expect(await send(factory, answer, { 'x-user': 'bob' })).to.deep.include(INVALID);
      expect(await send(factory, { ...answer, arguments: { ask: 'say' } }, ada)).to.deep.include(
        INVALID,
      );
      expect(
        await send(factory, { ...answer, requestState: `${round.requestState}x` }, ada),
      ).to.deep.include(INVALID);
      const again = await send(factory, answering(round, { action: 'maybe' }), ada);
      expect(again.inputRequests).to.deep.equal(round.inputRequests);
      expect(answersIn(await send(factory, answer, ada))).to.deep.equal({ who: ADA });
      await send(factory, answer, ada);
      expect(log).to.deep.equal(['ran']);
    });
  }

  it('are bound to the credential', async () => {
    const mcp = clientOf('modern');
    const factory = () => createMcpServer(mcp);
    const answer = answering(await send(factory, {}, { authorization: 'Bearer ada' }));
    expect(await send(factory, answer, { authorization: 'Bearer bob' })).to.deep.include(INVALID);
  });

  it('of a durable call are answered at another replica, after the first has closed', async () => {
    const [log, storage] = [[], new Map()];
    const replica = (mcp, key) => () => createMcpServer(durableCalls(mcp, { storage, key }));
    const [first, second] = [clientOf('modern', log), clientOf('modern', log)];
    const answer = answering(await send(replica(first, 'ada')));
    await first.close();
    expect(await send(replica(second, 'bob'), answer)).to.deep.include(INVALID);
    expect(answersIn(await send(replica(second, 'ada'), answer))).to.deep.equal({ who: ADA });
    expect(log).to.deep.equal(['ran']);
  });

  for (const kind of ['SDK 1.x', 'SDK 2.x, modern']) {
    for (const protocol of ['legacy', 'modern']) {
      it(`go from a ${protocol} server's prompt to ${kind}`, async () => {
        const mcp = clientOf(protocol);
        const content = createContent(mcp);
        const host = await hostOf(kind, 'stdio', () => createMcpServer(mcp, { content }));
        const { messages } = await host.getPrompt({ name: 's_p', arguments: { ask: 'who' } });
        expect(answersIn(messages[0])).to.deep.equal({ who: ADA });
      });
    }

    it(`end their call at the server when ${kind} leaves`, async () => {
      const log = [];
      const mcp = clientOf('legacy', log);
      let server, wasAsked;
      const elicit = () => new Promise(() => (wasAsked = true));
      const host = await hostOf(kind, 'stdio', () => (server = createMcpServer(mcp)), { elicit });
      call(host, 'who').catch(() => {});
      await until(() => wasAsked);
      await server.close();
      await until(() => log.includes('cancelled'));
    });
  }
});
