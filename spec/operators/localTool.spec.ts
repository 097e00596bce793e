import { expect } from 'chai';
import { EMPTY, ignoreElements, lastValueFrom, merge, NEVER, of, tap, toArray } from 'rxjs';
import { McpClientError } from '../../src/model/errors.js';
import { localTool } from '../../src/index.js';
import { textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { briefly, errorOf, resultOf } from './policyKit.js';

const toolOf = (run) => localTool({ name: 't', run });
const answer = (run) => resultOf(toolOf(run).invoke());

describe('localTool', () => {
  it('is described like a tool of a server called local', () => {
    const described = { name: 't', description: 'd', annotations: { readOnlyHint: true } };
    const tool = localTool({ ...described, run: () => 1 });
    expect(tool.connection.name).to.equal('local');
    expect(tool.definition).to.deep.equal({
      ...described,
      inputSchema: { type: 'object', properties: {} },
    });
    expect(() => localTool({ name: 't' })).to.throw(McpClientError, /run function/);
  });

  it('takes a value, a promise or an Observable', async () => {
    for (const run of [() => 'hi', async () => 'hi', () => of('hi', 'again')]) {
      expect(await answer(run)).to.deep.equal(textResult('hi').result);
    }
  });

  it('makes a result of whatever it is given', async () => {
    const whole = { content: [{ type: 'image', data: 'AAAA', mimeType: 'image/png' }] };
    expect(await answer(() => whole)).to.equal(whole);
    expect(await answer(() => undefined)).to.deep.equal({ content: [] });
    expect(await answer(() => EMPTY)).to.deep.equal({ content: [] });
    expect(await answer(() => [0, null])).to.deep.equal(textResult('[0,null]').result);
    expect(await answer(() => ({ content: ['a'], gone: undefined }))).to.deep.equal({
      ...textResult('{"content":["a"]}').result,
      structuredContent: { content: ['a'] },
    });
  });

  it('reports a throw, a rejection or a value that is not JSON as a result with isError', async () => {
    const failed = { ...textResult('no such file').result, isError: true };
    const fail = () => {
      throw new Error('no such file');
    };
    expect(await answer(fail)).to.deep.equal(failed);
    expect(await answer(async () => fail())).to.deep.equal(failed);
    const circle = {};
    expect(await answer(() => Object.assign(circle, { circle }))).to.include({ isError: true });
  });

  it('runs at each subscription, with the arguments and the whole context', async () => {
    const seen = [];
    const tool = toolOf((args, { context }) => void seen.push([args, context]));
    const call$ = tool.invoke({ a: 1 }, { context: { exchange: 'ann' } });
    expect(seen).to.deep.equal([]);
    await resultOf(call$);
    await resultOf(tool.invoke(null));
    expect(seen).to.deep.equal([
      [{ a: 1 }, { exchange: 'ann' }],
      [{}, undefined],
    ]);
  });

  it("reports progress under the caller's token, and none after the result", async () => {
    let report;
    const tool = toolOf((_args, { progress }) => {
      report = progress;
      progress({ progress: 1, total: 2 });
      return 'r';
    });
    const call$ = tool.invoke({}, { context: { progressToken: 'mine' } });
    const events = await lastValueFrom(call$.pipe(toArray()));
    report({ progress: 2 });
    expect(events).to.deep.equal([
      { type: 'progress', progress: 1, total: 2, progressToken: 'mine' },
      textResult('r'),
    ]);
  });

  it('fails after timeoutMs without progress, and stops the work', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const steps$ = cold('--p-p');
      const tool = toolOf((_args, { progress }) =>
        merge(
          steps$.pipe(
            tap(() => progress({ progress: 1 })),
            ignoreElements(),
          ),
          NEVER,
        ),
      );
      expectObservable(briefly(tool.invoke({}, { timeoutMs: 3 }))).toBe(
        '--p-p--#',
        undefined,
        'timeout',
      );
      expectSubscriptions(steps$.subscriptions).toBe('^------!');
    });
  });

  it('aborts its signal on unsubscribe and on abort, but not after an answer', async () => {
    const signals = [];
    const tool = toolOf(({ done }, { signal }) => (signals.push(signal), done ?? NEVER));
    tool.invoke().subscribe().unsubscribe();
    const controller = new AbortController();
    const failure = errorOf(tool.invoke({}, { signal: controller.signal }));
    controller.abort();
    await resultOf(tool.invoke({ done: true }));
    expect((await failure).code).to.equal('aborted');
    expect(signals.map((signal) => signal.aborted)).to.deep.equal([true, true, false]);
  });
});
