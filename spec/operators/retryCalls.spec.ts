import { expect } from 'chai';
import { McpClientError } from '../../src/model/errors.js';
import { retryCalls } from '../../src/index.js';
import { fakeTool, textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { briefly, through } from './policyKit.js';

const interrupted = new McpClientError('interrupted', 'The connection broke.');

function call(run, annotations = { readOnlyHint: true }) {
  const policy = retryCalls({ firstDelayMs: 2 });
  return briefly(through(policy, fakeTool('t', { annotations, run }))[0].invoke());
}

describe('retryCalls', () => {
  it('doubles each wait, then gives up', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const server$ = cold('-#', {}, interrupted);
      expectObservable(call(() => server$)).toBe('---------#', {}, 'interrupted');
      expectSubscriptions(server$.subscriptions).toBe(['^!', '---^!', '--------^!']);
    });
  });

  it('passes on the progress and the result of a repeat', () => {
    marbles(({ cold, expectObservable }) => {
      const values = { p: { type: 'progress', progress: 1 }, r: textResult('r') };
      const attempts = [cold('p#', values, interrupted), cold('p(r|)', values)];
      expectObservable(call(() => attempts.shift(), { idempotentHint: true })).toBe('p--p(r|)');
    });
  });

  it('does not repeat a tool that may have changed something', () => {
    marbles(({ cold, expectObservable }) => {
      for (const marks of [{}, { destructiveHint: false }, { readOnlyHint: 'false' }]) {
        const call$ = call(() => cold('-#', {}, interrupted), marks);
        expectObservable(call$).toBe('-#', {}, 'interrupted');
      }
    });
  });

  it('does not repeat after any other error, or after a result with isError', () => {
    marbles(({ cold, expectObservable }) => {
      for (const code of ['timeout', 'denied', 'closed', 'protocol', 'overloaded']) {
        const error = new McpClientError(code, code);
        expectObservable(call(() => cold('-#', {}, error))).toBe('-#', {}, code);
      }
      const e = { type: 'result', result: { ...textResult('e').result, isError: true } };
      expectObservable(call(() => cold('-(e|)', { e }))).toBe('-(e|)');
    });
  });

  it('drops a pending repeat on unsubscribe', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const server$ = cold('-#', {}, interrupted);
      expectObservable(
        call(() => server$),
        '^-!',
      ).toBe('');
      expectSubscriptions(server$.subscriptions).toBe('^!');
    });
  });

  it('waits at most 30 s', () => {
    marbles(({ cold, expectObservable }) => {
      const run = () => cold('#', {}, interrupted);
      const server = fakeTool('t', { annotations: { readOnlyHint: true }, run });
      const [tool] = through(retryCalls({ firstDelayMs: 20_000 }), server);
      expectObservable(briefly(tool.invoke())).toBe('50s #', {}, 'interrupted');
    });
  });

  it('refuses settings that make no sense', () => {
    expect(() => retryCalls({ retries: -1 })).to.throw(McpClientError, /retries/);
    expect(() => retryCalls({ firstDelayMs: NaN })).to.throw(McpClientError, /firstDelayMs/);
  });
});
