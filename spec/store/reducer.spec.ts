import { freeze } from '@reduxjs/toolkit';
import { expect } from 'chai';
import fc from 'fast-check';
import type { ConnectionState, McpEvent } from 'rxmcp';
import { initialState, reducer } from 'rxmcp/store';

const status = (connection: string, state: ConnectionState = 'ready'): McpEvent => ({
  type: 'status',
  connection,
  status: { state, attempt: 0, warnings: [] },
});
const tools = (connection: string, ...names: string[]): McpEvent => ({
  type: 'tools',
  connection,
  tools: names.map((name) => ({ name, definition: { name, inputSchema: { type: 'object' } } })),
});
const call = (callId: number, connection = 'a') => ({ callId, connection, tool: 't' });
const start = (id: number, on?: string): McpEvent => ({ type: 'call-start', ...call(id, on) });
const end = (id: number): McpEvent => ({ type: 'call-end', ...call(id), outcome: 'result' });
const progress = (id: number, value: number, more = {}): McpEvent => ({
  type: 'progress',
  ...call(id),
  progress: value,
  progressToken: 1,
  ...more,
});
const log = (data: unknown): McpEvent => ({ type: 'log', connection: 'a', level: 'error', data });
const removed = (connection: string): McpEvent => ({ type: 'connection-removed', connection });

const fold = (...events: McpEvent[]) => events.reduce(reducer, initialState);
const names = (...events: McpEvent[]) => fold(...events).tools.map(({ name }) => name);

