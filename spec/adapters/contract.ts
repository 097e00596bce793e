import { once } from 'node:events';
import { expect } from 'chai';
import { first, firstValueFrom, NEVER } from 'rxjs';
import { askCaller, durableCalls } from '../../src/durable/index.js';
import { createSyncClient, localTool, requireApproval, withTools } from '../../src/index.js';
import { toolSearch } from '../../src/search/index.js';
import { fakeTool } from '../../src/testing/index.js';
import { PNG, REPORT, startServer } from './server.js';

/** What happened in one run of a framework's agent, whose model makes `calls` and then says "Done.". */
export interface Run {
  answer: string;
  /** The tools as the model saw them. */
  offered: { name: string; description: string; schema: object }[];
  /** What the model was told of each call. Images are `data:` URLs. */
  replies: { text: string; images: string[]; isError: boolean }[];
  /** What code got of each call that succeeded. */
  results: object[];
}

export type Drive = (
  tools: object,
  calls: [name: string, args?: unknown][],
  run?: { options?: object; context?: object; signal?: AbortSignal },
) => Promise<Run>;

/** A client of the test server for the surrounding `describe`. */
export function useServer() {
  const fixture = { server: undefined, mcp: undefined };
  before(async () => {
    fixture.server = await startServer();
    fixture.mcp = createSyncClient({ connections: { weather: { url: fixture.server.url } } });
    await fixture.mcp.ready();
  });
  beforeEach(() => (fixture.server.calls.length = 0));
  after(async () => {
    await fixture.mcp.close();
    await fixture.server.close();
  });
  return fixture;
}

