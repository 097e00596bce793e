import { expect } from 'chai';
import {
  BehaviorSubject,
  catchError,
  concatMap,
  config,
  EMPTY,
  finalize,
  map,
  NEVER,
  of,
} from 'rxjs';
import { throwError, timer } from 'rxjs';
import { createChatClient } from '../../src/chat/index.js';
import {
  createAsyncClient,
  createSyncClient,
  dropSecrets,
  interceptCalls,
  localTool,
  onElicitation,
  requireApproval,
  withTools,
} from '../../src/index.js';
import { fakeServer, inputRequired, scriptedModel, textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, names, now, outcome, states } from '../support/virtual.js';

const QUESTION = { message: '?', requestedSchema: { type: 'object', properties: {} } };
const asks = (_args, _meta, round) => of(round ? textResult('t') : inputRequired({ q: QUESTION }));
const structured = () => of({ type: 'result', result: { content: [], structuredContent: {} } });
const BROKEN = { outputSchema: { type: 'object', required: ['id'] }, run: structured };
const clientOf = (t, options = {}, more = {}) =>
  createAsyncClient({ connections: { s: fakeServer({ tools: { t }, ...more }) }, ...options });

describe('whether a failed call ran', () => {
  const failsAfter = interceptCalls((_, next) =>
    next().pipe(concatMap(() => throwError(() => new Error('late')))),
  );
  const local = withTools(localTool({ name: 'l', run: () => NEVER }));
  for (const [what, make, ran, name = 't', args = {}] of [
    ['an unknown name', () => clientOf({}), 'no', 'u'],
    ['a refusal', () => clientOf({}, { operators: [requireApproval(() => false)] }), 'no'],
    ['wrong arguments', () => clientOf({}), 'no', 't', { n: NaN }],
    [
      'a server that stays away',
      () => clientOf({}, { reconnect: { initialDelayMs: 99 } }, { crashes: timer(0) }),
      'no',
    ],
    ['a timeout', () => clientOf(() => NEVER), 'maybe'],
    ['a lost link', () => clientOf(() => EMPTY), 'maybe'],
    ["the server's error", () => clientOf(() => throwError(() => new Error('no'))), 'maybe'],
    ['a local timeout', () => clientOf({}, { operators: [local] }), 'maybe', 'l'],
    ['a result that breaks its schema', () => clientOf(BROKEN), 'yes'],
    [
      "an interceptor's error after the result",
      () => clientOf({}, { operators: [failsAfter] }),
      'yes',
    ],
  ])
    it(`is "${ran}" for ${what}, on the error and in calls$`, () => {
      let error, record;
      marbles(() => {
        const mcp = make();
        mcp.calls$.subscribe((ended) => (record = ended));
        at(1, () =>
          mcp
            .callTool(name, args, { timeoutMs: 5 })
            .subscribe({ error: (failure) => (error = failure) }),
        );
      });
      expect(error.ran).to.equal(ran);
      expect(record).to.include({ ran, message: error.message });
    });

  it('is told to a model', async () => {
    const tools = createSyncClient({
      connections: { s: fakeServer({ tools: { paid: BROKEN, slow: () => NEVER, refused: {} } }) },
      operators: [requireApproval(({ tool }) => tool.name !== 'refused')],
      requestTimeoutMs: 20,
    });
    const model = scriptedModel([['paid', 'slow', 'refused'].map((tool) => ({ tool })), 'ok']);
    await createChatClient({ model, tools }).call('Go.');
    const [paid, slow, refused] = model.requests[1].messages
      .slice(-3)
      .map(({ content }) => content);
    expect(paid).to.include('The tool has run');
    expect(slow).to.include('The tool may have run');
    expect(refused).to.include('was not called').and.not.to.include('may have');
  });

  it('is in the messages of a chat that ends during an approval', async () => {
    const tools = clientOf({}, { operators: [requireApproval(() => NEVER)] });
    const abort = new AbortController();
    const chat = createChatClient({ model: scriptedModel([{ tool: 't' }]), tools });
    const failed = chat.call('Go.', { signal: abort.signal }).catch((error) => error);
    setTimeout(() => abort.abort(), 20);
    expect((await failed).messages.at(-1).content).to.include('was not run');
  });
});

