import { expect } from 'chai';
import { catchError, combineLatest, EMPTY, map, NEVER, of, startWith, timer } from 'rxjs';
import { createAsyncClient, interceptCalls } from 'rxmcp';
import { createChatClient } from 'rxmcp/chat';
import { fakeServer, scriptedModel, textResult } from 'rxmcp/testing';
import { marbles } from '../support/marbles.js';
import { inBrief } from './support.js';

const clientOf = (tools, options = {}) =>
  createAsyncClient({ connections: { server: fakeServer({ tools }) }, ...options });
const codes = () => catchError((error) => of(error.code));

describe('a chat over time', () => {
  it('streams text, calls, progress and results, then the answer', () => {
    marbles(({ cold, expectObservable }) => {
      const work$ = cold('-p-(r|)', { p: { type: 'progress', progress: 1 }, r: textResult('sun') });
      const model = scriptedModel([
        cold('-a-c|', { a: 'Wait.', c: { tool: 'weather' } }),
        cold('-a-b-|', { a: 'It is ', b: 'sunny.' }),
      ]);
      const chat = createChatClient({ model, tools: clientOf({ weather: () => work$ }) });

      expectObservable(chat.stream('Weather?').pipe(inBrief())).toBe('-a--cp-rb-d-(z|)', {
        a: 'text Wait.',
        c: 'tool-call weather',
        p: 'tool-progress weather 1',
        r: 'tool-result weather sun',
        b: 'text It is ',
        d: 'text sunny.',
        z: 'answer It is sunny.',
      });
    });
  });

  it("runs a round's calls side by side, and replies in the order of the calls", () => {
    marbles(({ cold, expectObservable, expectSubscriptions, flush }) => {
      const slow$ = cold('-----(r|)', { r: textResult('slow') });
      const fast$ = cold('--(r|)', { r: textResult('fast') });
      const model = scriptedModel([[{ tool: 'slow' }, { tool: 'fast' }], 'Done.']);
      const tools = clientOf({ slow: () => slow$, fast: () => fast$ });

      createChatClient({ model, tools }).stream('Go').subscribe();

      expectSubscriptions(slow$.subscriptions).toBe('^----!');
      expectSubscriptions(fast$.subscriptions).toBe('^-!');
      expectObservable(timer(4).pipe(map(() => model.requests.length))).toBe('----(n|)', { n: 1 });
      flush();
      expect(model.requests[1].messages.slice(2).map((m) => m.content)).to.eql(['slow', 'fast']);
    });
  });

  it('gives each of three calls a reply when the second times out', () => {
    marbles(({ flush }) => {
      const model = scriptedModel([
        ['one', 'stuck', 'three'].map((tool) => ({ tool, id: tool })),
        'Done.',
      ]);
      const quick = () => of(textResult('ok'));
      const tools = clientOf(
        { one: quick, stuck: () => NEVER, three: quick },
        { requestTimeoutMs: 50 },
      );
      const events = [];

      createChatClient({ model, tools })
        .stream('Go')
        .subscribe((event) => events.push(event));
      flush();

      const replies = model.requests[1].messages.slice(2);
      expect(replies.map((reply) => [reply.callId, reply.isError])).to.eql([
        ['one', undefined],
        ['stuck', true],
        ['three', undefined],
      ]);
      expect(events.find((event) => event.isError)).to.include({ id: 'stuck', code: 'timeout' });
      expect(events.at(-1).text).to.equal('Done.');
    });
  });

  it('is cold: each subscription asks anew', () => {
    marbles(({ expectObservable }) => {
      const chat$ = createChatClient({ model: scriptedModel(['one', 'two']) }).stream('Hi');
      const brief$ = chat$.pipe(inBrief());

      expectObservable(brief$, '--^').toBe('--(az|)', { a: 'text one', z: 'answer one' });
      expectObservable(brief$, '---^').toBe('---(az|)', { a: 'text two', z: 'answer two' });
    });
  });

  it('stops the model on unsubscribe', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const reply$ = cold('-a-----b|');
      const chat = createChatClient({ model: scriptedModel([reply$]) });

      expectObservable(chat.stream('Hi').pipe(inBrief()), '^--!').toBe('-a', { a: 'text a' });
      expectSubscriptions(reply$.subscriptions).toBe('^--!');
    });
  });

  it('stops every tool on unsubscribe, and asks no more', () => {
    marbles(({ cold, expectObservable, expectSubscriptions, flush }) => {
      const work$ = cold('---------(r|)', { r: textResult('late') });
      const model = scriptedModel([[{ tool: 'work' }, { tool: 'work' }], 'never']);
      const chat = createChatClient({ model, tools: clientOf({ work: () => work$ }) });

      expectObservable(chat.stream('Go').pipe(inBrief()), '^----!').toBe('(cc)', {
        c: 'tool-call work',
      });
      expectSubscriptions(work$.subscriptions).toBe(['^----!', '^----!']);
      flush();
      expect(model.requests).to.have.length(1);
    });
  });

  it('fails with aborted when its signal aborts, and stops the tools', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const work$ = cold('-');
      const model = scriptedModel([{ tool: 'work' }]);
      const chat = createChatClient({ model, tools: clientOf({ work: () => work$ }) });
      const controller = new AbortController();
      timer(3).subscribe(() => controller.abort());

      const chat$ = chat.stream('Go', { signal: controller.signal }).pipe(inBrief(), codes());
      expectObservable(chat$).toBe('c--(x|)', { c: 'tool-call work', x: 'aborted' });
      expectSubscriptions(work$.subscriptions).toBe('^--!');
      // A signal that has aborted keeps the model from being asked at all.
      expectObservable(chat$, '-----^').toBe('-----(x|)', { x: 'aborted' });
    });
  });

  it('fails with closed when the client closes, and stops the model', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const reply$ = cold('-');
      const tools = clientOf({});
      const chat$ = createChatClient({ model: scriptedModel([reply$]), tools }).stream('Hi');
      timer(3).subscribe(() => tools.close());

      expectObservable(chat$.pipe(codes())).toBe('---(x|)', { x: 'closed' });
      expectObservable(chat$.pipe(codes()), '-----^').toBe('-----(x|)', { x: 'closed' });
      expectSubscriptions(reply$.subscriptions).toBe('^--!');
    });
  });

  it('does not ask the model again when the client closes under a call', () => {
    marbles(({ flush }) => {
      const tools = clientOf({ work: () => NEVER });
      const model = scriptedModel([{ tool: 'work' }, 'It failed.']);
      const seen = [];
      timer(3).subscribe(() => tools.close());

      const chat$ = createChatClient({ model, tools }).stream('Go');
      chat$.pipe(codes()).subscribe((event) => seen.push(event));
      flush();

      expect(seen.at(-1)).to.equal('closed');
      expect(model.requests).to.have.length(1);
    });
  });

  it('reads the catalog afresh each round, and refuses a tool that left it meanwhile', () => {
    marbles(({ cold, flush }) => {
      const ok = () => of(textResult('ok'));
      const shown$ = timer(2).pipe(
        map(() => 'late'),
        startWith('early'),
      );
      const tools = clientOf({ early: ok, late: ok }).view((tools$) =>
        combineLatest([tools$, shown$], (all, name) => all.filter((tool) => tool.name === name)),
      );
      const model = scriptedModel([cold('----c|', { c: { tool: 'early' } }), 'Done.']);
      const events = [];

      createChatClient({ model, tools })
        .stream('Go')
        .subscribe((event) => events.push(event));
      flush();

      const offered = model.requests.map((request) => request.tools.map((tool) => tool.name));
      expect(offered).to.eql([['early'], ['late']]);
      expect(events[1]).to.include({ type: 'tool-result', code: 'unknown-tool' });
    });
  });

  it('replies to a call that a policy ends without a result', () => {
    marbles(({ flush }) => {
      const tools = clientOf({ work: () => NEVER }).view(interceptCalls(() => EMPTY));
      const model = scriptedModel([{ tool: 'work' }, 'Done.']);

      createChatClient({ model, tools }).stream('Go').subscribe();
      flush();

      expect(model.requests[1].messages.at(-1).content).to.match(/^Error: .*without a result/);
    });
  });

  it('fails with model when the model fails, after the text so far', () => {
    marbles(({ cold, expectObservable }) => {
      const model = scriptedModel([cold('-a-c#', { a: 'Well', c: { tool: 'work' } })]);
      const chat$ = createChatClient({ model, tools: clientOf({ work: () => NEVER }) }).stream(
        'Go',
      );

      expectObservable(chat$.pipe(inBrief(), codes())).toBe('-a--(x|)', {
        a: 'text Well',
        x: 'model',
      });
    });
  });
});
