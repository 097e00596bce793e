import { expect } from 'chai';
import fc from 'fast-check';
import {
  BehaviorSubject,
  concat,
  defer,
  finalize,
  map,
  NEVER,
  of,
  takeUntil,
  tap,
  throwError,
  timer,
  concatMap,
} from 'rxjs';
import { createAsyncClient, McpClientError, resultText } from '../../src/index.js';
import { fakeServer, textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, CALL, eventsOf } from '../support/virtual.js';

const SERVERS = ['a', 'b', 'c'];
const frame = fc.nat(400);
const server = fc.constantFrom(...SERVERS);
const action = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      type: fc.constant('call'),
      frame,
      name: fc.constantFrom('x', 'y', 'alt_1_x', 'alt_2_x', 'alt_1_y'),
      ms: fc.nat(60),
      patience: fc.option(fc.nat(40), { freq: 2 }),
    }),
  },
  {
    weight: 1,
    arbitrary: fc.record({
      type: fc.constant('list'),
      frame,
      server,
      tools: fc.subarray(['x', 'y']),
    }),
  },
  {
    weight: 2,
    arbitrary: fc.record({ type: fc.constantFrom('crash', 'reconnect', 'toggle'), frame, server }),
  },
);
/** Each attempt to connect takes this long; a negative one fails. */
const handshakes = fc.array(fc.integer({ min: -15, max: 50 }), { minLength: 1 });

function play(actions, connects, closeAt) {
  const record = { subscribed: 0, ends: new Map(), runs: new Map(), owners: new Map(), faults: [] };
  const counted = (source$) =>
    defer(() => (record.subscribed++, source$.pipe(finalize(() => record.subscribed--))));
  const count = (map, id) => map.set(id, (map.get(id) ?? 0) + 1);

  const toolsOf = (names) =>
    Object.fromEntries(
      names.map((name) => [
        name,
        ({ id, ms }) => (
          count(record.runs, id),
          counted(concat(of(CALL.p), timer(ms).pipe(map(() => textResult(`${id}`))), NEVER))
        ),
      ]),
    );
  const connect = (attempt) => {
    const ms = connects[attempt % connects.length];
    return counted(
      timer(Math.abs(ms)).pipe(
        concatMap(() => (ms < 0 ? throwError(() => new Error('refused')) : of(0))),
      ),
    );
  };
  const lists = Object.fromEntries(
    SERVERS.map((name) => [name, new BehaviorSubject(toolsOf(['x', 'y']))]),
  );
  const fakes = Object.fromEntries(
    SERVERS.map((name) => [name, fakeServer({ tools: counted(lists[name]), connect })]),
  );
  const connections = new BehaviorSubject(fakes);
  const mcp = createAsyncClient({
    connections: counted(connections),
    requestTimeoutMs: 45,
    startupWaitMs: 30,
    reconnect: { initialDelayMs: 3 },
  });

  [record.starts, record.callEnds] = [eventsOf(mcp, 'call-start'), eventsOf(mcp, 'call-end')];
  counted(mcp.status$).subscribe();
  counted(mcp.tools$).subscribe((tools) => {
    for (const { name, connection, definition } of tools) {
      const owner = `${connection.name}/${definition.name}`;
      if ((record.owners.get(name) ?? owner) !== owner) record.faults.push(`${name} moved`);
      record.owners.set(name, owner);
    }
  });

  const perform = {
    crash: ({ server }) => fakes[server].crash(),
    reconnect: ({ server }) => mcp.connection(server).reconnect(),
    list: ({ server, tools }) => lists[server].next(toolsOf(tools)),
    toggle: ({ server }) => {
      const { [server]: present, ...others } = connections.value;
      connections.next(present ? others : { ...others, [server]: fakes[server] });
    },
    call: ({ name, ms, patience }, id) => {
      const end = () => count(record.ends, id);
      counted(mcp.callTool(name, { id, ms }))
        .pipe(tap({ unsubscribe: end }), takeUntil(patience === null ? NEVER : timer(patience)))
        .subscribe({
          next: (result) =>
            resultText(result) === `${id}`
              ? end()
              : record.faults.push(`${id} got another's answer`),
          error: (error) => (error instanceof McpClientError ? end() : record.faults.push(error)),
        });
    },
  };
  actions.forEach((each, id) => at(each.frame, () => perform[each.type](each, id)));
  at(closeAt, () => {
    mcp.close();
    if (record.subscribed !== 0)
      record.faults.push(`${record.subscribed} subscriptions outlived close()`);
  });
  return record;
}

describe('the client, under random faults in virtual time', () => {
  it('ends each call once, runs none twice, moves no name, and holds nothing after close()', () => {
    let answered = 0;
    fc.assert(
      fc.property(
        fc.array(action, { maxLength: 60, size: 'max' }),
        handshakes,
        fc.integer({ min: 200, max: 500 }),
        (actions, connects, closeAt) => {
          let record;
          marbles(() => void (record = play(actions, connects, closeAt)));
          expect(record.faults).to.deep.equal([]);
          expect(record.subscribed).to.equal(0);
          actions.forEach(({ type }, id) => {
            if (type === 'call') expect(record.ends.get(id), `ends of call ${id}`).to.equal(1);
            expect(record.runs.get(id) ?? 0, `runs of call ${id}`).to.be.at.most(1);
          });
          const ids = (events) => events.map(({ callId }) => callId).sort();
          expect(ids(record.callEnds)).to.deep.equal(ids(record.starts));
          answered += record.callEnds.filter(({ outcome }) => outcome === 'result').length;
        },
      ),
      { seed: 3, numRuns: 200 },
    );
    expect(answered).to.be.above(200);
  });
});
