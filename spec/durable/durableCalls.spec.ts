import { expect } from 'chai';
import { concat, concatMap, defer, filter, firstValueFrom, map, NEVER, of, timer } from 'rxjs';
import { askCaller, durableCalls } from '../../src/durable/index.js';
import {
  createAsyncClient,
  createSyncClient,
  interceptCalls,
  localTool,
  mergeSources,
  onElicitation,
  requireApproval,
  withTools,
} from '../../src/index.js';
import { toolSearch } from '../../src/search/index.js';
import { fakeServer, fakeTool, inputRequired, textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, CALL, eventsOf, now, outcome, states } from '../support/virtual.js';
import { brief, buyer, form, replica, story, WORDS, YES } from './support.js';

const run = (calls, name = 't', args = {}) => calls.run(name, args, { id: 'c' });
const later = (frame, make) => timer(frame).pipe(concatMap(make));
const failure = (promise) =>
  promise.then(
    () => expect.fail('no error'),
    (error) => error,
  );

/** The last word on a call, after a frame. */
function endOf(frame, make) {
  const seen = { word: undefined };
  story(later(frame, make)).subscribe((word) => (seen.word = word));
  return seen;
}

describe('a durable call', () => {
  it('runs once, however often its id is run', () => {
    const s = fakeServer({ tools: { t: () => timer(5).pipe(map(() => textResult('t'))) } });
    marbles(({ expectObservable }) => {
      const storage = new Map();
      const [one, two] = [replica(s, storage), replica(s, storage)];
      expectObservable(story(run(one.calls))).toBe('r----(t|)', WORDS);
      expectObservable(story(run(two.calls)), '--^').toBe('--r--(t|)', WORDS);
      expectObservable(story(run(two.calls)), '-------^').toBe('-------(t|)', WORDS);
      expectObservable(story(run(two.calls, 't', { n: 1 })), '-^').toBe('-(z|)', {
        z: '!invalid-arguments',
      });
    });
    expect(s.calls).to.have.length(1);
  });

  it('goes on when nobody watches', () => {
    marbles(({ cold, expectObservable }) => {
      const { calls } = replica(
        fakeServer({ tools: { t: () => cold('-p---(r|)', CALL) } }),
        new Map(),
      );
      expectObservable(story(run(calls)), '^-!').toBe('r', WORDS);
      const progress$ = calls.follow('c').pipe(map(({ progress, state }) => progress ?? state));
      expectObservable(progress$, '---^').toBe('---p-(d|)', { p: { progress: 1 }, d: 'done' });
    });
  });

  it('waits for an approval in no process, and is finished by another', () => {
    const s = fakeServer({ tools: { t: {} } });
    let ends;
    marbles(({ expectObservable }) => {
      const storage = new Map();
      const first = replica(s, storage, { approval: true, idleMs: 10 });
      ends = eventsOf(first.mcp, 'call-end');
      expectObservable(story(later(1, () => run(first.calls)))).toBe('-(ra) 15ms (c|)', WORDS);
      expectObservable(states(first.mcp, 's'), '^ 15ms !').toBe('r 9ms i', {
        r: 'ready',
        i: 'idle',
      });
      at(20, () => first.mcp.close());
      const answer = () => replica(s, storage, { approval: true }).calls.answer('c', '1', true);
      expectObservable(story(later(86_400_000, answer))).toBe('1440m (rt|)', WORDS);
    });
    expect(s.calls).to.have.length(1);
    expect(ends.map((end) => end.outcome)).to.deep.equal(['paused']);
  });

  it('sends an answer with the state of its question, whatever the server would ask now', () => {
    let price = 100;
    const s = fakeServer({ tools: { t: buyer(() => price) } });
    let end;
    marbles(() => {
      const storage = new Map();
      const first = replica(s, storage, { approval: true });
      run(first.calls).subscribe({ error: String });
      at(1, () => first.calls.answer('c', '1', true).subscribe({ error: String }));
      at(2, () => ((price = 900), first.mcp.close()));
      end = endOf(3, () => replica(s, storage, { approval: true }).calls.answer('c', '2', YES));
    });
    expect(end.word).to.equal('bought at 100');
    expect(s.calls.map(({ round }) => round)).to.deep.equal([
      undefined,
      { answers: { sure: YES }, state: '100' },
    ]);
  });

  it('goes on only when all questions of a round are answered, and asks a repeated one again', () => {
    const both = inputRequired({ a: form('Sure?'), b: form('Sure?') }, 'first');
    const script = (_args, _meta, round) =>
      of(!round ? both : round.state === 'first' ? { ...both, state: 'second' } : textResult('t'));
    const s = fakeServer({ tools: { t: script } });
    marbles(({ expectObservable }) => {
      const { calls } = replica(s, new Map());
      const open$ = run(calls).pipe(
        filter(({ state }) => state !== 'running'),
        map(({ questions }) => questions.map(({ id }) => id).join('')),
      );
      for (const id of [1, 2, 3, 4]) at(2 * id, () => calls.answer('c', `${id}`, YES).subscribe());
      expectObservable(open$).toBe('a-b-c-d-(e|)', { a: '12', b: '2', c: '34', d: '4', e: '' });
    });
    expect(s.calls).to.have.length(3);
  });

  it('asks again if the definition has changed since the approval', () => {
    marbles(({ expectObservable }) => {
      const storage = new Map();
      const on = (description) =>
        replica(fakeServer({ tools: { t: { description } } }), storage, { approval: true }).calls;
      expectObservable(story(run(on('Reads.'))), '^-!').toBe('(ra)', WORDS);
      const changed = on('Deletes.');
      expectObservable(story(changed.answer('c', '1', true)), '---^-!').toBe('---(ra)', WORDS);
      expectObservable(story(changed.answer('c', '2', true)), '------^').toBe('------(rt|)', WORDS);
    });
  });

  it('passes the policies again, and reaches the tool that its name stood for', () => {
    const [staging, prod] = [1, 2].map(() => fakeServer({ tools: { t: {}, u: {} } }));
    const ends = [];
    marbles(() => {
      const storage = new Map();
      const on = (connections, ...more) =>
        durableCalls(
          createAsyncClient({ connections, operators: [requireApproval(askCaller), ...more] }),
          { storage, key: 'ada' },
        );
      for (const id of ['t', 'u']) on({ staging, prod }).run(id, {}, { id }).subscribe();
      ends.push(endOf(1, () => on({ prod, staging }).answer('t', '1', true)));
      ends.push(
        endOf(1, () =>
          on(
            { staging },
            requireApproval(() => false),
          ).answer('u', '1', true),
        ),
      );
    });
    expect(ends.map(({ word }) => word)).to.deep.equal(['t', 'denied/no']);
    expect([staging.calls.length, prod.calls.length]).to.deep.equal([1, 0]);
  });

  it('keeps an answer while its server is down, and goes on when it is joined again', () => {
    const s = fakeServer({ tools: { t: {} } });
    marbles(({ cold, expectObservable }) => {
      const storage = new Map();
      const on = (server) => replica(server, storage, { approval: true, reconnect: false }).calls;
      expectObservable(story(run(on(s))), '^!').toBe('(ra)', WORDS);
      const down = on(fakeServer({ connect: cold('#') }));
      expectObservable(story(down.answer('c', '1', true)), '--^').toBe('--(rz|)', {
        ...WORDS,
        z: '!unknown-tool',
      });
      expectObservable(story(on(s).follow('c')), '--------^').toBe('--------(rt|)', WORDS);
    });
    expect(s.calls).to.have.length(1);
  });

  it('is interrupted, and never sent again, if its process closes or dies during a request', () => {
    for (const dies of [false, true]) {
      const s = fakeServer({ tools: { t: () => NEVER } });
      let end;
      marbles(() => {
        let storage = new Map();
        const first = replica(s, storage);
        run(first.calls).subscribe({ error: String });
        at(1, () => (dies ? (storage = new Map(storage)) : first.mcp.close()));
        end = endOf(2, () => run(replica(s, storage).calls));
      });
      expect([end.word, s.calls.length]).to.deep.equal(['interrupted/maybe', 1]);
    }
  });

  it('treats a local tool, and one written by hand, in the same way', () => {
    for (const make of [(run) => localTool({ name: 't', run }), (run) => fakeTool('t', run)]) {
      let runs = 0;
      let end;
      marbles(() => {
        let storage = new Map();
        const operators = [withTools(make(() => (runs++, NEVER))), requireApproval(askCaller)];
        const on = () => replica(fakeServer(), storage, { operators }).calls;
        run(on()).subscribe();
        at(1, () => on().answer('c', '1', true).subscribe());
        at(2, () => (storage = new Map(storage)));
        end = endOf(3, () => on().follow('c'));
      });
      expect([end.word, runs]).to.deep.equal(['interrupted/maybe', 1]);
    }
  });

  it('leaves its task running at a close, past maxCallMs, for whoever joins it', () => {
    const hour = () => concat(of(CALL.p), timer(3_600_000).pipe(map(() => textResult('t'))));
    const s = fakeServer({ tools: { t: { task: true, run: hour } } });
    marbles(({ expectObservable }) => {
      const storage = new Map();
      const first = replica(s, storage);
      expectObservable(story(run(first.calls))).toBe('r----(c|)', WORDS);
      at(5, () => first.mcp.close());
      const joined$ = later(10, () => replica(s, storage).calls.follow('c'));
      expectObservable(story(joined$)).toBe('10ms r 3599989ms (t|)', WORDS);
    });
    expect(s.calls.map(({ cancelled }) => cancelled)).to.deep.equal([false]);
  });

  it("pauses for a task's question", () => {
    const s = fakeServer({ tools: { t: { task: true, run: buyer(() => 7) } } });
    let end;
    marbles(({ expectObservable }) => {
      const storage = new Map();
      expectObservable(story(run(replica(s, storage).calls)), '^!').toBe('(re)', WORDS);
      end = endOf(2, () => replica(s, storage).calls.answer('c', '1', YES));
    });
    expect(end.word).to.equal('bought at 7');
  });

  it('is cancelled wherever it stands, also at its server', () => {
    const cases = [
      [{ run: () => NEVER }, { approval: true }, false, 'aborted/no', []],
      [{ run: () => NEVER }, {}, false, 'aborted/maybe', [true]],
      [{ run: () => NEVER, task: true }, {}, false, 'aborted/maybe', [true]],
      [{ run: () => NEVER, task: true }, {}, true, 'aborted/maybe', [true]],
    ];
    for (const [t, options, closes, word, cancelled] of cases) {
      const s = fakeServer({ tools: { t } });
      let end;
      marbles(() => {
        const storage = new Map();
        const first = replica(s, storage, options);
        run(first.calls).subscribe({ error: String });
        if (closes) at(1, () => first.mcp.close());
        end = endOf(2, () => replica(s, storage, options).calls.cancel('c'));
      });
      expect([end.word, s.calls.map((call) => call.cancelled)]).to.deep.equal([word, cancelled]);
    }
  });

  it('does not go on under another sign-in, and has an approval given anew', () => {
    const s = fakeServer({ signIn: true, tools: { t: buyer(() => 1), u: {} } });
    const ends = [];
    marbles(() => {
      const storage = new Map();
      const { mcp, calls } = replica(s, storage);
      const approved = durableCalls(mcp.view(requireApproval(askCaller)), { storage, key: 'ada' });
      at(1, () => mcp.connection('s').finishAuth('work'));
      at(2, () => [run(calls), approved.run('u', {}, { id: 'u' })].map((each) => each.subscribe()));
      at(3, () => mcp.connection('s').signOut());
      at(4, () => mcp.connection('s').finishAuth('home'));
      ends.push(
        endOf(5, () => calls.answer('c', '1', YES)),
        endOf(5, () => approved.answer('u', '1', true)),
      );
    });
    expect(ends.map(({ word }) => word)).to.deep.equal(['unauthorized/maybe', 'approval']);
    expect(s.calls).to.have.length(1);
  });

  it('stores no exchange, and goes on only where the context option gives one', () => {
    const seen = [];
    const spy = interceptCalls((call, next) => (seen.push(call.options.context), next()));
    const operators = [spy, requireApproval(askCaller)];
    const storage = new Map();
    marbles(({ expectObservable }) => {
      const on = (context) =>
        replica(fakeServer({ tools: { t: {} } }), storage, { operators, context }).calls;
      const started$ = on().run('t', {}, { id: 'c', context: { user: 1, exchange: 'hush' } });
      expectObservable(story(started$), '^!').toBe('(ra)', WORDS);
      expectObservable(story(on().answer('c', '1', true)), '--^').toBe('--r 999ms (z|)', {
        ...WORDS,
        z: '!config',
      });
      at(1500, () => expect([...storage.values()].join()).not.to.include('hush'));
      expectObservable(story(on({ exchange: 'new' }).follow('c')), '2s ^').toBe('2s (rt|)', WORDS);
    });
    expect(seen).to.deep.equal([{ user: 1, exchange: 'new' }]);
  });

  it('works through merged sources and a search, and shows what is to be approved', () => {
    let question, end;
    marbles(() => {
      const mine = replica(fakeServer({ tools: { t: {} } }), new Map(), { approval: true }).mcp;
      const source = toolSearch(mergeSources(createAsyncClient(), mine));
      const calls = durableCalls(source, { storage: new Map(), key: 'ada' });
      run(calls, 'call_tool', { name: 't', arguments: '{"n":1}' }).subscribe(
        ({ questions }) => (question ??= questions[0]),
      );
      end = endOf(1, () => calls.answer('c', '1', true));
    });
    expect(question).to.deep.equal({
      id: '1',
      type: 'approval',
      params: { tool: 't', args: { n: 1 } },
    });
    expect(end.word).to.equal('t');
  });
});

