import { InMemoryTransport, McpServer } from '@modelcontextprotocol/server';
import { EventsError, EventsExtension } from '@modelcontextprotocol/server/ext/events';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { expect } from 'chai';
import { BehaviorSubject } from 'rxjs';
import { createContent } from 'rxmcp/content';
import { fakeServer } from 'rxmcp/testing';
import { z } from 'zod';
import { answer, host } from '../content/hosting.js';
import { names, record } from '../features/support.js';
import { cleanUp, failure, open, until, warningsOf } from '../support/servers.js';

const inputSchema = z.object({ team: z.string().meta({ 'x-mcp-header': 'Team' }).optional() });
const payloadSchema = z.object({ n: z.number(), team: z.string().optional() });

/** The SDK's server with one event type, `alert`. */
function alerts({ options, ...definition } = {}) {
  const events = new EventsExtension(options);
  const server = {
    watchers: 0,
    events,
    register: (changes?) =>
      events.registerEvent('alert', {
        emitOnly: true,
        inputSchema,
        payloadSchema,
        match: (_, { data }, { team }) => data.team === team,
        onSubscribe: () => void server.watchers++,
        onUnsubscribe: () => void server.watchers--,
        ...definition,
        ...changes,
      }),
    build: () => new McpServer({ name: 'ops', version: '1' }, { extensions: [events] }),
    emit: (n, team?) => server.type.emit({ eventId: `e${n}`, data: { n, team } }),
  };
  server.type = server.register();
  return server;
}

async function setUp({ guard, settings, ...definition } = {}) {
  const server = alerts(definition);
  const http = await host(server.build, guard);
  const mcp = open({ connections: { ops: { url: http.url, ...settings } } });
  const watch = (...args) => record(mcp.async.connection('ops').watchEvents('alert', ...args));
  /** Watches, and waits until the server's first answer has been taken in. */
  const watching = async (...args) => {
    const watched = watch(...args);
    await until(() => server.watchers || watched.errors.length);
    return watched;
  };
  return { ...http, server, mcp, watch, watching };
}

const shown = (values) => values.map((each) => (each.type === 'gap' ? 'gap' : each.data.n));
async function expectValues({ values, errors }, expected) {
  await until(() => values.length >= expected.length || errors.length);
  expect([shown(values), errors]).to.eql([expected, []]);
}

describe('watchEvents, as a stream', () => {
  afterEach(cleanUp);

  it('lists the types, gives the events that match, and ends at the server', async () => {
    const { server, mcp, watching } = await setUp();
    expect(names(await mcp.connection('ops').eventTypes())).to.eql(['alert']);
    const watched = await watching({ team: 'red' });
    await server.emit(1, 'blue');
    await server.emit(2, 'red');
    await expectValues(watched, [2]);
    expect(watched.values[0]).to.have.keys(
      'type',
      'name',
      'eventId',
      'timestamp',
      'data',
      'cursor',
    );
    watched.stop();
    await until(() => server.watchers === 0);
  });

  it('resumes where it broke off, drops a repeat, and lets a new watch go on from a cursor', async () => {
    const { server, watching, watch, dropConnections } = await setUp();
    const watched = await watching();
    await server.emit(1);
    await expectValues(watched, [1]);
    dropConnections();
    for (const n of [2, 1, 3]) await server.emit(n);
    await expectValues(watched, [1, 2, 3]);
    await expectValues(watch({}, { from: watched.values[1].cursor }), [1, 3]);
  });

  it('emits a gap where the server no longer has the events', async () => {
    const { server, watching, watch } = await setUp({ options: { emitBuffer: { maxEvents: 2 } } });
    const watched = await watching();
    for (const n of [1, 2, 3, 4]) await server.emit(n);
    await expectValues(watched, [1, 2, 3, 4]);
    const late = watch({}, { from: watched.values[0].cursor });
    await expectValues(late, ['gap', 3, 4]);
    await expectValues(watch({}, { from: late.values[0].cursor }), [3, 4]);
  });

  it('emits a gap after a reconnect, if the type has no replay', async () => {
    const { server, watching, mcp } = await setUp({ replay: false });
    const watched = await watching();
    await server.emit(1);
    await expectValues(watched, [1]);
    await mcp.connection('ops').reconnect();
    await expectValues(watched, [1, 'gap']);
    await server.emit(2);
    await expectValues(watched, [1, 'gap', 2]);
  });

  it('emits a gap when the server has restarted, and then what it has had since', async () => {
    let server = alerts();
    const { url, dropConnections } = await host(() => server.build());
    const watched = record(
      open({ connections: { ops: { url } } })
        .async.connection('ops')
        .watchEvents('alert'),
    );
    await until(() => server.watchers);
    await server.emit(1);
    await expectValues(watched, [1]);
    server = alerts();
    await server.emit(2);
    dropConnections();
    await expectValues(watched, [1, 'gap', 2]);
  });

  it('goes on after a change of schema, and fails when the server ends it', async () => {
    const { server, watching, sent } = await setUp();
    const watched = await watching();
    await server.emit(1);
    await expectValues(watched, [1]);
    server.type = server.register({
      payloadSchema: payloadSchema.extend({ more: z.string().optional() }),
    });
    await until(() => sent('events/stream').length > 1 && server.watchers);
    await server.emit(2);
    await until(() => shown(watched.values).includes(2));
    await server.type.terminate(new EventsError('forbidden', 'Access was withdrawn'));
    const [error] = await until(() => watched.errors.length && watched.errors);
    expect([error.code, error.cause.code]).to.eql(['protocol', -32024]);
    expect(error.message).to.include('Access was withdrawn');
  });

  it('opens a stream again whose heartbeats have stopped', async () => {
    const guard = (body, response) => {
      if (body?.method !== 'events/stream' || body.params.cursor !== null) return false;
      const params = {
        cursor: 'c1',
        heartbeatMs: 5,
        _meta: { 'io.modelcontextprotocol/subscriptionId': body.id },
      };
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.write(
        `data: ${JSON.stringify({ jsonrpc: '2.0', method: 'notifications/events/active', params })}\n\n`,
      );
      return true;
    };
    const { watching, sent, mcp } = await setUp({ guard });
    await watching();
    expect(sent('events/stream').map(({ body }) => body.params.cursor)).to.eql([null, 'c1']);
    expect(warningsOf(mcp).join()).to.include('sent nothing on its stream');
  });

  it('shares one link among watches, as on stdio, and on the sync facade ends with its signal', async () => {
    const server = alerts();
    const transport = () => {
      const [ours, theirs] = InMemoryTransport.createLinkedPair();
      serveStdio(server.build, { transport: theirs });
      return ours;
    };
    const ops = open({ connections: { ops: { transport } } }).connection('ops');
    const [red, blue, stop] = [[], [], new AbortController()];
    const watches = Object.entries({ red, blue }).map(([team, values]) =>
      ops.watchEvents('alert', { team }, (event) => values.push(event), { signal: stop.signal }),
    );
    await until(() => server.watchers === 2);
    await server.emit(1, 'red');
    await server.emit(2, 'blue');
    await until(() => blue.length && red.length);
    stop.abort();
    await Promise.all(watches);
    expect([shown(red), shown(blue)]).to.eql([[1], [2]]);
    await until(() => server.watchers === 0);
  });

  it('fails with the cause where it cannot work', async () => {
    const { mcp } = await setUp();
    const plain = open({ connections: { ops: fakeServer() } });
    const messageOf = async (client, type, args, options?) =>
      (await failure(client.connection('ops').watchEvents(type, args, () => 0, options))).message;
    expect(await messageOf(mcp, 'alarm', {})).to.include('no event type "alarm". It has: "alert"');
    expect(await messageOf(mcp, 'alert', { team: 7 })).to.include('-32602');
    expect(await messageOf(mcp, 'alert', {}, { from: 7 })).to.include('a cursor as { from }');
    expect(await messageOf(plain, 'alert', {})).to.include('lacks the extension');
    expect(await plain.connection('ops').eventTypes()).to.eql([]);
  });
});

