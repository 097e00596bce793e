import { expect } from 'chai';
import { BehaviorSubject, lastValueFrom, NEVER, finalize, of, toArray } from 'rxjs';
import {
  onLogging,
  onPromptListChanged,
  onResourceListChanged,
  onToolListChanged,
} from '../../src/index.js';
import { cleanUp, failure, jsonOf, open, until } from '../support/servers.js';
import { HTTP_ROUTES, reachWorkshop } from './hosting.js';
import { HELLO, names, record, switchboard, warningsOf } from './support.js';

const COUNTER = 'workshop://counter';
const textOf = ({ contents }) => contents[0].text;

for (const route of ['modern stdio', ...Object.keys(HTTP_ROUTES)]) {
  describe(`the features of a server on ${route}`, () => {
    const modern = route.startsWith('modern');
    const board = switchboard();
    const roots$ = new BehaviorSubject([{ uri: 'file:///first' }]);
    const logs = [];
    const changed: Record<string, string[]> = {};
    let mcp, shop, shop$;
    const call = async (name, args?, options?) => jsonOf(await shop.callTool(name, args, options));
    const watches = (count) => until(async () => (await call('watches')) === count);

    before(async () => {
      mcp = open({
        connections: { shop: await reachWorkshop(route) },
        roots: roots$,
        handlers: [
          ...board.handlers,
          onLogging((log) => logs.push(log)),
          onToolListChanged((list) => (changed.tools = names(list))),
          onResourceListChanged((list) => (changed.resources = names(list))),
          onPromptListChanged((list) => (changed.prompts = names(list))),
        ],
      });
      shop = mcp.connection('shop');
      shop$ = mcp.async.connection('shop');
      await mcp.ready();
    });
    after(cleanUp);

    it('speaks the era of the route', async () => {
      const { initializeResult } = await shop.info();
      expect(initializeResult.protocolVersion).to.equal(modern ? '2026-07-28' : '2025-11-25');
    });

    it('lists and reads resources on both facades', async () => {
      expect(names(await shop.resources())).to.eql(['counter']);
      expect(names(await shop.resourceTemplates())).to.eql(['notes']);
      expect(textOf(await shop.readResource('workshop://notes/saws'))).to.equal('On saws');
      const reads = await lastValueFrom(shop$.readResource(COUNTER).pipe(toArray()));
      expect(reads.map(textOf)).to.eql(['0']);
    });

    it('names a resource that does not exist, in a read and in a watch', async () => {
      const uri = 'workshop://nothing';
      for (const attempt of [() => shop.readResource(uri), () => shop.watchResource(uri, String)]) {
        const error = await failure(attempt());
        expect(error).to.include({ code: 'protocol', connection: 'shop' });
        expect(error.message).to.include(uri);
      }
      await watches(0);
    });

    it('lists, gets and completes prompts on both facades', async () => {
      expect(names(await shop.prompts())).to.eql(['greet', 'interview']);
      const { messages } = await shop.getPrompt('greet', { name: 'Ada' });
      expect(messages[0].content.text).to.equal('Greet Ada');
      const people = await shop.complete({
        ref: { type: 'ref/prompt', name: 'greet' },
        argument: { name: 'name', value: 'A' },
      });
      expect(people.completion.values).to.eql(['Ada', 'Alan']);
      const topics$ = shop$.complete({
        ref: { type: 'ref/resource', uri: 'workshop://notes/{topic}' },
        argument: { name: 'topic', value: 's' },
      });
      expect(await lastValueFrom(topics$)).to.deep.nested.include({
        'completion.values': ['saws', 'screws'],
      });
    });

    it('answers sampling with a value, a promise or an Observable', async () => {
      for (const answer of [HELLO, Promise.resolve(HELLO), of(HELLO)]) {
        board.answerWith(() => answer);
        expect(await call('ask', { question: 'sampling' })).to.eql(HELLO);
      }
      const [[request, connection]] = board.asked;
      expect(request.messages[0].content.text).to.equal('Say hello');
      expect(connection).to.equal(await shop.info());
    });

    it('answers a form, and fills in its defaults', async () => {
      board.answerWith(() => ({ action: 'accept', content: { name: 'Ada' } }));
      expect((await call('ask', { question: 'form' })).content).to.eql({ name: 'Ada', age: 30 });
      expect(board.asked[0][0].message).to.equal('Who are you?');
    });

    it('answers a URL elicitation', async () => {
      board.answerWith(() => ({ action: 'decline' }));
      expect(await call('ask', { question: 'url' })).to.eql({ action: 'decline' });
      expect(board.asked[0][0]).to.include({ mode: 'url', url: 'http://127.0.0.1/pay' });
    });

    it('answers a question that a prompt asks', async () => {
      board.answerWith(() => ({ action: 'accept', content: { name: 'Ada' } }));
      const { messages } = await shop.getPrompt('interview', {});
      expect(messages[0].content.text).to.equal('Interview Ada');
    });

    it('gives the roots of the moment', async () => {
      const given = async () => (await call('ask', { question: 'roots' })).roots;
      expect(await given()).to.eql([{ uri: 'file:///first' }]);
      roots$.next([{ uri: 'file:///second' }]);
      expect(await given()).to.eql([{ uri: 'file:///second' }]);
      await shop.setRoots([]);
      expect(await given()).to.eql([]);
    });

    it('hears logs down to the level that is set, also after a reconnect', async () => {
      const levels = async () => {
        logs.length = 0;
        await call('log');
        return logs.map(({ level }) => level);
      };
      expect(await levels()).to.eql(['debug', 'info', 'error']);
      expect(logs[0]).to.deep.include({ logger: 'shop', data: { level: 'debug' } });
      await shop.setLogLevel('info');
      expect(await levels()).to.eql(['info', 'error']);
      if (route.endsWith('stdio')) return;
      await shop.reconnect();
      expect(await levels()).to.eql(['info', 'error']);
    });

    it('shares one subscription among watchers on both facades, and ends it with the last', async () => {
      const first = record(shop$.watchResource(COUNTER));
      const second = [];
      const stop = new AbortController();
      const watching = shop.watchResource(COUNTER, (read) => second.push(textOf(read)), stop);
      await until(() => first.values.length === 1);
      expect(await call('watches')).to.equal(1);
      await call('count');
      await until(() => first.values.length === 2);
      expect(first.values.map(textOf)).to.eql(['0', '1']);

      first.stop();
      await call('count');
      await until(() => second.length === 3);
      expect(second).to.eql(['0', '1', '2']);
      stop.abort();
      await watching;
      await watches(0);
    });

    it('keeps a watch across a reconnect', async () => {
      const watch = record(shop$.watchResource(COUNTER));
      await until(() => watch.values.length === 1);
      await shop.reconnect();
      await until(() => watch.values.length === 2);
      const count = await call('count');
      await until(() => textOf(watch.values.at(-1)) === `${count}`);
      await watches(1);
      watch.stop();
      await watches(0);
    });

    it('keeps its lists live, and tells the handlers', async () => {
      const lists = [shop$.resources$, shop$.resourceTemplates$, shop$.prompts$].map(record);
      await until(() => lists.every(({ values }) => values.length === 1));
      expect(changed).to.eql({});
      await call('grow');
      await until(() => changed.tools && lists.every(({ values }) => values.length === 2));
      expect(lists.map(({ values }) => names(values[1]))).to.eql([
        ['counter', 'new'],
        ['notes', 'news'],
        ['greet', 'interview', 'new'],
      ]);
      expect(changed.tools).to.include('new');
      expect(changed.resources).to.eql(['counter', 'new']);
      expect(changed.prompts).to.eql(['greet', 'interview', 'new']);
    });

    it('has had nothing to warn of', () => expect(warningsOf(mcp)).to.eql([]));

    it('fails only the call whose handler throws, with a warning', async () => {
      board.answerWith(() => {
        throw new Error('No model today');
      });
      // A legacy server is sent an error reply; in the modern era there is no such thing.
      const asked = shop.callTool('ask', { question: 'sampling' });
      const said = modern ? (await failure(asked)).message : (await asked).content[0].text;
      expect(said).to.include('No model today');
      expect(warningsOf(mcp)).to.eql(['The sampling handler failed: No model today']);
      board.answerWith(() => HELLO);
      expect(await call('ask', { question: 'sampling' })).to.eql(HELLO);
    });

    it('cancels the handler when its call is cancelled', async () => {
      let unsubscribed = false;
      board.answerWith(() => NEVER.pipe(finalize(() => (unsubscribed = true))));
      const asking = record(shop$.callTool('ask', { question: 'form' }));
      const [, , { signal }] = await until(() => board.asked[0]);
      asking.stop();
      await until(() => unsubscribed && signal.aborted);
    });

    if (!modern) {
      it('cancels the handler when the server withdraws its question', async () => {
        let unsubscribed = false;
        board.answerWith(() => NEVER.pipe(finalize(() => (unsubscribed = true))));
        const before = warningsOf(mcp);
        const asking = call('askBriefly');
        const [, , { signal }] = await until(() => board.asked[0]);
        await call('withdraw');
        expect(await asking).to.equal('withdrawn');
        await until(() => unsubscribed && signal.aborted);
        expect(warningsOf(mcp)).to.eql(before);
      });
    }

    it('cancels the handler when the client closes', async () => {
      board.answerWith(() => new Promise(() => undefined));
      const asking = failure(call('ask', { question: 'form' }));
      const [, , { signal }] = await until(() => board.asked[0]);
      await mcp.close();
      expect((await asking).code).to.equal('closed');
      expect(signal.aborted).to.equal(true);
    });
  });
}
