import '@angular/compiler';
import { computed, Injector, runInInjectionContext } from '@angular/core';
import { toSignal } from '@angular/core/rxjs-interop';
import { configureStore, createAction } from '@reduxjs/toolkit';
import { expect } from 'chai';
import { Window } from 'happy-dom';
import { act, createElement, Fragment, StrictMode, useSyncExternalStore } from 'react';
import { createRoot } from 'react-dom/client';
import { renderToString } from 'react-dom/server';
import { combineEpics, createEpicMiddleware, type Epic } from 'redux-observable';
import { filter, firstValueFrom, map, mergeMap, Subject, takeUntil } from 'rxjs';
import { createAsyncClient, onElicitation, onSampling, type McpAsyncClient } from 'rxmcp';
import { createMcpStore, createQuestions, reducer, type Questions } from 'rxmcp/store';
import { fakeServer, textResult, type FakeCallEvent, type FakeServer } from 'rxmcp/testing';

const half = { type: 'progress', progress: 1, total: 2 } as const;

describe('rxmcp/store', () => {
  let mcp: McpAsyncClient;
  let web: FakeServer;
  let questions: Questions;
  let work: Subject<FakeCallEvent>;
  let logs: Subject<string>;
  let complaints: unknown[];
  const { error } = console;

  function connect() {
    mcp = createAsyncClient({
      connections: { web },
      handlers: [onElicitation(questions.elicitation), onSampling(questions.sampling)],
    });
  }

  beforeEach(() => {
    [work, logs] = [new Subject(), new Subject()];
    web = fakeServer({ tools: { work: () => work }, logs });
    questions = createQuestions();
    // Redux Toolkit and React report what they dislike on the console.
    complaints = [];
    console.error = (message) => complaints.push(message);
  });

  afterEach(async () => {
    console.error = error;
    await mcp.close();
    expect(complaints).to.deep.equal([]);
  });

  it('is a Redux Toolkit slice, fed by redux-observable', async () => {
    const [start, cancel] = [createAction('start'), createAction('cancel')];
    const calls: Epic = (action$) =>
      action$.pipe(
        filter(start.match),
        mergeMap(() => mcp.callTool('work').pipe(takeUntil(action$.pipe(filter(cancel.match))))),
        map((payload) => ({ type: 'finished', payload })),
      );
    const epics = createEpicMiddleware();
    const patient = { warnAfter: Infinity };
    const redux = configureStore({
      reducer: { mcp: reducer },
      middleware: (defaults) =>
        defaults({ serializableCheck: patient, immutableCheck: patient }).concat(epics),
    });
    const state = () => redux.getState().mcp;
    connect();
    epics.run(combineEpics(() => mcp.events$, calls));
    await firstValueFrom(mcp.events$.pipe(filter(({ type }) => type === 'tools')));

    redux.dispatch(start());
    work.next(half);
    logs.next('hello');
    expect(state().connections.web).to.include({ state: 'ready' });
    expect(state().tools[0]).to.include({ name: 'work', connection: 'web' });
    expect(state().calls[0]).to.include({ tool: 'work', progress: 1, total: 2 });
    expect(state().logs[0]).to.include({ data: 'hello' });

    redux.dispatch(cancel());
    expect(state().calls).to.deep.equal([]);
    expect(web.calls[0]).to.include({ cancelled: true });
    web.crash();
    expect(state().connections.web!.error).to.include({ code: 'connect' });

    expect(complaints).to.deep.equal([]);
    redux.dispatch({ type: 'proof that the check is on', payload: new Map() });
    expect(complaints.pop()).to.include('non-serializable');
  });

  it("feeds Angular's toSignal, until the injector is destroyed", async () => {
    connect();
    await mcp.ready();
    const { state$ } = createMcpStore(mcp);
    const injector = Injector.create({ providers: [] });
    const state = runInInjectionContext(injector, () => toSignal(state$, { requireSync: true }));
    const tools = computed(() => state().tools);
    let runs = 0;
    const names = computed(() => (runs++, tools().map(({ name }) => name)));
    expect(names()).to.deep.equal(['work']);

    logs.next('one');
    expect([state().logs.length, names(), runs]).to.deep.equal([1, ['work'], 1]);
    injector.destroy();
    logs.next('two');
    expect(state().logs).to.have.length(1);
  });

  describe('in React', () => {
    let window: Window;
    let container: HTMLElement;
    let root: ReturnType<typeof createRoot>;

    beforeEach(async () => {
      window = new Window();
      Object.assign(globalThis, { window, IS_REACT_ACT_ENVIRONMENT: true });
      container = window.document.createElement('div') as never;
      root = createRoot(container);
      connect();
      await mcp.ready();
    });

    afterEach(async () => {
      await act(async () => root.unmount());
      Reflect.deleteProperty(globalThis, 'window');
      Reflect.deleteProperty(globalThis, 'IS_REACT_ACT_ENVIRONMENT');
      await window.happyDOM.close();
    });

    it('renders again only the components whose part has changed', async () => {
      const { subscribe, getSnapshot } = createMcpStore(mcp);
      let toolRenders = 0;
      const Tools = () => {
        toolRenders++;
        return useSyncExternalStore(subscribe, () => getSnapshot().tools)[0]?.name;
      };
      const Calls = () =>
        useSyncExternalStore(subscribe, getSnapshot).calls.map(
          (call) => ` ${call.progress}/${call.total}`,
        );
      await act(async () =>
        root.render(createElement(Fragment, null, createElement(Tools), createElement(Calls))),
      );

      await act(async () => {
        mcp.callTool('work').subscribe();
        work.next(half);
      });
      expect(container.textContent).to.equal('work 1/2');
      await act(async () => work.next(textResult('done')));
      expect([container.textContent, toolRenders]).to.deep.equal(['work', 1]);
    });

    it('renders on a server', () => {
      const { subscribe, getSnapshot } = createMcpStore(mcp);
      const Status = () =>
        useSyncExternalStore(subscribe, getSnapshot, getSnapshot).connections.web?.state;
      expect(renderToString(createElement(Status))).to.equal('ready');
    });

    it("shows a server's questions until they are answered or cancelled", async () => {
      const Dialogs = () =>
        useSyncExternalStore(questions.subscribe, questions.getSnapshot).map((question) =>
          createElement('button', { key: question.id, onClick: question.dismiss }, question.type),
        );
      await act(async () => root.render(createElement(StrictMode, null, createElement(Dialogs))));

      const answers: unknown[] = [];
      const requestedSchema = { type: 'object' as const, properties: {} };
      const sampling = await act(async () => {
        web
          .elicit({ message: 'Name?', requestedSchema })
          .subscribe((answer) => answers.push(answer));
        return web.sample({ messages: [], maxTokens: 1 }).subscribe();
      });
      expect(container.innerHTML).to.equal('<button>elicitation</button><button>sampling</button>');

      await act(async () => container.querySelector('button')!.click());
      expect([answers, container.textContent]).to.deep.equal([[{ action: 'cancel' }], 'sampling']);
      await act(async () => sampling.unsubscribe());
      expect(container.textContent).to.equal('');
    });
  });
});
