import { expect } from 'chai';
import { EMPTY, NEVER, of, throwError } from 'rxjs';
import { requireApproval } from '../../src/index.js';
import { fakeTool, textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { briefly, errorOf, resultOf, through } from './policyKit.js';

describe('requireApproval', () => {
  it('sends the call once, at the first answer', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const answer$ = cold('---y-y', { y: true });
      const server$ = cold('   --(r|)', { r: textResult('r') });
      const [tool] = through(
        requireApproval(() => answer$),
        fakeTool('t', () => server$),
      );

      expectObservable(briefly(tool.invoke())).toBe('-----(r|)');
      expectSubscriptions(answer$.subscriptions).toBe('^--!');
      expectSubscriptions(server$.subscriptions).toBe('---^-!');
    });
  });

  it('shows the tool, the arguments and the original context at each subscription', async () => {
    const asked = [];
    const ask = async (call) => asked.push([call.tool.name, call.args, call.options.context]) > 0;
    const [tool] = through(requireApproval(ask), fakeTool('t'));
    const call$ = tool.invoke({ a: 1 }, { context: { exchange: 'ann' } });
    expect(asked).to.deep.equal([]);
    await resultOf(call$);
    await resultOf(call$);
    expect(asked).to.deep.equal(Array(2).fill(['t', { a: 1 }, { exchange: 'ann' }]));
  });

  const refusals = {
    false: () => false,
    'a promise of false': async () => false,
    'nothing at all': () => undefined,
    'the text "no"': () => 'no',
    'an empty stream': () => EMPTY,
    'false, then true': () => of(false, true),
    'a failed stream': () => throwError(() => new Error('secret')),
    'a rejection': () => Promise.reject(new Error('secret')),
    'a throw': () => JSON.parse('secret'),
  };
  for (const [answer, ask] of Object.entries(refusals)) {
    it(`denies on ${answer}`, async () => {
      const server = fakeTool('rm', { connection: 'files' });
      const error = await errorOf(through(requireApproval(ask), server)[0].invoke());
      expect(error).to.include({ code: 'denied', connection: 'files' });
      expect(error.message).to.include('"rm"').and.not.include('secret');
      expect(server.calls).to.deep.equal([]);
    });
  }

  it("does not call a tool's own failure a denial", async () => {
    const failure = new Error('down');
    const server = fakeTool('t', () => throwError(() => failure));
    const [tool] = through(
      requireApproval(() => true),
      server,
    );
    expect(await errorOf(tool.invoke())).to.equal(failure);
  });

  it('withdraws the question when the caller unsubscribes or aborts', async () => {
    const signals = [];
    const ask = (_call, { signal }) => (signals.push(signal), NEVER);
    const [tool] = through(requireApproval(ask), fakeTool('t'));
    tool.invoke().subscribe().unsubscribe();
    const controller = new AbortController();
    const failure = errorOf(tool.invoke({}, { signal: controller.signal }));
    controller.abort();
    expect((await failure).code).to.equal('aborted');
    expect(signals.map((signal) => signal.aborted)).to.deep.equal([true, true]);
  });
});
