import { expect } from 'chai';
import { catchError, map, of, throwError } from 'rxjs';
import { createAsyncClient } from '../../src/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, now } from '../support/virtual.js';

const handleOf = (s, options = {}) =>
  createAsyncClient({ connections: { s }, ...options }).connection('s');
const listed = (list$) => list$.pipe(map((items) => items.map(({ name }) => name).join('')));
const message = (request$) =>
  now(request$.pipe(catchError((error) => of(`${error.code}: ${error.message}`))));

describe('connection(name)', () => {
  it('keeps lists live, and does not repeat an unchanged one after a reconnect', () => {
    marbles(({ cold, expectObservable }) => {
      const scripts = cold('a-b---------c', { a: { a: '' }, b: { b: '' }, c: { c: '' } });
      const handle = handleOf(
        fakeServer({
          resources: scripts,
          prompts: scripts,
          crashes: cold('----x'),
          reconnect: { initialDelayMs: 2 },
        }),
      );
      expectObservable(listed(handle.resources$)).toBe('a-b---------c');
      expectObservable(listed(handle.prompts$)).toBe('  a-b---------c');
    });
  });

  it('has empty lists while the server has failed', () => {
    marbles(({ cold, expectObservable }) => {
      const handle = handleOf(
        fakeServer({ prompts: { a: '' }, crashes: cold('--x'), reconnect: false }),
      );
      at(4, () => handle.reconnect());
      expectObservable(listed(handle.prompts$)).toBe('a-e-a', { a: 'a', e: '' });
    });
  });

  it('watches a resource across a reconnect', () => {
    marbles(({ cold, expectObservable }) => {
      const resources = cold(
        'a-b--c---d',
        Object.fromEntries([...'abcd'].map((text) => [text, { 'x:1': text }])),
      );
      const handle = handleOf(
        fakeServer({ resources, crashes: cold('----x'), reconnect: { initialDelayMs: 3 } }),
      );
      const texts$ = handle.watchResource('x:1').pipe(map(({ contents }) => contents[0].text));
      expectObservable(texts$).toBe('        a-b----c-d');
      expectObservable(texts$, '---^').toBe('---b---c-d');
    });
  });

  it('gives empty lists and clear errors where the server lacks a capability', () => {
    marbles(() => {
      const handle = handleOf(fakeServer());
      expect(
        [handle.resources$, handle.resourceTemplates$, handle.prompts$].map(now),
      ).to.deep.equal([[], [], []]);
      expect(message(handle.getPrompt('p'))).to.match(/^protocol: .*"prompts"/);
      expect(message(handle.watchResource('x:1'))).to.match(/^protocol: .*"resources.subscribe"/);
      expect(message(handle.setRoots([]))).to.match(/^config: .*`roots`/);
      expect(message(handle.finishAuth('code'))).to.match(/^config: .*authProvider/);
    });
  });

  it('names the connections that exist when the name is wrong', () => {
    marbles(() => {
      const handle = createAsyncClient({ connections: { s: fakeServer() } }).connection('typo');
      for (const use$ of [
        handle.prompts$,
        handle.tools$,
        handle.callTool('t'),
        handle.reconnect(),
      ]) {
        expect(message(use$)).to.equal(
          'config: There is no connection "typo". The client has: "s".',
        );
      }
    });
  });

  it('serves the latest roots, and keeps them if their source fails', () => {
    marbles(({ cold, expectObservable }) => {
      const s = fakeServer();
      const rootsOf = (name) => [{ uri: `file:///${name}` }];
      const handle = handleOf(s, { roots: cold('a-b-#', { a: rootsOf('a'), b: rootsOf('b') }) });
      at(7, () => handle.setRoots(rootsOf('c')));
      const asked$ = s.listRoots().pipe(map(({ roots }) => roots[0].uri.at(-1)));
      for (const [frame, name] of [
        [1, 'a'],
        [5, 'b'],
        [8, 'c'],
      ])
        expectObservable(asked$, `${frame}ms ^`).toBe(`${frame}ms (${name}|)`);
    });
  });

  it('drops logs below the level, also after a reconnect', () => {
    marbles(({ cold, expectObservable }) => {
      const logs = cold('-i-e--i---i-e', { i: 'i', e: { level: 'error', data: 'e' } });
      const mcp = createAsyncClient({
        connections: {
          s: fakeServer({ logs, crashes: cold('-------x'), reconnect: { initialDelayMs: 1 } }),
        },
      });
      at(4, () => mcp.connection('s').setLogLevel('warning'));
      expectObservable(mcp.logs$.pipe(map(({ data }) => data))).toBe('-i-e--------e');
    });
  });

  it("calls a tool by the server's own name, under the client's policy", () => {
    marbles(() => {
      const tools = { 'get-it': {}, hidden: () => throwError(() => new Error('reached')) };
      const b = fakeServer({ tools });
      const mcp = createAsyncClient({
        connections: { a: fakeServer({ tools }), b },
        toolFilter: (_, { name }) => name !== 'hidden',
      });
      expect(now(listed(mcp.connection('b').tools$))).to.equal('get-it');
      expect(message(mcp.connection('b').callTool('hidden'))).to.match(/^unknown-tool/);
      mcp.connection('b').callTool('get-it').subscribe();
      expect(b.calls).to.have.length(1);
    });
  });
});
