import { expect } from 'chai';
import fc from 'fast-check';
import { BehaviorSubject, catchError, defer, map, NEVER, of, throwError, timer } from 'rxjs';
import {
  createAsyncClient,
  defaultPrefixGenerator,
  filterTools,
  localTool,
  mergeSources,
  pinTools,
  resultText,
  serverPrefix,
  withTools,
} from '../../src/index.js';
import { toolSearch } from '../../src/search/index.js';
import { fakeServer, textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, eventsOf, names, now, outcome } from '../support/virtual.js';

/** Tools that answer with who they are. */
const toolsOf = (server, list, more = {}) =>
  Object.fromEntries(
    list.map((name) => [name, { run: () => of(textResult(`${server}/${name}`)), ...more }]),
  );
const serverOf = (name, list, options = {}) =>
  fakeServer({ tools: toolsOf(name, list), ...options });
const said = (call$) =>
  now(
    call$.pipe(
      map(resultText),
      catchError((error) => of(error.message)),
    ),
  );
const DESTRUCTIVE = { annotations: { destructiveHint: true } };

describe('default names', () => {
  it('go to the tool that needs no rewriting', () => {
    marbles(() => {
      const mcp = createAsyncClient({
        connections: { s: serverOf('s', ['get-user', 'get_user']) },
      });
      expect(now(names(mcp.tools$))).to.equal('alt_1_get_user get_user');
      expect(said(mcp.callTool('get_user'))).to.equal('s/get_user');
    });
  });

  it('are withdrawn if that tool comes later', () => {
    marbles(({ cold }) => {
      const tools = cold('a-b', {
        a: toolsOf('s', ['get-user']),
        b: toolsOf('s', ['get-user', 'get_user']),
      });
      const mcp = createAsyncClient({ connections: { s: fakeServer({ tools }) } });
      at(3, () => {
        const both = now(names(mcp.tools$)).split(' ');
        expect(both.map((name) => said(mcp.callTool(name)))).to.deep.equal([
          's/get-user',
          's/get_user',
        ]);
        expect(said(mcp.callTool('get_user'))).to.include(`Call "${both[0]}" or "${both[1]}"`);
      });
    });
  });

  for (const [how, options] of [
    ['by default', () => ({})],
    ['when asked for', () => ({ prefixGenerator: defaultPrefixGenerator() })],
  ])
    it(`are withdrawn from the servers after one that comes late, ${how}`, () => {
      marbles(({ expectObservable }) => {
        const connections = {
          a: serverOf('a', ['x']),
          b: serverOf('b', ['x', 'y', 'z'], { connect: timer(5) }),
          c: serverOf('c', ['x', 'y', 'w']),
        };
        const mcp = createAsyncClient({ connections, startupWaitMs: 1, ...options() });
        expectObservable(names(mcp.tools$)).toBe('-a---b', {
          a: 'x alt_1_x y w',
          b: 'x b_x b_y z c_x c_y w',
        });
        at(6, () => expect(said(mcp.view().callTool('y'))).to.include('Call "b_y" or "c_y"'));
      });
    });

  it('stay where a server that has listed before adds a tool', () => {
    marbles(({ cold, expectObservable }) => {
      const a = fakeServer({ tools: cold('a-b', { a: {}, b: toolsOf('a', ['x']) }) });
      const mcp = createAsyncClient({ connections: { a, b: serverOf('b', ['x']) } });
      expectObservable(names(mcp.tools$)).toBe('a-b', { a: 'x', b: 'alt_1_x x' });
    });
  });

  it('do not call a destructive tool while an earlier server has never listed', () => {
    marbles(({ cold }) => {
      const connections = () => ({
        staging: fakeServer({ connect: cold('#'), reconnect: false }),
        prod: fakeServer({
          tools: { ...toolsOf('prod', ['drop'], DESTRUCTIVE), ...toolsOf('prod', ['read']) },
        }),
      });
      const mcp = createAsyncClient({ connections: connections() });
      const prefixed = createAsyncClient({
        connections: connections(),
        prefixGenerator: serverPrefix(),
      });
      at(1, () => {
        for (const source of [mcp, mcp.view(), mergeSources(mcp)])
          expect(said(source.callTool('drop')))
            .to.include('"staging"')
            .and.to.include('connection("prod").callTool("drop")');
        const safeWays = [
          mcp.connection('prod').callTool('drop'),
          prefixed.callTool('prod_drop'),
          now(mcp.tools$)[0]
            .invoke()
            .pipe(map(({ result }) => result)),
          toolSearch(mcp).callTool('call_tool', { name: 'drop' }),
        ];
        for (const call$ of safeWays) expect(said(call$)).to.equal('prod/drop');
        expect(now(now(mcp.toolCallbackProvider.getToolCallbacks())[0].call('{}'))).to.equal(
          'prod/drop',
        );
        expect(said(mcp.callTool('read'))).to.equal('prod/read');
      });
    });
  });
});