describe('whom a call is for', () => {
  it('is, for handlers and calls$, the context after its interceptors, with the id of the model', () => {
    const seen = [];
    marbles(() => {
      const handler = onElicitation(
        (_params, _connection, { call }) => (seen.push(call), { action: 'decline' }),
      );
      const mcp = clientOf(asks, { handlers: [handler] });
      mcp.calls$.subscribe(({ callId, toolCallId, tool, context }) =>
        seen.push({ callId, toolCallId, tool, context }),
      );
      const asAda = interceptCalls((call, next) =>
        next({ ...call, options: { context: { user: 'ada' } } }),
      );
      mcp.view(asAda).callTool('t', {}, { toolCallId: 'm1' }).subscribe();
    });
    const call = { callId: 1, toolCallId: 'm1', tool: 't', context: { user: 'ada' } };
    expect(seen).to.deep.equal([call, call]);
  });

  it('keeps credentials from a server under dropSecrets()', () => {
    const context = {
      user: 1,
      keyword: 'k',
      headers: { Authorization: 'a', cookie: 'c' },
      credentials: 1,
      private_key: 1,
      sessionId: 1,
    };
    expect(dropSecrets()(context)).to.deep.equal({ user: 1, keyword: 'k', headers: {} });
  });
});

describe("a call's deadlines", () => {
  it("do not count a person's time, and maxCallMs can be one call's", () => {
    marbles(({ expectObservable }) => {
      const handlers = [
        onElicitation(() => timer(3_600_000).pipe(map(() => ({ action: 'decline' })))),
      ];
      expectObservable(outcome(clientOf(asks, { handlers }).callTool('t'))).toBe('60m (t|)');
      const capped$ = clientOf(() => NEVER).callTool('t', {}, { maxCallMs: 7 });
      expectObservable(outcome(capped$)).toBe('7ms (e|)', { e: '!timeout' });
    });
  });
});

describe('clients', () => {
  it("do not wait for each other's changes", () => {
    marbles(() => {
      const connections = new BehaviorSubject({ s: fakeServer({ tools: { t: {} } }) });
      const [busy, other] = [createAsyncClient({ connections }), clientOf({})];
      let result;
      busy.tools$.subscribe(({ length }) => {
        if (length === 0) return;
        connections.next({});
        result = now(outcome(other.callTool('t')));
      });
      expect(result).to.equal('t');
    });
  });

  it('close whole, whichever teardowns throw', () => {
    const reported = [];
    const broken = () => finalize(() => expect.fail('flush failed'));
    config.onUnhandledError = (error) => reported.push(error);
    try {
      marbles(({ expectObservable }) => {
        const connections = new BehaviorSubject({
          s: fakeServer({ tools: { t: () => NEVER } }),
        }).pipe(broken());
        const mcp = createAsyncClient({ connections, roots: NEVER.pipe(broken()) });
        const streams = [
          mcp.calls$,
          mcp.events$,
          mcp.tools$,
          mcp.status$,
          mcp.view().tools$,
          mcp.callTool('t'),
        ];
        for (const stream$ of streams)
          stream$
            .pipe(
              broken(),
              catchError(() => EMPTY),
            )
            .subscribe();
        at(2, () => mcp.close());
        expectObservable(states(mcp, 's')).toBe('r-(c|)', { r: 'ready', c: 'closed' });
        expectObservable(outcome(mcp.callTool('t'))).toBe('--(e|)', { e: '!closed' });
        expectObservable(mcp.logs$).toBe('--|');
      });
    } finally {
      config.onUnhandledError = null;
    }
    expect(reported.length).to.be.at.least(6);
  });

  it('give a view a status without what a server wrote', () => {
    const s = fakeServer({
      connect: throwError(() => new Error("Ada's diagnosis")),
      reconnect: false,
    });
    const mcp = createSyncClient({ connections: { s } });
    expect(mcp.status().s.error.message).to.include('diagnosis');
    expect(mcp.view().status().s).to.deep.include({ state: 'failed', warnings: [] });
    expect(JSON.stringify(mcp.view().status())).not.to.include('diagnosis');
  });
});

describe('a list of tools', () => {
  it('is awaited past idleMs while somebody is subscribed', () => {
    marbles(({ cold, expectObservable }) => {
      const connect = (attempt) => cold(attempt < 4 ? '#' : '|');
      const mcp = clientOf({}, { idleMs: 100 }, { connect });
      expectObservable(names(mcp.tools$)).toBe('a 1749ms t', { a: '', t: 't' });
    });
  });

  it('is asked for again if it was empty, after sleep and from the cache', () => {
    marbles(({ expectObservable }) => {
      const tools = new BehaviorSubject({});
      const options = {
        initialized: false,
        idleMs: 2,
        catalogCache: { storage: new Map(), key: 'k' },
      };
      const open = () =>
        createAsyncClient({ connections: { s: fakeServer({ tools }) }, ...options });
      const first = open();
      expectObservable(names(first.tools$), '^!').toBe('a', { a: '' });
      at(5, () => tools.next({ t: {} }));
      expectObservable(names(timer(6).pipe(concatMap(() => open().tools$)))).toBe('------t');
      expectObservable(outcome(first.callTool('t')), '-------^').toBe('-------(t|)');
    });
  });
});
