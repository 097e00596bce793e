import { expect } from 'chai';
import { lastValueFrom, toArray } from 'rxjs';
import { cleanUp, failure, jsonOf, namesOf, until, warningsOf } from '../support/servers.js';
import { hold, ranAt, VERSIONS, type Kind } from './kinds.js';

/** What must hold on every transport. `connect` gives a server of this kind and a ready client. */
export function behavesAsATransport(kind: Kind, connect: () => Promise<{ server; mcp }>) {
  const { era = 'legacy', json, stateless } = kind;
  let server, mcp;
  before(async () => ({ server, mcp } = await connect()));
  after(cleanUp);

  it(`speaks ${VERSIONS[era]}, and lists the tools once`, async () => {
    const { initializeResult } = await mcp.connection('s').info();
    expect(initializeResult.protocolVersion).to.equal(VERSIONS[era]);
    expect(initializeResult.serverInfo.name).to.equal('sdk');
    expect(await namesOf(mcp)).to.include.members(['echo', 'sum']);
    expect(server.noted('list')).to.have.length(1);
  });

  it('gives each of many calls its own answer', async () => {
    const sent = Array.from({ length: 10 }, (_, n) => ({ n, text: 'é 世界 🙂\r\n\n\u2028' }));
    const results = await Promise.all(sent.map((args) => mcp.callTool('echo', args)));
    expect(results.map((result) => jsonOf(result).arguments)).to.deep.equal(sent);
  });

  it("gives a tool's failure as a result, and a refusal as an error", async () => {
    expect(await mcp.callTool('fail')).to.include({ isError: true });
    const error = await failure(mcp.callTool('reject', { message: 'no such city' }));
    expect(error).to.include({ code: 'protocol', connection: 's' });
    expect(error.message).to.contain('no such city');
    expect(error.cause.code).to.equal(-32602);
  });

  it('checks structured results against the output schema', async () => {
    const { structuredContent } = await mcp.callTool('sum', { a: 1, b: 2 });
    expect(structuredContent).to.deep.equal({ sum: 3 });
    const error = await failure(mcp.callTool('sum', { a: 'one', b: 2 }));
    expect(error.code).to.equal('protocol');
    expect(error.message).to.contain('output schema');
  });

  // A JSON response has no room for notifications.
  if (!json) {
    it('emits all progress, then the result', async () => {
      const events = await lastValueFrom(mcp.async.streamTool('progress').pipe(toArray()));
      expect(events.map((event) => event.progress ?? event.type)).to.eql([1, 2, 3, 'result']);
    });
  }

  it('cancels at the server on abort and on unsubscribe', async () => {
    const controller = new AbortController();
    const { outcome } = await hold(mcp, server, 'aborted', { signal: controller.signal });
    controller.abort();
    expect(await outcome).to.include({ code: 'aborted' });
    const call = mcp.async.callTool('hold', { id: 'dropped' }).subscribe();
    await until(() => ranAt(server).includes('dropped'));
    call.unsubscribe();

    await until(() => server.noted('cancelled').length === 2);
    expect(server.noted('cancelled').map(({ id }) => id)).to.have.members(['aborted', 'dropped']);
  });

  if (!(json && stateless)) {
    it('follows the list of tools', async () => {
      const [echo] = await mcp.tools();
      await mcp.callTool('add_tools', { names: ['added'] });
      await until(async () => (await namesOf(mcp)).includes('added'));
      expect(jsonOf(await mcp.callTool('added')).tool).to.equal('added');
      expect((await mcp.tools())[0]).to.equal(echo);
    });
  }

  it('has done all that with one start of the server, and with no warning', () => {
    expect(server.noted('start')).to.have.length(1);
    expect(warningsOf(mcp)).to.deep.equal([]);
    const states = mcp.events.flatMap((event) => event.status?.state ?? []);
    expect(states).not.to.include('reconnecting');
  });
}