/** What every adapter does inside its framework's own loop. */
export function itCarriesCalls(fixture, drive: Drive) {
  it('offers portable names and schemas, and calls the server by its own name', async () => {
    const { offered } = await drive(fixture.mcp, []);
    const [{ name, description, schema }] = offered;
    expect(offered).to.have.length(6);
    expect(name).to.match(/^tool_[0-9a-f]{8}$/);
    expect(description).to.equal('查天气');
    expect(schema).to.have.nested.property('properties.at.properties.city.type', 'string');

    const args = { at: { city: '青岛' } };
    const { replies, answer } = await drive(fixture.mcp.async, [[name, args]]);
    expect(replies).to.deep.equal([{ text: '青岛: 晴', images: [], isError: false }]);
    expect(answer).to.equal('Done.');
    expect(fixture.server.calls).to.deep.equal([{ name: '查天气', args, meta: {} }]);
  });

  it('waits while a durable call is approved through another source', async () => {
    const options = { storage: new Map(), key: 'ada' };
    const replica = () => durableCalls(fixture.mcp.view(requireApproval(askCaller)), options);
    const running = drive(replica(), [['report']]);
    const other = replica();
    const [{ id, questions }] = await firstValueFrom(
      other.async.list$.pipe(first(([call]) => call?.state === 'waiting')),
    );
    expect(fixture.server.calls).to.deep.equal([]);
    await other.answer(id, questions[0].id, true);
    expect((await running).replies[0].text).to.include('Warm.');
    expect(fixture.server.calls).to.have.length(1);
  });

  it('offers names and schemas as they are with portable: false', async () => {
    const view = fixture.mcp.view(withTools(fakeTool('3d_print')));
    const { offered } = await drive(view, [], { options: { portable: false } });
    expect(offered.map(({ name }) => name)).to.include('3d_print');
    expect(offered[0].schema).to.have.nested.property('properties.at.$ref');
  });

  it('does not offer a tool that is only for an app', async () => {
    const buy = fakeTool('buy', { _meta: { ui: { visibility: ['app'] } } });
    const { offered } = await drive(fixture.mcp.view(withTools(buy)), []);
    expect(offered.map(({ name }) => name))
      .to.include('count')
      .and.not.include('buy');
  });

  it('offers a search, through which the model finds and calls a tool', async () => {
    const { offered, replies } = await drive(toolSearch(fixture.mcp), [
      ['search_tools', { query: 'report' }],
      ['call_tool', { name: 'report', arguments: '{}' }],
      ['call_tool', { name: 'report', arguments: { days: 1 } }],
    ]);
    expect(offered.map(({ name }) => name)).to.deep.equal(['search_tools', 'call_tool']);
    expect(replies[0].text).to.include('report');
    expect(replies.slice(1).map(({ text }) => text)).to.deep.equal(['Warm.', 'Warm.']);
    expect(fixture.server.calls.map(({ args }) => args)).to.have.deep.members([{}, { days: 1 }]);
  });

  it('gives the model text, or else the structured value, and gives code both', async () => {
    const { replies, results } = await drive(fixture.mcp, [['report'], ['count'], ['chart']]);
    expect(replies[0].text).to.equal('Warm.');
    expect(replies[1].text).to.match(/^\{\W*n\W*:1\}$/);
    expect(replies[2].text).to.include('[image: image/png]').and.not.include(PNG);
    expect(results[0]).to.have.deep.property('structuredContent', REPORT);
    expect(results[2]).to.have.nested.property('content[1].data', PNG);
  });

  it('tells the model of a tool error, a denial and a timeout, and goes on', async () => {
    const clock = localTool({ name: 'clock', run: () => 'noon' });
    const stuck = localTool({ name: 'stuck', run: () => NEVER });
    const approval = requireApproval(({ tool }) => tool.name !== 'chart');
    const view = fixture.mcp.view(withTools(clock, stuck), approval);
    const run = await drive(view, [['fail'], ['chart'], ['clock']]);
    expect(run.replies.map(({ isError }) => isError)).to.deep.equal([true, true, false]);
    expect(run.replies[0].text).to.include('no such file');
    expect(run.replies[1].text).to.include('not approved');
    expect(run.answer).to.equal('Done.');

    const late = await drive(view, [['stuck']], { options: { timeoutMs: 20 } });
    expect(late.replies[0].isError).to.equal(true);
    expect(late.replies[0].text).to.include('20 ms');
  });

  it('sends the context that it is given, less its exchange, and nothing else', async () => {
    const options = { context: { userId: 42, exchange: 'secret' } };
    await drive(fixture.mcp, [['count']], { options, context: { password: 'secret' } });
    await drive(fixture.mcp, [['count']], { context: { password: 'secret' } });
    expect(fixture.server.calls.map(({ meta }) => meta)).to.deep.equal([{ userId: 42 }, {}]);
  });

  it('cancels the call at the server when the run is aborted', async () => {
    const controller = new AbortController();
    const started = firstValueFrom(fixture.server.hang$);
    const run = drive(fixture.mcp, [['hang']], { signal: controller.signal }).catch(() => {});
    const atServer = await started;
    const cancelled = once(atServer, 'abort');
    controller.abort();
    await Promise.all([run, cancelled]);
    expect(atServer.aborted).to.equal(true);
  });
}

/** What the adapters do whose frameworks have a context of the run and take images from tools. */
export function itCarriesContextAndImages(fixture, drive: Drive) {
  it("picks a call's context from the run's", async () => {
    const options = { context: (run) => ({ userId: run.user.id }) };
    await drive(fixture.mcp, [['count']], { options, context: { user: { id: 7, key: 'secret' } } });
    expect(fixture.server.calls[0].meta).to.deep.equal({ userId: 7 });
  });

  it('shows the model the images that providers take, unless told not to', async () => {
    const shown = await drive(fixture.mcp, [['chart']]);
    expect(shown.replies[0].images).to.deep.equal([`data:image/png;base64,${PNG}`]);
    const named = await drive(fixture.mcp, [['chart']], { options: { images: false } });
    expect(named.replies).to.deep.equal([{ ...shown.replies[0], images: [] }]);
  });
}