describe("a legacy server's question", () => {
  const asking = (s, ask = (question$) => question$) =>
    ask(defer(() => s().elicit(form('Sure?')))).pipe(map(({ action }) => textResult(action)));

  it('is answered from any replica while its process lives', () => {
    const s = fakeServer({ tools: { t: () => asking(() => s) } });
    marbles(({ expectObservable }) => {
      const storage = new Map();
      const other = replica(fakeServer(), storage).calls;
      expectObservable(story(run(replica(s, storage).calls)), '^!').toBe('(re)', WORDS);
      const answered$ = later(3_600_000, () => other.answer('c', '1', YES));
      expectObservable(story(answered$)).toBe('60m (ry|)', { ...WORDS, y: 'accept' });
    });
  });

  it('goes to a call that it does not name only if the session has had one key', () => {
    for (const [otherKey, expected] of [
      ['ada', 'elicitation'],
      ['bob', 'decline'],
    ]) {
      const unnamed = () =>
        asking(
          () => s,
          (question$) => later(1, () => question$),
        );
      const s = fakeServer({ tools: { t: unnamed, u: {} } });
      let end, warnings;
      marbles(() => {
        const storage = new Map();
        const { mcp, calls } = replica(s, storage);
        warnings = eventsOf(mcp, 'warning');
        durableCalls(mcp, { storage, key: otherKey }).run('u').subscribe();
        end = endOf(1, () => run(calls));
      });
      expect([end.word, warnings.length]).to.deep.equal([expected, Number(otherKey === 'bob')]);
    }
  });
});