describe('names, whichever servers are down, slow or changing', () => {
  const list = fc.uniqueArray(
    fc.constantFrom('x', 'x-y', 'x_y', 'y', 'b_x', 'a_x', 'alt_1_x', 'b_x_y'),
    { maxLength: 5 },
  );
  const life = fc.record({
    failures: fc.nat(2),
    connectMs: fc.nat(400),
    lists: fc.array(fc.tuple(fc.nat(900), list), { maxLength: 3 }),
    crashAt: fc.option(fc.nat(900)),
  });
  const SERVERS = ['a', 'b', 'a_x'];

  function clientOf(lives, finals, options) {
    const connections = SERVERS.map((name, index) => {
      const { failures, connectMs, lists, crashAt } = lives[index];
      const tools = new BehaviorSubject(toolsOf(name, lists[0]?.[1] ?? []));
      for (const [frame, next] of [...lists.slice(1), [1000, finals[index]]])
        at(frame, () => tools.next(toolsOf(name, next)));
      const connect = (attempt) =>
        attempt <= failures ? throwError(() => new Error('down')) : timer(connectMs);
      return [
        name,
        fakeServer({ tools, connect, crashes: crashAt === null ? NEVER : timer(crashAt) }),
      ];
    });
    return createAsyncClient({
      connections: Object.fromEntries(connections),
      startupWaitMs: 100,
      ...options,
    });
  }
  const three = (arbitrary) => fc.tuple(arbitrary, arbitrary, arbitrary);

  it('never reach two tools within a client, and leave no tool without one', () => {
    fc.assert(
      fc.property(three(life), three(list), (lives, finals) => {
        const reached = new Map();
        marbles(() => {
          const mcp = clientOf(lives, finals, {});
          const check = (name, tool) => {
            expect(reached.get(name) ?? tool, name).to.equal(tool);
            reached.set(name, tool);
          };
          const seen = [];
          mcp.tools$.subscribe((tools) => {
            for (const { name, connection, definition } of tools) {
              seen.push([name, `${connection.name}/${definition.name}`]);
              mcp.callTool(name).subscribe({
                next: (result) => seen.push([name, resultText(result)]),
                error: String,
              });
            }
          });
          at(9000, () => {
            for (const each of seen) check(...each);
            expect(new Set(now(mcp.tools$).map(({ name }) => name)).size).to.equal(
              finals.flat().length,
            );
          });
        });
      }),
      { seed: 19, numRuns: 60 },
    );
  });

  it('agree under serverPrefix() between clients with the same lists', () => {
    fc.assert(
      fc.property(three(life), three(life), three(list), (one, other, finals) => {
        marbles(() => {
          const clients = [one, other].map((lives) =>
            clientOf(lives, finals, { prefixGenerator: serverPrefix() }),
          );
          at(9000, () => {
            const [first, second] = clients.map((mcp) =>
              now(mcp.tools$).map(({ name }) => [name, said(mcp.callTool(name))]),
            );
            expect(first).to.deep.equal(second);
            expect(new Set(first.map(([, tool]) => tool)).size).to.equal(finals.flat().length);
          });
        });
      }),
      { seed: 19, numRuns: 40 },
    );
  });
});

describe('a clash', () => {
  it('is won by a local tool, with a warning', () => {
    marbles(() => {
      const operators = [withTools(localTool({ name: 'order', run: () => 'local' }))];
      const mcp = createAsyncClient({
        connections: { s: serverOf('s', ['order', 'x']) },
        operators,
      });
      const warnings = eventsOf(mcp, 'warning');
      expect(['order', 'x'].map((name) => said(mcp.callTool(name)))).to.deep.equal([
        'local',
        's/x',
      ]);
      at(1, () => expect(warnings.map(({ connection }) => connection)).to.deep.equal(['s']));
    });
  });
});

