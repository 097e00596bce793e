import { expect } from 'chai';
import {
  BehaviorSubject,
  distinctUntilChanged,
  filter,
  firstValueFrom,
  lastValueFrom,
  map,
  NEVER,
  scan,
  Subject,
  timer,
} from 'rxjs';
import {
  createAsyncClient,
  createSyncClient,
  filterTools,
  noPrefix,
  type ConnectionMap,
} from 'rxmcp';
import { createMcpStore, initialState, reducer, type McpState, type McpStore } from 'rxmcp/store';
import { fakeServer, textResult, type FakeCallEvent } from 'rxmcp/testing';
import { marbles } from '../support/marbles.js';

const half = { type: 'progress', progress: 1, total: 2 } as const;
const steps = { p: half, r: textResult('done') };

const select = <T>({ state$ }: McpStore, read: (state: McpState) => T) =>
  state$.pipe(map(read), distinctUntilChanged());
const toolNames = ({ tools }: McpState) => tools.map(({ name }) => name).join();

describe('createMcpStore', () => {
  it('shows a server connect, crash and come back', () => {
    marbles(({ cold, expectObservable }) => {
      const web = fakeServer({
        connect: cold('--x'),
        crashes: cold('-----x'),
        reconnect: { initialDelayMs: 2 },
      });
      const mcp = createAsyncClient({ connections: { web } });
      const store = createMcpStore(mcp);
      timer(12).subscribe(() => mcp.close());

      expectObservable(select(store, ({ connections }) => connections.web?.state)).toBe(
        'c-r--x---r--(z|)',
        { c: 'connecting', r: 'ready', x: 'reconnecting', z: 'closed' },
      );
    });
  });

  it('shows a call from its start to its result or its cancellation', () => {
    marbles(({ cold, expectObservable }) => {
      const web = fakeServer({ tools: { work: () => cold('--p-r', steps) } });
      const mcp = createAsyncClient({ connections: { web } });
      const store = createMcpStore(mcp);
      const calls$ = select(store, ({ calls }) => calls.map((call) => call.progress ?? 0).join());

      expectObservable(mcp.callTool('work'), '-^').toBe('-----(r|)', { r: steps.r.result });
      expectObservable(mcp.callTool('work'), '-------^--!').toBe('');
      expectObservable(calls$).toBe('          es-p-e-s-pe', { e: '', s: '0', p: '1' });
    });
  });

  it('gives a first, late subscriber the full state', () => {
    marbles(({ cold, expectObservable }) => {
      const web = fakeServer({
        tools: { work: () => cold('-p', steps) },
        logs: cold('--l', { l: 'hello' }),
      });
      const mcp = createAsyncClient({ connections: { web }, requestTimeoutMs: 50 });
      const { state$ } = createMcpStore(mcp);
      expectObservable(mcp.callTool('work'), '-^-------!').toBe('');

      const definition = { name: 'work', inputSchema: { type: 'object' } };
      expectObservable(state$, '-----^-!').toBe('-----s', {
        s: {
          connections: { web: { state: 'ready', attempt: 0, warnings: [] } },
          tools: [{ name: 'work', connection: 'web', definition }],
          calls: [{ callId: 1, connection: 'web', tool: 'work', progress: 1, total: 2 }],
          logs: [{ id: 1, type: 'log', connection: 'web', level: 'info', data: 'hello' }],
        },
      });
    });
  });

  it('has the present status and tools when it is made late, on the sync facade too', async () => {
    const events = new Subject<FakeCallEvent>();
    const mcp = createSyncClient({
      connections: { web: fakeServer({ tools: { work: () => events } }) },
    });
    await mcp.ready();
    const result = mcp.callTool('work');
    await firstValueFrom(timer(0));

    const store = createMcpStore(mcp);
    expect(store.getSnapshot().connections).to.deep.equal(mcp.status());
    expect(toolNames(store.getSnapshot())).to.equal('work');
    events.next(half);
    expect(store.getSnapshot().calls[0]).to.include({ tool: 'work', progress: 1 });
    events.next(steps.r);
    await result;
    expect(store.getSnapshot().calls).to.deep.equal([]);
    await mcp.close();
  });

  it("shows a view its own tools and calls, and nobody else's", () => {
    marbles(({ cold, expectObservable }) => {
      const web = fakeServer({
        tools: { read: () => NEVER, write: () => NEVER },
        logs: cold('--l'),
      });
      const mcp = createAsyncClient({ connections: { web } });
      const view = mcp.view(filterTools((_connection, { name }) => name === 'read'));
      const summary$ = select(
        createMcpStore(view),
        (state) => `${toolNames(state)}: ${state.calls.length} calls, ${state.logs.length} logs`,
      );

      expectObservable(mcp.callTool('read'), ' -^----!').toBe('');
      expectObservable(view.callTool('read'), '---^-!').toBe('');
      expectObservable(summary$).toBe('        a--b-a', {
        a: 'read: 0 calls, 0 logs',
        b: 'read: 1 calls, 0 logs',
      });
    });
  });

  it('agrees with the reducer over events$ while a live config changes', async () => {
    const server = (tool: string) => fakeServer({ tools: { [tool]: {} } });
    const [a, b] = [server('x'), server('y')];
    const connections = new BehaviorSubject<ConnectionMap>({ a, b });
    const mcp = createAsyncClient({ connections });
    const store = createMcpStore(mcp);
    const reduced = lastValueFrom(mcp.events$.pipe(scan(reducer, initialState)));
    await mcp.ready();

    connections.next({ b, ['__proto__']: server('z') });
    await firstValueFrom(select(store, toolNames).pipe(filter((names) => names === 'y,z')));
    await mcp.close();
    expect(Object.keys(store.getSnapshot().connections)).to.deep.equal(['b', '__proto__']);
    expect(await reduced).to.deep.equal(store.getSnapshot());
  });

  it('outlives a broken catalog, and logs the reason once', async () => {
    const server = () => fakeServer({ tools: { same: {} } });
    const mcp = createAsyncClient({
      connections: { a: server(), b: server() },
      prefixGenerator: noPrefix(),
    });
    const early = createMcpStore(mcp);
    const error = await mcp.ready().catch((error) => error);
    expect(error).to.include({ code: 'duplicate-tool' });
    const late = createMcpStore(mcp);
    await mcp.close();

    for (const { state$ } of [early, late]) {
      const { connections, logs } = await lastValueFrom(state$);
      expect(connections.a).to.include({ state: 'closed' });
      expect(logs.map(({ data }) => data)).to.deep.equal([error.message]);
    }
  });

  it('lets go of the client when it closes, and keeps its last state', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const silent$ = cold<never>('-');
      const mcp = createAsyncClient({ connections: { web: fakeServer({ tools: { work: {} } }) } });
      const store = createMcpStore({ ...mcp, events$: silent$ });
      timer(3).subscribe(store.close);

      expectObservable(select(store, toolNames)).toBe('w--|', { w: 'work' });
      expectSubscriptions(silent$.subscriptions).toBe('^--!');
      expectObservable(select(store, toolNames), '-----^').toBe('-----(w|)', { w: 'work' });
      expectObservable(mcp.callTool('work'), '    -----^').toBe('-----(r|)', {
        r: textResult('work').result,
      });
    });
  });

  it('calls a listener after each change, until it unsubscribes', () => {
    marbles(({ cold, flush }) => {
      const mcp = createAsyncClient({ connections: { web: fakeServer({ logs: cold('-a-b-c') }) } });
      const { subscribe, getSnapshot } = createMcpStore(mcp);
      const seen: unknown[] = [];
      timer(4).subscribe(subscribe(() => seen.push(getSnapshot().logs.at(-1)?.data)));
      flush();
      expect(seen).to.deep.equal(['a', 'b']);
    });
  });
});
