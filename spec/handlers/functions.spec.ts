import { expect } from 'chai';
import { EMPTY, map, NEVER, throwError } from 'rxjs';
import {
  createAsyncClient,
  onElicitation,
  onLogging,
  onProgress,
  onPromptListChanged,
  onResourceListChanged,
  onSampling,
  onToolListChanged,
} from '../../src/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { at, CALL, eventsOf, now } from '../support/virtual.js';

const REQUEST = { messages: [], maxTokens: 1 };

describe('handlers', () => {
  it('all run for a notification of their connections, and one that fails is a warning', () => {
    const heard = [];
    let warnings;
    marbles(({ cold }) => {
      const hear =
        (label) =>
        ({ data }, { name }) =>
          void heard.push(`${label} ${name} ${data}`);
      const mcp = createAsyncClient({
        connections: { a: fakeServer({ logs: cold('1') }), b: fakeServer({ logs: cold('-2') }) },
        handlers: [
          onLogging(() => expect.fail('thrown'), { clients: 'a' }),
          onLogging(() => throwError(() => new Error('errored')), { clients: ['b', 'typo'] }),
          onLogging(hear('all')),
          onLogging(hear('one'), { clients: 'b' }),
        ],
      });
      warnings = eventsOf(mcp, 'warning');
    });
    expect(heard).to.deep.equal(['all a 1', 'all b 2', 'one b 2']);
    expect(warnings.map(({ message }) => message)).to.deep.equal([
      'A logging handler is for "typo", but there is no connection of that name.',
      'A logging handler failed: thrown',
      'A logging handler failed: errored',
    ]);
  });

  it('get progress, and each list that has changed but not the first', () => {
    const heard = [];
    marbles(({ cold }) => {
      const lists = (value) => cold('a-a-b', { a: { a: value }, b: { a: value, b: value } });
      const hear = (label) => (items) =>
        void heard.push(`${label} ${items.map(({ name }) => name)}`);
      const mcp = createAsyncClient({
        connections: {
          s: fakeServer({
            tools: lists(() => cold('p(r|)', CALL)),
            resources: lists(''),
            prompts: lists(''),
            crashes: cold('------x'),
          }),
        },
        handlers: [
          onProgress(({ tool, progress }) => heard.push(`${tool} ${progress}`)),
          onToolListChanged(hear('tools')),
          onResourceListChanged(hear('resources')),
          onPromptListChanged(hear('prompts')),
        ],
      });
      mcp.callTool('a').subscribe();
    });
    expect(heard).to.deep.equal(['a 1', 'tools a,b', 'resources a,b', 'prompts a,b']);
  });

  it('are unsubscribed and signalled when the server cancels, or the client closes', () => {
    const signals = [];
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const [answer$, logging$] = [cold('----a'), cold('-')];
      const s = fakeServer({ logs: cold('-l') });
      const mcp = createAsyncClient({
        connections: { s },
        handlers: [
          onSampling((_, __, { signal }) => (signals.push(signal), answer$)),
          onLogging(() => logging$),
        ],
      });
      at(8, () => mcp.close());
      expectObservable(s.sample(REQUEST)).toBe('----(a|)');
      expectObservable(s.sample(REQUEST), '-^-!').toBe('');
      expectSubscriptions(answer$.subscriptions).toBe(['^---!', '-^-!']);
      expectSubscriptions(logging$.subscriptions).toBe('-^------!');
    });
    expect(signals.map(({ aborted }) => aborted)).to.deep.equal([false, true]);
  });

  it('give the server an error when they have no answer', () => {
    marbles(({ expectObservable }) => {
      const s = fakeServer();
      createAsyncClient({ connections: { s }, handlers: [onSampling(() => EMPTY)] });
      expectObservable(s.sample(REQUEST)).toBe(
        '#',
        {},
        new Error('it completed without an answer'),
      );
    });
  });

  it('advertise a capability exactly where one answers, also from a customizer', () => {
    marbles(() => {
      const mcp = createAsyncClient({
        connections: { a: fakeServer(), b: fakeServer(), c: fakeServer() },
        handlers: [onSampling(() => NEVER, { clients: 'a' })],
        customizers: [
          (name, spec) =>
            name === 'b'
              ? { ...spec, handlers: [...spec.handlers, onElicitation(() => NEVER)] }
              : spec,
        ],
      });
      const advertised = (name) =>
        now(mcp.connection(name).info$.pipe(map((info) => Object.keys(info.clientCapabilities))));
      expect(['a', 'b', 'c'].map(advertised)).to.deep.equal([['sampling'], ['elicitation'], []]);
    });
  });

  it('may not be two that answer for one connection', () => {
    const handlers = [onElicitation(() => NEVER), onElicitation(() => NEVER, { clients: 's' })];
    expect(() => createAsyncClient({ connections: { s: fakeServer() }, handlers }))
      .to.throw('"s" has two elicitation handlers')
      .with.property('code', 'config');
  });
});
