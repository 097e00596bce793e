import { expect } from 'chai';
import { scriptedModel } from 'rxmcp/testing';
import { marbles } from '../support/marbles.js';

const ask = (content) => ({ messages: [{ role: 'user', content }], tools: [] });
const text = (text) => ({ type: 'text', text });

describe('scriptedModel', () => {
  it('gives one reply for each subscription, with no delay, and then fails', () => {
    marbles(({ expectObservable }) => {
      const model = scriptedModel([
        ['Wait.', { tool: 'search', args: { q: 1 }, id: 'x' }, { tool: 'raw', args: '{oops' }],
        (request) => request.messages[0].content.toUpperCase(),
      ]);
      const reply$ = model.stream(ask('hi'));

      expectObservable(reply$, '^').toBe('(abc|)', {
        a: text('Wait.'),
        b: { type: 'tool-call', id: 'x', name: 'search', arguments: '{"q":1}' },
        c: { type: 'tool-call', name: 'raw', arguments: '{oops' },
      });
      expectObservable(reply$, '-^').toBe('-(a|)', { a: text('HI') });
      expectObservable(reply$, '--^').toBe(
        '--#',
        {},
        new Error('The script has no reply for request 3.'),
      );
    });
  });

  it('plays marbles frame by frame, and records requests and cancellations', () => {
    marbles(({ cold, expectObservable, expectSubscriptions, flush }) => {
      const reply$ = cold('-a-r|', { a: 'a', r: { type: 'reasoning', text: 'hm' } });
      const model = scriptedModel([reply$, reply$]);
      const events = { a: text('a'), r: { type: 'reasoning', text: 'hm' } };

      expectObservable(model.stream(ask('one'))).toBe('-a-r|', events);
      expectObservable(model.stream(ask('two')), '^-!').toBe('-a', events);
      expectSubscriptions(reply$.subscriptions).toBe(['^---!', '^-!']);
      flush();

      expect(model.requests).to.eql([
        { ...ask('one'), cancelled: false },
        { ...ask('two'), cancelled: true },
      ]);
    });
  });
});