describe('askCaller', () => {
  it('declines outside a durable call', () => {
    marbles(() => {
      const s = fakeServer({
        tools: {
          t: (_args, _meta, round) =>
            of(round ? textResult(round.answers.q.action) : inputRequired({ q: form('?') })),
        },
      });
      const { mcp } = replica(s, new Map());
      expect(now(outcome(mcp.callTool('t')))).to.equal('decline');
      expect(now(outcome(mcp.view(requireApproval(askCaller)).callTool('t')))).to.equal('!denied');
    });
  });
});

describe('durable calls on the sync facade', () => {
  function open(storage = new Map(), key = 'ada', tools = { t: buyer(() => 5), plain: {} }) {
    const s = fakeServer({ tools });
    const mcp = createSyncClient({ connections: { s }, handlers: [onElicitation(askCaller)] });
    return { s, storage, calls: durableCalls(mcp, { storage, key }) };
  }

  it('show a call without its state at the server', async () => {
    const { calls } = open();
    const { startedAt, updatedAt, ...call } = await run(calls, 't', { n: 1 });
    expect(updatedAt).to.be.within(startedAt, Date.now());
    expect(call).to.deep.equal({
      id: 'c',
      tool: 't',
      connection: 's',
      args: { n: 1 },
      state: 'waiting',
      questions: [{ id: '1', type: 'elicitation', params: form('Buy at 5?') }],
    });
  });

  it('refuse an answer that does not fit, and take no second one', async () => {
    const { calls, s } = await open();
    await run(calls);
    const wrong = [
      true,
      undefined,
      { action: 'yes' },
      { action: 'accept' },
      { action: 'accept', content: { sure: 1 } },
    ];
    for (const value of wrong)
      expect((await failure(calls.answer('c', '1', value))).code).to.equal('invalid-arguments');
    expect((await failure(calls.answer('c', '2', YES))).code).to.equal('invalid-arguments');
    const both = [YES, { action: 'decline' }].map((value) => calls.answer('c', '1', value));
    expect((await Promise.all(both)).map(brief)).to.deep.equal(['bought at 5', 'bought at 5']);
    expect(s.calls.map(({ round }) => round?.answers.sure)).to.deep.equal([undefined, YES]);
  });

  it("keep one key's calls from another", async () => {
    const { calls, storage } = open();
    await run(calls);
    const bobs = open(storage, 'bob').calls;
    for (const attempt of [bobs.follow('c'), bobs.answer('c', '1', YES), bobs.cancel('c')])
      expect((await failure(attempt)).code).to.equal('unknown-call');
    expect(await bobs.list()).to.deep.equal([]);
  });

  it('keep the digits of large integers', async () => {
    const id = 1234567890123456789n;
    const echo = (args) => of({ type: 'result', result: { content: [], structuredContent: args } });
    const { calls, storage } = open(new Map(), 'ada', { t: echo });
    await run(calls, 't', { id });
    const { args, result } = await run(open(new Map(storage)).calls, 't', { id });
    expect([args, result.structuredContent]).to.deep.equal([{ id }, { id }]);
  });

  it('do not take a rounded number for an exact integer once it has been stored', async () => {
    const inputSchema = { type: 'object', properties: { id: { type: 'integer' } } };
    const s = fakeServer({ tools: { t: { inputSchema } } });
    const { calls } = replica(s, new Map(), { approval: true });
    const args = { id: JSON.parse('1234567890123456789'), exact: 2n ** 63n, text: '1'.repeat(19) };
    const call = await firstValueFrom(
      calls.run('t', args).pipe(filter(({ questions }) => questions[0])),
    );
    const ended = await firstValueFrom(
      calls.answer(call.id, '1', true).pipe(filter(({ error }) => error)),
    );
    expect(ended.args).to.deep.equal(args);
    expect(ended.error).to.include({ code: 'invalid-arguments', ran: 'no' });
    expect(s.calls).to.deep.equal([]);
  });

  it('refuse what cannot be stored, before anything runs', async () => {
    const { calls, storage } = open();
    const refused = [
      [calls.run('plain', { n: NaN }), 'invalid-arguments'],
      [calls.run('plain', {}, { id: '' }), 'invalid-arguments'],
      [calls.run('plain', {}, { context: { seen: new Set() } }), 'invalid-arguments'],
      [calls.run('plain', { text: 'x'.repeat(2 ** 23) }), 'too-large'],
    ];
    const codes = await Promise.all(refused.map(([attempt]) => failure(attempt)));
    expect(codes.map(({ code }) => code)).to.deep.equal(refused.map(([, code]) => code));
    expect(storage.size).to.equal(0);
  });

  it('say that a tool has run whose result is too large to store', async () => {
    const { calls } = open(new Map(), 'ada', { t: () => of(textResult('x'.repeat(2 ** 23))) });
    expect(brief(await run(calls))).to.equal('too-large/yes');
  });

  it('need a source, a key and a storage with a lock', async () => {
    const mcp = createSyncClient();
    const lockless = { get: String, set: String, delete: String };
    expect(() => durableCalls(mcp, { storage: lockless, key: 'k' })).to.throw('singleProcess');
    expect(() => durableCalls(mcp, { storage: new Map(), key: '' })).to.throw('needs a key');
    expect(() => durableCalls(mcp, { storage: new Map(), key: 'k', keep: 1 })).to.throw('keepMs');
    expect(() => durableCalls({}, { storage: new Map(), key: 'k' })).to.throw('client or a view');
    expect(
      await firstValueFrom(durableCalls(mcp, { storage: new Map(), key: 'k' }).async.list$),
    ).to.deep.equal([]);
  });
});