describe('reducer', () => {
  it('starts from the initial state', () => {
    expect(reducer(undefined, { type: '@@init' })).to.equal(initialState);
    expect(initialState).to.deep.equal({ connections: {}, tools: [], calls: [], logs: [] });
  });

  it("keeps each connection's latest status in its place", () => {
    const { connections } = fold(status('b', 'connecting'), status('a', 'failed'), status('b'));
    expect(Object.entries(connections).map(([name, { state }]) => [name, state])).to.deep.equal([
      ['b', 'ready'],
      ['a', 'failed'],
    ]);
  });

  it('lists tools in the order of the connections, local ones last', () => {
    const arrivals = [tools('local', 'l'), tools('b', 'b2', 'b1'), tools('a', 'a1')];
    expect(names(status('a'), status('b'), ...arrivals)).to.deep.equal(['a1', 'b2', 'b1', 'l']);
  });

  it("replaces one connection's share, and keeps the entries that did not change", () => {
    const before = fold(status('a'), status('b'), tools('a', 'x', 'y'), tools('b', 'z'));
    const after = reducer(before, tools('a', 'y', 'w'));
    expect(after.tools.map(({ name }) => name)).to.deep.equal(['y', 'w', 'z']);
    expect(after.tools[0]).to.equal(before.tools[1]);
    expect(after.tools[2]).to.equal(before.tools[2]);
  });

  it('takes a changed definition under an old name', () => {
    const definition = { name: 'x', description: 'new', inputSchema: { type: 'object' as const } };
    const change: McpEvent = { type: 'tools', connection: 'a', tools: [{ name: 'x', definition }] };
    expect(fold(tools('a', 'x'), change).tools).to.deep.equal([
      { name: 'x', connection: 'a', definition },
    ]);
  });

  it('forgets a removed connection and its tools, but not its logs', () => {
    const state = fold(status('a'), status('b'), tools('a', 'x'), log('bye'), removed('a'));
    expect(state.connections).to.have.all.keys('b');
    expect(state.tools).to.deep.equal([]);
    expect(state.logs).to.have.length(1);
  });

  it('holds each call from its start to its end, with its latest progress', () => {
    const running = fold(start(1), start(2), progress(1, 1, { message: 'm' }));
    expect(running.calls).to.deep.equal([{ ...call(1), progress: 1, message: 'm' }, call(2)]);
    const later = reducer(running, progress(1, 2, { total: 4 }));
    expect(later.calls[0]).to.deep.equal({ ...call(1), progress: 2, total: 4 });
    expect(later.calls[1]).to.equal(running.calls[1]);
    expect(reducer(later, end(1)).calls).to.deep.equal([call(2)]);
  });

  it('picks up a call whose start it missed', () => {
    expect(fold(progress(7, 3)).calls).to.deep.equal([{ ...call(7), progress: 3 }]);
    expect(fold(end(7))).to.equal(initialState);
  });

  it('logs messages, stderr and warnings in one form', () => {
    const { logs } = fold(
      { type: 'log', connection: 'a', level: 'debug', logger: 'db', data: { rows: 1 } },
      { type: 'stderr', connection: 'a', text: 'starting' },
      { type: 'warning', connection: '*', message: 'odd' },
    );
    expect(logs).to.deep.equal([
      { id: 1, type: 'log', connection: 'a', level: 'debug', logger: 'db', data: { rows: 1 } },
      { id: 2, type: 'stderr', connection: 'a', level: 'info', data: 'starting' },
      { id: 3, type: 'warning', connection: '*', level: 'warning', data: 'odd' },
    ]);
  });

  it('does not log a warning twice in a row', () => {
    const warning = (connection: string): McpEvent => ({
      type: 'warning',
      connection,
      message: 'odd',
    });
    const { logs } = fold(warning('a'), warning('a'), warning('b'), log('odd'), log('odd'));
    expect(logs.map(({ connection }) => connection)).to.deep.equal(['a', 'b', 'a', 'a']);
  });

  it('keeps the latest 200 log entries', () => {
    const { logs } = fold(...Array.from({ length: 450 }, (_, at) => log(at + 1)));
    expect(logs).to.have.length(200);
    expect(logs[0]).to.include({ id: 251, data: 251 });
    expect(logs.at(-1)).to.include({ id: 450, data: 450 });
  });

  it('ignores foreign actions, even under its own type names', () => {
    const state = fold(status('a'), tools('a', 'x'), start(1));
    const foreign = [
      { type: 'todos/add', connection: 'a' },
      { type: 'constructor', connection: 'a' },
      { type: 'log', payload: 'mine', level: 'info' },
      { type: 'status', status: 'busy' },
      { type: 'tools', connection: 'a' },
      { type: 'progress', connection: 'a', progress: 1 },
    ];
    for (const action of foreign) expect(reducer(state, action)).to.equal(state);
  });

  for (const name of ['__proto__', 'constructor', 'toString']) {
    it(`treats ${name} as an ordinary name`, () => {
      expect(fold(removed(name))).to.equal(initialState);
      const state = fold(status(name), status('a'), tools(name, name), removed('a'));
      expect(Object.keys(state.connections)).to.deep.equal([name]);
      expect(Object.getPrototypeOf(state.connections)).to.equal(Object.prototype);
      expect(state.tools[0]).to.include({ name, connection: name });
      expect(reducer(state, removed(name))).to.deep.equal(initialState);
    });
  }

  describe('for any events', () => {
    const connection = fc.constantFrom('a', 'b', '__proto__');
    const id = fc.nat(3);
    const repeatable = fc.oneof(
      fc
        .tuple(connection, fc.constantFrom<ConnectionState>('ready', 'failed'))
        .map((args) => status(...args)),
      fc
        .tuple(connection, fc.subarray(['x', 'y']))
        .map(([name, own]) => tools(name, ...own.map((tool) => name + tool))),
      connection.map(removed),
      id.map(start),
      id.map(end),
      fc.tuple(id, fc.nat(9)).map((args) => progress(...args, { total: undefined })),
    );
    const event = fc.oneof(repeatable, fc.string().map(log));
    const state = fc.array(event, { size: 'medium' }).map((events) => fold(...events));
    const seeded = { seed: 7, numRuns: 150 };

    it('changes neither argument, and gives plain JSON', () => {
      fc.assert(
        fc.property(state, event, (before, event) => {
          const after = reducer(freeze(before, true), freeze(event, true));
          expect(JSON.parse(JSON.stringify(after))).to.deep.equal(after);
        }),
        seeded,
      );
    });

    it('keeps the identity of every part that did not change', () => {
      fc.assert(
        fc.property(state, event, (before, event) => {
          const after = reducer(before, event);
          for (const part of ['connections', 'tools', 'calls', 'logs'] as const) {
            const same = JSON.stringify(after[part]) === JSON.stringify(before[part]);
            expect(after[part] === before[part]).to.equal(same);
          }
        }),
        seeded,
      );
    });

    it('gives the very same state for a copy of the last event', () => {
      fc.assert(
        fc.property(state, repeatable, (before, event) => {
          const once = reducer(before, event);
          expect(reducer(once, structuredClone(event))).to.equal(once);
        }),
        seeded,
      );
    });
  });
});