describe('watchEvents, by polling', () => {
  afterEach(cleanUp);

  /** A log of five events, of which a poll gives two. */
  const paged = {
    emitOnly: false,
    match: undefined,
    check: (_, __, cursor) => {
      const ns = [1, 2, 3, 4, 5].slice(Number(cursor), Number(cursor) + 2);
      const events = ns.map((n) => ({ eventId: `e${n}`, data: { n } }));
      return { events, cursor: String(ns.at(-1) ?? cursor), hasMore: ns.length === 2 };
    },
  };

  it('pages through what there is, past a failure, with cursors that skip nothing', async () => {
    let polls = 0;
    const error = { code: -32603, message: 'Busy' };
    const guard = (body, response) =>
      body?.method === 'events/poll' && ++polls === 2 && answer(body, response, { error });
    const { watch, sent, mcp } = await setUp({ ...paged, delivery: { push: false }, guard });
    const watched = watch({ team: 'red' }, { from: '0' });
    await expectValues(watched, [1, 2, 3, 4, 5]);
    expect(watched.values.map(({ cursor }) => cursor)).to.eql(['0', '2', '2', '4', '5']);
    expect(sent('events/poll')[0].headers).to.include({
      'mcp-name': 'alert',
      'mcp-param-team': 'red',
    });
    expect(warningsOf(mcp).join()).to.include('Busy');
  });

  it('takes over where no stream gets through', async () => {
    const guard = (body, response) =>
      body?.method === 'events/stream' && Boolean(response.writeHead(502).end());
    const { watch } = await setUp({ ...paged, guard });
    await expectValues(watch({}, { from: '3' }), [4, 5]);
  });
});

describe('removing a connection', () => {
  afterEach(cleanUp);

  it('completes its watches', async () => {
    const server = alerts();
    const { url } = await host(server.build);
    const connections = new BehaviorSubject({
      ops: { url },
      docs: fakeServer({ resources: { 'x:1': '' } }),
    });
    const mcp = open({ connections });
    let reads = 0;
    const watches = [
      mcp.connection('ops').watchEvents('alert', {}, () => 0),
      mcp.connection('docs').watchResource('x:1', () => reads++),
      createContent(mcp).watchResource('docs+x:1', () => reads++),
    ];
    await until(() => server.watchers && reads === 2);
    connections.next({});
    await Promise.all(watches);
    await until(() => server.watchers === 0);
  });
});
