import { expect } from 'chai';
import { firstValueFrom, NEVER, of, timer } from 'rxjs';
import { z } from 'zod';
import { createAsyncClient, decodeResult, limitConcurrency, limitResult } from '../../src/index.js';
import { localTool, portableNames, portableSchemas, requireApproval } from '../../src/index.js';
import { retryCalls, validateArguments, withTools } from '../../src/index.js';
import { fakeServer, fakeTool, textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { cleanUp, everything, failure, open } from '../support/servers.js';
import { briefly } from './policyKit.js';

const r = textResult('r');

describe('policies on a client', () => {
  afterEach(cleanUp);

  it('count neither thinking nor waiting against the deadline', () => {
    marbles(({ cold, expectObservable }) => {
      const web = fakeServer({ tools: { t: () => cold('---(r|)', { r }) } });
      const mcp = createAsyncClient({
        connections: { web },
        requestTimeoutMs: 4,
        operators: [limitConcurrency(1), requireApproval(() => cold('60s y', { y: true }))],
      });
      expectObservable(briefly(mcp.streamTool('t'))).toBe('60s ---(r|)');
      expectObservable(briefly(mcp.streamTool('t'))).toBe('60s ------(r|)');
    });
  });

  it('repeat a read-only call across a crash, after one approval', () => {
    let asked = 0;
    marbles(({ cold, expectObservable }) => {
      const run = () => cold('---(r|)', { r });
      const web = fakeServer({
        tools: { read: { annotations: { readOnlyHint: true }, run }, write: run },
        crashes: cold('-x'),
      });
      const mcp = createAsyncClient({
        connections: { web },
        operators: [retryCalls({ firstDelayMs: 5000 }), requireApproval(() => ++asked > 0)],
      });
      expectObservable(briefly(mcp.streamTool('read'))).toBe('- 5s ---(r|)');
      expectObservable(briefly(mcp.streamTool('write'))).toBe('-#', {}, 'interrupted');
    });
    expect(asked).to.equal(2);
  });

  it('end a question, a local call and a waiting call when the client closes', () => {
    const signals = [];
    const hang = (_input, { signal }) => (signals.push(signal), NEVER);
    marbles(({ expectObservable }) => {
      const operators = [withTools(localTool({ name: 't', run: hang })), limitConcurrency(1)];
      const mcp = createAsyncClient({ connections: {}, operators });
      for (const source of [mcp, mcp, mcp.view(requireApproval(hang))]) {
        expectObservable(briefly(source.streamTool('t'))).toBe('--#', {}, 'closed');
      }
      timer(2).subscribe(() => void mcp.close());
    });
    expect(signals.map((signal) => signal.aborted)).to.deep.equal([true, true]);
  });

  it('do not walk the catalog for a call through a view', async () => {
    let reads = 0;
    const bystander = new Proxy(fakeTool('bystander'), {
      get: (tool, key) => (reads++, tool[key]),
    });
    const tools = [bystander, fakeTool('a.b')];
    const view = open({ connections: {}, operators: [() => of(tools)] }).view(
      withTools(localTool({ name: 'clock', run: () => 'noon' })),
      ...[portableNames(), portableSchemas(), validateArguments(), limitResult(), retryCalls()],
    );
    await view.callTool('a_b');
    const [before, list] = [reads, await firstValueFrom(view.async.tools$)];
    await view.callTool('a_b');
    expect(reads).to.equal(before);
    expect(await firstValueFrom(view.async.tools$)).to.equal(list);
  });

  it("work together on a real server's tools", async () => {
    const mcp = open({ connections: { everything: everything() } });
    await mcp.ready();
    const view = mcp.view(validateArguments(), limitResult(10), portableNames(), portableSchemas());
    const names = async (source) => (await source.tools()).map(({ name }) => name);
    expect(await names(view)).to.include.members(await names(mcp));

    const { content } = await view.callTool('echo', { message: 'x'.repeat(99) });
    expect(content[0].text).to.match(/^Echo: xxxx\n\[Trimmed/);
    expect((await failure(view.callTool('echo', { message: 1 }))).code).to.equal(
      'invalid-arguments',
    );
    const weather$ = view.async.callTool('get_structured_content', { location: 'Chicago' });
    const Weather = z.object({ temperature: z.number() });
    expect(await firstValueFrom(weather$.pipe(decodeResult(Weather)))).to.have.keys('temperature');
  });
});
