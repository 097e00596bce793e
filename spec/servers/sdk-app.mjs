// The tools and the resource of the SDK-built server, independent of transport and SDK line.
import { setTimeout as delay } from 'node:timers/promises';
import { lines } from './sdk-lines.mjs';

const URI = 'test://counter';
const CAPABILITIES = {
  tools: { listChanged: true },
  resources: { subscribe: true, listChanged: true },
  logging: {},
};
const SUM = { type: 'object', properties: { sum: { type: 'number' } }, required: ['sum'] };
const text = (value) => ({
  content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
});

/** One life of a server. `note` gets an entry for all that it is asked to do, before it does it. */
export async function createApp({ sdk, era = 'legacy', name = 'sdk', note }) {
  const line = await lines[sdk]();
  const instances = new Set();
  const subscribed = new WeakSet();
  const held = new Set();
  let counter = 0;

  const ignore = () => {};
  const toolsChanged = async (call) => {
    app.notify?.toolsChanged();
    // A stateless legacy server has no stream but that of the call.
    if (app.stateless) await call.notify({ method: 'notifications/tools/list_changed' });
    else for (const server of instances) await server.sendToolListChanged().catch(ignore);
  };
  const report = ({ notify, progressToken }, progress, total) =>
    notify({ method: 'notifications/progress', params: { progressToken, progress, total } });
  const echo = (args, { tool }) => text({ server: name, tool, arguments: args });

  const tools = new Map(
    Object.entries({
      echo,
      async progress({ steps = 3, delayMs = 0, id }, call) {
        for (let step = 1; step <= steps; step++) {
          await report(call, step, steps);
          if (delayMs) await delay(delayMs, null, { signal: call.signal });
        }
        return echo({ steps, id }, call);
      },
      async hold(args, call) {
        const released = new Promise((resolve) => held.add(resolve));
        call.signal.addEventListener('abort', () => note({ type: 'cancelled', id: args.id }));
        await report(call, 0);
        if (args.closeStream) call.closeStream();
        await released;
        return echo(args, call);
      },
      release() {
        for (const resolve of held) resolve();
        held.clear();
        return text('ok');
      },
      block({ ms }) {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
        return text('done');
      },
      big: ({ bytes, of = 'x' }) => text(of.repeat(bytes / Buffer.byteLength(of))),
      sum: ({ a, b }) => ({ ...text(a + b), structuredContent: { sum: a + b } }),
      fail: () => ({ ...text('failed on purpose'), isError: true }),
      reject({ message }) {
        throw Object.assign(new Error(message), { code: -32602, data: { message } });
      },
      async add_tools({ names }, call) {
        for (const added of names) {
          tools.set(added, echo);
          await toolsChanged(call);
        }
        return text('ok');
      },
      async log({ levels, data }, call) {
        for (const level of levels) await call.log(level, data ?? level);
        return text('ok');
      },
      async bump() {
        counter++;
        app.notify?.resourceUpdated(URI);
        for (const server of instances) {
          if (era === 'legacy' && !subscribed.has(server)) continue;
          await server.sendResourceUpdated({ uri: URI }).catch(ignore);
        }
        return text('ok');
      },
    }),
  );

  const handlers = (server) => ({
    'tools/list'() {
      note({ type: 'list' });
      const define = (tool) => ({
        name: tool,
        inputSchema: { type: 'object' },
        ...(tool === 'sum' && { outputSchema: SUM }),
      });
      return { tools: [...tools.keys()].map(define) };
    },
    'tools/call'({ name: tool, arguments: args = {}, _meta }, call) {
      note({ type: 'call', tool, id: args.id });
      return tools.get(tool)(args, { ...call, tool, progressToken: _meta?.progressToken });
    },
    'resources/list': () => ({ resources: [{ uri: URI, name: 'counter' }] }),
    'resources/read': () => ({ contents: [{ uri: URI, text: String(counter) }] }),
    'resources/subscribe': () => (subscribed.add(server), {}),
    'resources/unsubscribe': () => (subscribed.delete(server), {}),
  });

  const app = {
    line,
    /** An SDK server for one session, or for one request where there are no sessions. */
    instance() {
      const server = new line.Server({ name, version: '1.0.0' }, { capabilities: CAPABILITIES });
      for (const [method, handler] of Object.entries(handlers(server))) {
        line.handle(server, method, handler);
      }
      if (!app.notify) instances.add(server);
      server.onclose = () => instances.delete(server);
      return server;
    },
    /** Serves one lasting transport, such as stdio or a socket. */
    async serve(transport) {
      if (era === 'legacy') return app.instance().connect(transport);
      const { serveStdio } = await import('@modelcontextprotocol/server/stdio');
      serveStdio(app.instance, { transport, legacy: era === 'modern' ? 'reject' : 'serve' });
    },
    close: () => Promise.all([...instances].map((server) => server.close())),
  };
  note({ type: 'start', pid: process.pid });
  return app;
}