describe('excludeTools', () => {
  for (const [entry, options] of [
    ['delete-file', {}],
    ['delete_file', {}],
    ['delete_*', { prefixGenerator: serverPrefix() }],
    ['s_delete_file', { prefixGenerator: serverPrefix() }],
    ['s_delete_file', {}],
    ['s_delete_*', {}],
    ['my.delete-*', { prefixGenerator: (_, { name }) => `my.${name}` }],
  ])
    it(`matches "${entry}"`, () => {
      marbles(() => {
        const s = serverOf('s', ['delete-file', 'read'], { excludeTools: [entry] });
        const mcp = createAsyncClient({ connections: { s }, ...options });
        expect(now(mcp.tools$).map(({ definition }) => definition.name)).to.deep.equal(['read']);
        expect(now(mcp.status$).s.warnings).to.deep.equal([]);
      });
    });

  it("takes a name for the server's own before it takes it for a prefixed one", () => {
    marbles(() => {
      const s = serverOf('s', ['s_drop', 'drop'], { excludeTools: ['s_drop', 's*'] });
      expect(now(names(createAsyncClient({ connections: { s } }).tools$))).to.equal('drop');
    });
  });
});

describe('merged sources', () => {
  const clientOf = (name, list, options = {}) =>
    createAsyncClient({ connections: { [name]: serverOf(name, list) }, ...options });

  it("withdraw a name from an earlier source if it is a later tool's own", () => {
    marbles(() => {
      const mine = clientOf('drive', ['search'], { prefixGenerator: serverPrefix() });
      const all = mergeSources(clientOf('web', ['drive_search']), mine);
      const both = now(names(all.tools$)).split(' ');
      expect(both.map((name) => said(all.callTool(name)))).to.deep.equal([
        'web/drive_search',
        'drive/search',
      ]);
      expect(said(all.callTool('drive_search'))).to.include(`Call "${both[0]}" or "${both[1]}"`);
    });
  });

  it('know a second connection of one name as NAME_2, for names and pins alike', () => {
    marbles(() => {
      const prefixed = () => clientOf('s', ['t'], { prefixGenerator: serverPrefix() });
      expect(now(names(mergeSources(prefixed(), prefixed()).tools$))).to.equal('s_t s_2_t');

      const storage = new Map();
      const pinned = (second) =>
        mergeSources(clientOf('s', ['pay']), clientOf('s', second)).view(
          pinTools({ storage, key: 'k' }),
        );
      const listed = (source) =>
        now(source.tools$).map(
          ({ connection, definition }) => `${connection.name}/${definition.name}`,
        );
      expect(listed(pinned(['weather']))).to.deep.equal(['s/pay', 's_2/weather']);
      expect(listed(pinned(['weather', 'pay']))).to.deep.equal(['s/pay', 's_2/weather']);
    });
  });

  it('apply a view to what a search among them finds and calls', () => {
    marbles(() => {
      const merged = mergeSources(
        toolSearch(clientOf('a', ['delete_repo', 'read_repo'])),
        clientOf('b', ['delete_me', 'ping']),
      );
      const safe = merged.view(filterTools((_, { name }) => !name.startsWith('delete')));
      expect(now(names(merged.tools$))).to.equal('search_tools call_tool delete_me ping');
      expect(now(names(safe.tools$))).to.equal('search_tools call_tool ping');
      expect(said(safe.callTool('search_tools', { query: 'repo' })))
        .to.include('read_repo')
        .and.not.to.include('delete');
      expect(now(outcome(safe.callTool('call_tool', { name: 'delete_repo' })))).to.equal(
        '!unknown-tool',
      );
      expect(said(safe.callTool('call_tool', { name: 'read_repo' }))).to.equal('a/read_repo');
    });
  });

  it('go on without a source that closes before its first list', () => {
    marbles(({ expectObservable }) => {
      const slow = createAsyncClient({ connections: { slow: fakeServer({ connect: NEVER }) } });
      const all = mergeSources(clientOf('a', ['x']), slow);
      at(3, () => slow.close());
      expectObservable(outcome(all.callTool('x'))).toBe('---(x|)', { x: 'a/x' });
      expectObservable(outcome(defer(() => all.callTool('y')))).toBe('---(e|)', {
        e: '!unknown-tool',
      });
    });
  });
});
