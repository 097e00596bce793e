import { expect } from 'chai';
import { asyncScheduler, of } from 'rxjs';
import {
  addEntries,
  convertContext,
  defaultConverter,
  dropSecrets,
  interceptCalls,
  mapKeys,
  mapValues,
  noOpConverter,
  pickKeys,
} from '../../src/index.js';
import { fakeTool } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { CALL, now, outcome } from '../support/virtual.js';

describe('convertContext', () => {
  it('converts once for each subscription, at that moment', () => {
    let tool;
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const reply$ = cold('--(r|)', CALL);
      tool = fakeTool('t', () => reply$);
      const [converted] = now(
        of([tool]).pipe(convertContext(() => ({ at: asyncScheduler.now() }))),
      );
      const call$ = outcome(converted.invoke());
      expectObservable(call$, '-^').toBe('---(r|)');
      expectObservable(call$, '----^').toBe('------(r|)');
      expectSubscriptions(reply$.subscriptions).toBe(['-^-!', '----^-!']);
    });
    expect(tool.calls.map(({ meta }) => meta)).to.deep.equal([{ at: 1 }, { at: 4 }]);
  });

  it('chains from the last applied, hides exchange, and shows interceptors the original', () => {
    const seen = [];
    const see = (output) => convertContext((context) => (seen.push(context), output));
    const spy = interceptCalls((call, next) => (seen.push(call.options.context), next()));
    const tool = fakeTool('t');
    const context = { user: 1, exchange: 'credential' };
    now(of([tool]).pipe(see({ last: true }), spy, see({ first: true })))[0]
      .invoke({}, { context })
      .subscribe();
    expect(seen).to.deep.equal([{ user: 1 }, context, { first: true }]);
    expect(tool.calls[0].meta).to.deep.equal({ last: true });
  });

  it('sends nothing when the converter throws or gives no object', () => {
    const tool = fakeTool('t');
    const call = (converter) =>
      now(outcome(now(of([tool]).pipe(convertContext(converter)))[0].invoke()));
    expect([
      call(() => expect.fail('no')),
      call(() => undefined),
      call(async () => ({})),
    ]).to.deep.equal(['!no', '!config', '!config']);
    expect(tool.calls).to.deep.equal([]);
  });
});

describe('converters', () => {
  const progressToken = 7;
  const cases = {
    'defaultConverter drops exchange and empty values': [
      defaultConverter(),
      { a: 0, b: null, c: undefined, exchange: 1, progressToken },
      { a: 0, progressToken },
    ],
    'defaultConverter gives {} for no context': [defaultConverter(), undefined, {}],
    'noOpConverter passes nothing': [noOpConverter(), { a: 1 }, {}],
    'pickKeys picks': [pickKeys('a', 'z'), { a: 1, b: 2 }, { a: 1 }],
    'mapKeys spares the token': [
      mapKeys((key) => `app/${key}`),
      { a: 1, progressToken },
      { 'app/a': 1, progressToken },
    ],
    'mapValues spares the token': [
      mapValues((value) => JSON.stringify(value)),
      { a: [1], progressToken },
      { a: '[1]', progressToken },
    ],
    'addEntries wins over the context': [addEntries({ a: 2 }), { a: 1, b: 1 }, { a: 2, b: 1 }],
    'addEntries computes': [
      addEntries((context) => ({ size: Object.keys(context ?? {}).length })),
      undefined,
      { size: 0 },
    ],
    'dropSecrets looks at any depth and in any case': [
      dropSecrets(),
      {
        PASSWORD: 1,
        accessToken: 1,
        API_KEY: 1,
        progressToken,
        user: [{ clientSecret: 1, since: new Date(0) }],
      },
      { progressToken, user: [{ since: '1970-01-01T00:00:00.000Z' }] },
    ],
  };
  for (const [title, [converter, context, meta]] of Object.entries(cases)) {
    it(title, () => expect(converter(context)).to.deep.equal(meta));
  }
});
